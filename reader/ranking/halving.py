"""How far "less like this" lowers a term: until at most half as many front-page cards have it."""

from typing import NamedTuple

import numpy as np

from explain.scoring.variety import FRONT_PAGE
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


class Lowered(NamedTuple):
    value: float  # the adjustment
    page: int  # cards on the front page
    was: int  # of those, the ones with the term
    now: int
    cornered: bool  # there are too few other cards to halve them


def halve(shown: Ranking, snapshot: Snapshot, scope: Scope, key: str, value: float) -> Lowered:
    """`shown` is the shelf that the reader pressed on, and `value` the term's weight or factor there."""
    kind, seen = kind_of(key), shown.order_within(scope)
    groups = [np.isin(snapshot.corpus.ids, ids) for ids in _having(shown, seen, key)]
    front = snapshot.corpus.rows(shown.snapshot.corpus.ids[seen[:FRONT_PAGE]])
    counts = [int(group[front].sum()) for group in groups]
    # What each card's score gains for each unit of the adjustment.
    slopes = groups[0].astype(float) if kind.feature else Ranking(snapshot, {key: 1}).terms.of(key)
    value -= STEP / max(slopes[front].max(initial=0) or 1, FAINTEST)
    too_high, enough = None, None
    for attempt in range(TRIES):
        ranking = Ranking(snapshot, {key: (value := max(value, kind.least))})
        order = ranking.order_within(scope)
        own = groups[0][order]
        cornered = bool((~own).sum() < len(front) - counts[0] // 2)
        tried = Lowered(value, len(front), counts[0], int(own[:FRONT_PAGE].sum()), cornered)
        targets = zip(groups, counts, strict=True)
        further = max(_fall(ranking, order, group, was // 2, slopes) for group, was in targets)
        if further and value > kind.least:
            too_high = value
        else:
            enough = tried
            near = attempt <= 2 and tried.now >= tried.was // 2 - 1  # later steps are lengthened
            if too_high is None or near or too_high - value < FAINTEST:
                break
        # Other cards move too, by variety or a faint likeness, so the estimate can fall short or go too far.
        if enough and too_high is not None:
            value = (too_high + enough.value) / 2
        else:
            value -= further * 2 ** max(attempt - 1, 0)
    return enough or tried


def _having(ranking: Ranking, order: np.ndarray, key: str) -> list[np.ndarray]:
    """The ids of the articles that the press is about, and of any part of them that must halve too."""
    corpus = ranking.snapshot.corpus
    if kind_of(key).feature:
        return [corpus.ids[corpus.rows_with(key)]]
    having = ranking.terms.of(key) > 0
    if kind_of(key).of != "article":
        return [corpus.ids[having]]
    # Most cards are faintly like any given article, so only those count that are close to it.
    rows = order[having[order]][: 8 * FRONT_PAGE]
    close = corpus.ids[[row for row in rows.tolist() if ranking.closeness(row, key)]]
    add_reasons(ranking, cards := cards_of(ranking, order[:FRONT_PAGE]))
    further_down = np.setdiff1d(close, [card.article_id for card in cards]).tolist()
    naming = [card.article_id for card in cards if key in (each["key"] for each in card.why["causes"])]
    leading = [
        card.article_id for card in cards if key in (r["key"] for r in card.why["listwise"]["reasons"][:1])
    ]
    return [np.array(ids + further_down) for ids in (naming, leading) if ids] or [close]


def _fall(ranking: Ranking, order: np.ndarray, group: np.ndarray, most: int, slopes: np.ndarray) -> float:
    """How much lower the adjustment must go for only `most` of the group to be on the front page."""
    own, others = order[group[order]], order[~group[order]]
    most = max(most, FRONT_PAGE - len(others))  # with too few others, the rest of the page is theirs anyway
    most = max(most, int(np.isin(own, ranking.must_reads).sum()))  # and these were asked for
    if most >= FRONT_PAGE or len(own) <= most:
        return 0
    needed = ranking.scores[own] - ranking.scores[others[FRONT_PAGE - most - 1]] + MARGIN
    excess = np.sort(needed / np.maximum(slopes[own], FAINTEST))[-most - 1]
    return float(excess) + MARGIN if excess > 0 else 0
