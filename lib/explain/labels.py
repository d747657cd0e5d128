"""The end of Algorithm 4: choose each item's most important features and normalise their labels."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

REASONS = 3


@dataclass(frozen=True, eq=False)
class Labels:
    """How much each feature holds each item up. Arrays are (items, features)."""

    upward: np.ndarray  # 1 - mean τ_AP over the points that lower the score
    places_lost: np.ndarray  # the mean fall over the same points

    @cached_property
    def up(self) -> np.ndarray:
        return _labels(self.upward, self.places_lost)

    def top(self, allowed: ArrayLike | None = None) -> tuple[np.ndarray, np.ndarray]:
        """Every item's reasons, best first, as (items, 3) columns and importances, padded with -1 and 0."""
        return _strongest(self._only(allowed), self.places_lost)

    def reasons(self, item: int, allowed: ArrayLike | None = None) -> list[tuple[int, float]]:
        """One item's (column, importance) pairs, best first; none if no single feature can lower it."""
        [columns], [shares] = _strongest(self._only(allowed, item)[None], self.places_lost[item][None])
        return [(int(column), float(share)) for column, share in zip(columns, shares, strict=True) if share]

    def _only(self, allowed: ArrayLike | None, item: int | slice = slice(None)) -> np.ndarray:
        if allowed is None:
            return self.upward[item]
        mask = np.asarray(allowed)
        if mask.dtype != bool or mask.shape != self.upward.shape:
            raise ValueError(f"The allowed cells must be booleans of shape {self.upward.shape}.")
        return self.upward[item] * mask[item]


@dataclass(frozen=True, eq=False)
class Explanation(Labels):
    """LISTEN's exact result, which also says what holds each item down."""

    tau: np.ndarray  # mean τ_AP over all the points that differ from the item's own value
    downward: np.ndarray  # 1 - mean τ_AP over the points that do not lower the score

    @cached_property
    def down(self) -> np.ndarray:
        return _labels(self.downward, np.zeros_like(self.downward))


def _strongest(importance: np.ndarray, tie_break: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    # Any fall from first place has the same τ_AP, so the top item's features often tie.
    columns = np.lexsort((-tie_break, -importance))[:, :REASONS]
    kept = np.take_along_axis(importance, columns, axis=1)
    shares = np.divide(kept, kept.sum(axis=1, keepdims=True), out=np.zeros_like(kept), where=kept > 0)
    return np.where(kept > 0, columns, -1), shares


def _labels(importance: np.ndarray, tie_break: np.ndarray) -> np.ndarray:
    columns, shares = _strongest(importance, tie_break)
    labels = np.zeros_like(importance)
    item, slot = np.nonzero(shares)
    labels[item, columns[item, slot]] = shares[item, slot]
    return labels
