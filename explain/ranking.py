"""A scored list, and where one item would land in it if one of its features changed."""

from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from explain.checks import indices, one_score_each
from explain.scorers import Scorer, changed_scores
from explain.tau import disruption, harmonic_numbers

CHANGES_AT_ONCE = 2**15  # bounds memory, however many items and points there are


class Moves(NamedTuple):
    """What setting one feature to each of some values does to each of some items, as (values, items)."""

    differs: np.ndarray  # the value is not the one that the item already has
    lowers: np.ndarray  # the item's score goes down
    places_lost: np.ndarray
    disruption: np.ndarray  # 1 - τ_AP


class Ranking:
    """Items from the highest score down. Equal scores keep row order, and places count from 0."""

    def __init__(self, score: Scorer, features: np.ndarray, scores: ArrayLike | None = None) -> None:
        if scores is None:
            scores = score(features) if len(features) else []
        self.score = score
        self.features = features
        self.scores = one_score_each(scores, len(features))
        self.order = np.argsort(-self.scores, kind="stable")
        self.places = np.empty_like(self.order)
        self.places[self.order] = np.arange(len(features))
        self._negated = -self.scores[self.order]  # ascending, as binary search needs

    def select(self, items: ArrayLike | None) -> np.ndarray:
        """The given row numbers, checked, or else all of them."""
        count = len(self.order)
        return np.arange(count) if items is None else indices(items, count, "Items")

    def moves(self, items: np.ndarray, column: int, values: np.ndarray) -> Moves:
        rows, old = self.features[items], self.places[items]
        scores = changed_scores(self.score, rows, column, values)
        differs = values[:, None] != rows[:, column]
        new = np.where(differs, self.landing(items, scores), old)
        lowers = differs & (scores < self.scores[items])
        return Moves(differs, lowers, new - old, disruption(old, new, self._harmonic))

    def landing(self, items: np.ndarray, scores: np.ndarray) -> np.ndarray:
        """The places that items would take with other scores, each moving alone."""
        ahead = self._negated.searchsorted(-scores)
        tied = self._negated.take(ahead, mode="clip") == -scores
        if tied.any():
            ahead[tied] = self._tie_keys.searchsorted((ahead * len(self.order) + items)[tied])
        return ahead - (ahead > self.places[items])  # an item that falls has counted itself

    @cached_property
    def _tie_keys(self) -> np.ndarray:
        """For each place, (the first place with that score, the row) as one ascending number."""
        count = len(self.order)
        starts = np.where(np.diff(self._negated, prepend=-np.inf) > 0, np.arange(count), 0)
        return np.maximum.accumulate(starts) * count + self.order

    @cached_property
    def _harmonic(self) -> np.ndarray:
        return harmonic_numbers(len(self.order))


def batches(items: int, changes_each: int) -> Iterator[slice]:
    size = max(CHANGES_AT_ONCE // max(changes_each, 1), 1)
    return (slice(start, start + size) for start in range(0, items, size))
