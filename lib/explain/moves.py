"""A scored list, and where one item would land in it if one of its features changed."""

from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from explain.checks import indices, one_score_each
from explain.scorers import Scorer, changed_scores
from explain.tau import harmonic_numbers, move_loss

CHANGES_AT_ONCE = 2**15  # bounds memory, however many items and points there are


class Moves(NamedTuple):
    """What setting one feature to each of some values does to each of some items, as (values, items)."""

    differs: np.ndarray  # the value is not the one that the item already has
    lowers: np.ndarray  # the item's score goes down
    places_lost: np.ndarray
    loss: np.ndarray  # see `tau.move_loss`


class ScoredList:
    """Items from the highest score down. Equal scores keep row order, and places count from 0."""

    def __init__(self, score: Scorer, features: np.ndarray, scores: ArrayLike | None = None) -> None:
        if scores is None:
            scores = score(features) if len(features) else []
        self.score = score
        self.features = features
        self.count = count = len(features)
        self.scores = one_score_each(scores, count)
        by_score = np.argsort(-self.scores)
        self._negated = -self.scores[by_score]  # ascending, as binary search needs
        # (The first place with an item's score, its row) as one number, which sorts and searches ties.
        starts = (np.diff(self._negated, prepend=-np.inf) > 0) * np.arange(count)
        ties = np.maximum.accumulate(starts) * count
        self._tie_keys = np.sort(ties + by_score)
        self.order = self._tie_keys - ties
        self.places = np.empty_like(self.order)
        self.places[self.order] = np.arange(count)

    def select(self, items: ArrayLike | None) -> np.ndarray:
        """The given row numbers, checked, or else all of them."""
        return np.arange(self.count) if items is None else indices(items, self.count, "Items")

    def moves(self, items: np.ndarray, column: int, values: np.ndarray) -> Moves:
        rows, old = self.features[items], self.places[items]
        scores = changed_scores(self.score, rows, column, values)
        differs = values[:, None] != rows[:, column]
        new = np.where(differs, self.landing(items, scores), old)
        lowers = differs & (scores < self.scores[items])
        return Moves(differs, lowers, new - old, move_loss(old, new, self._harmonic))

    def landing(self, items: np.ndarray, scores: np.ndarray) -> np.ndarray:
        """The places that items would take with other scores, each moving alone."""
        ahead = self._negated.searchsorted(-scores)
        tied = self._negated.take(ahead, mode="clip") == -scores
        if tied.any():
            ahead[tied] = self._tie_keys.searchsorted((ahead * self.count + items)[tied])
        return ahead - (ahead > self.places[items])  # an item that falls has counted itself

    @cached_property
    def _harmonic(self) -> np.ndarray:
        return harmonic_numbers(self.count)


def batches(items: int, changes_each: int) -> Iterator[slice]:
    size = max(CHANGES_AT_ONCE // changes_each, 1)
    return (slice(start, start + size) for start in range(0, items, size))
