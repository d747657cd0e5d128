"""The terms that depend on the whole list. They are assigned last, then held fixed."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from functools import reduce

import numpy as np

from explain.scoring.features import OUTLET, SOURCE, places_in_runs
from explain.scoring.learning import Profile
from explain.scoring.terms import Articles, Column, Terms

FRONT_PAGE = 25
VARIETY_STEP, VARIETY_STEPS, LEAD_KEPT = 0.2, 15, 0.7
REPEAT, REPEATS = 1.0, 4
PASSED_STEP, PASSED_STEPS = 0.5, 6
PASSED_LEAD_KEPT = (0.4, 0)  # after one pass, and after more
DIFFERENT_PLACE, DIFFERENT_WITHIN_HOURS = 12, 7 * 24


@dataclass(frozen=True)
class Arrangement:
    terms: Terms
    scores: np.ndarray  # for every article, candidate or not
    order: np.ndarray  # the candidates' rows, best first
    stronger: np.ndarray  # (2, articles): candidates ahead from the same outlet, and from the same feed


def best_first(scores: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """Ties keep the order of `rows`."""
    # Two of numpy's quick sorts, the second for the ties, take a third of the time of its stable one.
    places = np.argsort(negated := -scores[rows])
    ordered, levels = negated[places], np.zeros(len(rows), np.int64)
    np.cumsum(ordered[1:] != ordered[:-1], out=levels[1:])
    return rows[np.sort(levels << 32 | places) & 0xFFFFFFFF]


def arrange(
    articles: Articles,
    terms: Terms,
    candidates: np.ndarray,
    profile: Profile,
    adjustments: Mapping[str, float] = {},
    lots: np.ndarray | None = None,
    must_reads: np.ndarray | None = None,
) -> Arrangement:
    """Order the candidates' rows, which come in the order that breaks ties.

    `lots` gives each article an arbitrary number; the eligible one with the lowest is "something different".
    The rows in `must_reads` are never lowered for variety or for being passed.
    """
    scores, asked = terms.scores.copy(), _asked_less(terms)
    exempt = candidates[:0] if must_reads is None else must_reads
    passes = np.zeros(len(scores), int) + articles.passes
    passes[exempt] = 0

    def giving_way(scores: np.ndarray) -> np.ndarray:
        return _passed(scores, asked, passes, candidates) * adjustments.get("passed", 1)

    order, repeat = best_first(scores, candidates), np.zeros(len(scores))
    if articles.kin is not None and (akin := order[articles.kin[order] != 0]).size:
        _, groups = np.unique(articles.kin[akin], return_inverse=True)
        repeat[akin] = (
            -REPEAT * adjustments.get("repeat", 1) * _earlier_with_same(groups + 1).clip(max=REPEATS)
        )
        scores += repeat
        order = best_first(scores, candidates)
    if passes.any():  # or passed cards would keep their feed's places from its new ones
        order = best_first(scores + giving_way(scores), candidates)
    stronger = np.zeros((2, len(scores)), np.int32)
    for namespace in (OUTLET, SOURCE):
        stronger[namespace, order] = _earlier_with_same(articles.table[order, namespace])
    feeds = int((stronger[SOURCE, order] == 0).sum())
    fair_share = max(2, math.ceil(FRONT_PAGE / max(feeds, 1)))
    excess = np.clip(stronger.max(axis=0) + 1 - fair_share, 0, VARIETY_STEPS)
    excess[exempt] = 0
    # A fixed step alone would let a feed that is liked enough flood the page, so its lead shrinks too.
    lead = _lead(scores, (scores - asked)[order[excess[order] == 0]])
    lost = (1 - LEAD_KEPT ** np.arange(VARIETY_STEPS + 1))[excess]
    variety = -(VARIETY_STEP * excess + lost * lead) * adjustments.get("variety", 1)
    scores += variety
    scores += (passed := giving_way(scores))
    order = best_first(scores, candidates)

    different = np.zeros(len(scores))
    further_down = order[FRONT_PAGE:]
    eligible = _unfamiliar(articles, further_down[(excess + passes)[further_down] == 0], profile, adjustments)
    if lots is not None and eligible.size:
        chosen = eligible[lots[eligible].argmin()]
        gap = scores[order[DIFFERENT_PLACE - 2 : DIFFERENT_PLACE]].mean() - scores[chosen]
        different[chosen] = gap * adjustments.get("different", 1)
        scores += different
        order = _reinserted(order, chosen, scores, candidates)
    added = {"repeat": repeat, "variety": variety, "passed": passed, "different": different}
    return Arrangement(Terms([*terms, *map(Column, added, added.values())]), scores, order, stronger)


def _passed(scores: np.ndarray, asked: np.ndarray, passes: np.ndarray, candidates: np.ndarray) -> np.ndarray:
    """A step for each pass. However well liked, a card also loses its lead over those passed less often."""
    passed = -PASSED_STEP * passes.clip(max=PASSED_STEPS)
    levels = passes.clip(max=len(PASSED_LEAD_KEPT))
    for level, kept in enumerate(PASSED_LEAD_KEPT, 1):
        if (own := levels == level).any():
            rivals = (scores + passed - asked)[candidates[levels[candidates] < level]]
            passed[own] -= (1 - kept) * _lead(scores[own], rivals)
    return passed


def _lead(scores: np.ndarray, rivals: np.ndarray) -> np.ndarray:
    """How far each score is above the last of the `rivals` that fit on a front page."""
    first = max(len(rivals) - FRONT_PAGE, 0)
    return np.maximum(scores - (np.partition(rivals, first)[first] if rivals.size else np.inf), 0)


def _asked_less(terms: Terms) -> np.ndarray:
    """What the reader's presses took. Leads leave it out, or other cards would follow a lowered one down."""
    return reduce(np.add, (np.minimum(t.at(), 0) for t in terms if t.kind in ("adjusted", "lowered")))


def _earlier_with_same(features: np.ndarray) -> np.ndarray:
    # Packing the place into the key lets a plain sort do the work of a stable argsort.
    keys = np.sort(features.astype(np.int64) << 32 | np.arange(len(features)))
    earlier = np.empty(len(features), np.int32)
    earlier[keys & 0xFFFFFFFF] = places_in_runs(keys >> 32)
    return earlier * (features > 0)


def _unfamiliar(
    articles: Articles, rows: np.ndarray, profile: Profile, adjustments: Mapping[str, float]
) -> np.ndarray:
    """Recent articles from feeds that the reader passes over, with nothing in them that was turned down."""
    rows = rows[articles.hours[rows] < DIFFERENT_WITHIN_HOURS]
    rows = rows[profile.weights[articles.table[rows, SOURCE]] < 0]
    unwanted = profile.disliked.copy()
    for key, value in adjustments.items():
        if value < 0 and 0 < (feature := articles.vocabulary.get(key, 0)) < len(unwanted):
            unwanted[feature] = True
    return rows[~unwanted[articles.table[rows]].any(axis=1)]


def _reinserted(order: np.ndarray, row: int, scores: np.ndarray, candidates: np.ndarray) -> np.ndarray:
    """`order` after one row's score has risen: only the rows down to that score can have moved."""
    top = best_first(scores, candidates[scores[candidates] >= scores[row]])
    return np.concatenate([top, order[scores[order] < scores[row]]])
