"""How far "less like this" lowers a term: until at most half as many front-page cards have it."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from reader.articles.query import Scope
from reader.kinds import kind_of
from reader.ranking.cards import cards_of
from reader.ranking.rank import Ranking
from reader.ranking.reasons import add_reasons
from reader.ranking.snapshot import Snapshot

STEP = 0.5  # the least that a press lowers a term
MARGIN = 0.01  # below the front page, so that a few minutes' fading does not bring a card back
TRIES = 12
FAINTEST = 0.1  # of a term that is scaled: a fainter one would need a huge factor to fall at all


class Halved(NamedTuple):
    value: float  # the adjustment
    ranking: Ranking  # with it
    page: int  # cards on the front page
    was: int  # of those, the ones with the term
    now: int
    cornered: bool  # there are too few other cards to halve them


def halve(
    shown: Ranking, snapshot: Snapshot, scope: Scope, key: str, value: float, on_page: Sequence[int] = ()
) -> Halved:
    """`shown` is the shelf before the press, and `value` the term's weight or factor there.

    `on_page` are the cards of the reader's own front page, which has held still while the shelf learned.
    """
    kind, seen, size = kind_of(key), shown.order_within(scope), snapshot.user.edition_size
    groups = [np.isin(snapshot.corpus.ids, ids) for ids in _having(shown, seen, key, size)]
    front = snapshot.corpus.rows(shown.snapshot.corpus.ids[seen[:size]])
    counts = [int(group[front].sum()) for group in groups]
    was = int(groups[0][snapshot.corpus.rows(list(on_page))].sum()) or counts[0]
    counts[0] = min(counts[0], was)
    slopes = groups[0].astype(float) if kind.feature else _slopes(shown, snapshot, key)
    if not kind.of:  # "something different" passes to another card
        groups[0] |= slopes > 0
    value -= STEP / max(slopes[front].max(initial=0) or 1, FAINTEST)
    too_high, enough = None, None
    for attempt in range(TRIES):
        ranking = Ranking(snapshot, {key: (value := max(value, kind.least))})
        order = ranking.order_within(scope)
        own = groups[0][order]
        cornered = bool((~own).sum() < len(front) - counts[0] // 2)
        tried = Halved(value, ranking, len(front), was, int(own[:size].sum()), cornered)
        targets = zip(groups, counts, strict=True)
        further = max(_fall(ranking, order, group, count // 2, slopes) for group, count in targets)
        if further and value > kind.least:
            too_high = value
        else:
            enough = tried
            near = attempt <= 2 and tried.now >= counts[0] // 2 - 1  # later steps are lengthened
            if too_high is None or near or too_high - value < FAINTEST:
                break
        # Other cards move too, by variety or a faint likeness, so the estimate can fall short or go too far.
        if enough and too_high is not None:
            value = (too_high + enough.value) / 2
        else:
            value -= further * 2 ** max(attempt - 1, 0)
    return enough or tried


def _having(ranking: Ranking, order: np.ndarray, key: str, size: int) -> list[np.ndarray]:
    """The ids of the articles that the press is about, and of any part of them that must halve too."""
    corpus = ranking.snapshot.corpus
    if kind_of(key).feature:
        return [corpus.ids[ranking.snapshot.rows_with(key)]]
    having = ranking.terms.of(key) > 0
    if kind_of(key).of != "article":
        return [corpus.ids[having]]
    # Most cards are faintly like any given article, so only those count that are close to it.
    rows = order[having[order]][: 8 * size]
    close = corpus.ids[[row for row in rows.tolist() if ranking.closeness(row, key)]]
    add_reasons(ranking, cards := cards_of(ranking, order[:size]))
    further_down = np.setdiff1d(close, [card.article_id for card in cards]).tolist()
    naming = [card.article_id for card in cards if key in (each["key"] for each in card.why["causes"])]
    leading = [
        card.article_id for card in cards if key in (r["key"] for r in card.why["listwise"]["reasons"][:1])
    ]
    return [np.array(ids + further_down) for ids in (naming, leading) if ids] or [close]


def _slopes(shown: Ranking, snapshot: Snapshot, key: str) -> np.ndarray:
    """What each score gains for each unit of a term's factor."""
    # A term that is not about one thing may depend on the list, which the press has changed.
    will_do = kind_of(key).of and key not in shown.adjustments and shown.snapshot.corpus is snapshot.corpus
    return (shown if will_do else Ranking(snapshot, {key: 1})).terms.of(key)


def _fall(ranking: Ranking, order: np.ndarray, group: np.ndarray, most: int, slopes: np.ndarray) -> float:
    """How much lower the adjustment must go for only `most` of the group to be on the front page."""
    size = ranking.snapshot.user.edition_size
    own, others = order[group[order]], order[~group[order]]
    most = max(most, size - len(others))  # with too few others, the rest of the page is theirs anyway
    most = max(most, int(np.isin(own, ranking.must_reads).sum()))  # and these were asked for
    if most >= size or len(own) <= most:
        return 0
    needed = ranking.scores[own] - ranking.scores[others[size - most - 1]] + MARGIN
    excess = np.sort(needed / np.maximum(slopes[own], FAINTEST))[-most - 1]
    return float(excess) + MARGIN if excess > 0 else 0
