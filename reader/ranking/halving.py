"""How far "less like this" lowers a term: until at most half as many front-page cards have it."""

from typing import NamedTuple

import numpy as np

from explain.scoring.variety import FRONT_PAGE
from reader.kinds import LARGEST_FACTOR, kind_of
from reader.ranking.cards import cards_of
from reader.ranking.rank import Ranking
from reader.ranking.reasons import add_reasons
from reader.ranking.snapshot import Snapshot

STEP = 0.5  # the least that a press lowers a term
MARGIN = 0.01  # below the front page, so that a few minutes' fading does not bring a card back
TRIES = 8
FAINTEST = 0.1  # of a term that is scaled: a fainter one would need a huge factor to fall by STEP


class Lowered(NamedTuple):
    value: float  # the adjustment
    was: int  # front-page cards
    now: int


def halve(shown: Ranking, snapshot: Snapshot, key: str, value: float) -> Lowered:
    """`shown` is the shelf that the reader pressed on, and `value` the term's weight or factor there."""
    groups = [np.isin(snapshot.corpus.ids, ids) for ids in _having(shown, key)]
    front = snapshot.corpus.rows(shown.snapshot.corpus.ids[shown.order[:FRONT_PAGE]])
    counts = [int(group[front].sum()) for group in groups]
    # What each card's score gains for each unit of the adjustment.
    slopes = groups[0].astype(float) if kind_of(key).feature else Ranking(snapshot, {key: 1}).terms.of(key)
    counted = slopes[front][groups[0][front]]
    value -= STEP / max(counted.min() if counted.size else 1, FAINTEST)
    too_high, enough = None, None
    for _ in range(TRIES):
        ranking = Ranking(snapshot, {key: (value := max(value, -LARGEST_FACTOR))})
        tried = Lowered(value, counts[0], int(groups[0][ranking.order[:FRONT_PAGE]].sum()))
        further = max(
            _fall(ranking, group, was // 2, slopes) for group, was in zip(groups, counts, strict=True)
        )
        if further:
            too_high = value
        else:
            enough = tried
            if too_high is None or tried.now >= tried.was // 2 - 1:
                break
        # Variety moves the other cards too, so the estimate can go too far. Then the answer lies between.
        value = (too_high + enough.value) / 2 if enough and too_high is not None else value - further
    return enough or tried


def _having(ranking: Ranking, key: str) -> list[np.ndarray]:
    """The ids of the articles that the press is about, and of any part of them that must halve too."""
    corpus = ranking.snapshot.corpus
    if kind_of(key).feature:
        return [corpus.ids[corpus.rows_with(key)]]
    having = ranking.terms.of(key) > 0
    if kind_of(key).cause != "about":
        return [corpus.ids[having]]
    # Most cards are faintly like any given article, so on the front page only those count that say so.
    add_reasons(ranking, cards := cards_of(ranking, ranking.order[:FRONT_PAGE]))
    naming = [card.article_id for card in cards if key in (cause["key"] for cause in card.why["causes"])]
    leading = [
        card.article_id for card in cards if key in (r["key"] for r in card.why["listwise"]["reasons"][:1])
    ]
    if not naming:
        return [corpus.ids[having]]
    further_down = corpus.ids[
        [row for row in ranking.order[FRONT_PAGE:].tolist() if having[row]][: 8 * FRONT_PAGE]
    ]
    close = [
        pk
        for pk, row in zip(further_down, corpus.rows(further_down), strict=True)
        if ranking.closeness(row, key)
    ]
    return [np.array(ids + close) for ids in (naming, leading) if ids]


def _fall(ranking: Ranking, group: np.ndarray, most: int, slopes: np.ndarray) -> float:
    """How much lower the adjustment must go for only `most` of the group to be on the front page."""
    order = ranking.order
    own, others = order[group[order]], order[~group[order]]
    most = max(most, FRONT_PAGE - len(others))  # with too few others, the rest of the page is theirs anyway
    if most >= FRONT_PAGE or len(own) <= most:
        return 0
    needed = ranking.scores[own] - ranking.scores[others[FRONT_PAGE - most - 1]] + MARGIN
    excess = np.sort(needed / np.maximum(slopes[own], FAINTEST))[-most - 1]
    return float(excess) + MARGIN if excess > 0 else 0
