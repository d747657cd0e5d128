"""Approximate places by table look-up, where exact LISTEN does a binary search."""

import numpy as np

from explain.ranking import Ranking
from explain.tau import disruption

STEPS = 2**14


class PlaceTable:
    """The place that a falling item lands in, at even steps of score from the top down."""

    def __init__(self, ranking: Ranking, points: list[np.ndarray]) -> None:
        self.ranking = ranking
        self.columns = np.repeat(np.arange(len(points)), [len(values) for values in points])
        self._members = (self.columns == np.arange(len(points))[:, None]).astype(np.float32)
        self._step = np.ptp(ranking.scores) / STEPS or 1e-12
        self._depths = (ranking.scores.max() - ranking.scores) / self._step
        self._places = np.bincount((self._depths + 0.5).astype(int), minlength=STEPS + 1).cumsum() - 1

    def falls(self, items: np.ndarray, changes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """`Labels.upward` and `Labels.places_lost`, given changes of score as (points, items)."""
        lowers = (changes < 0).astype(np.float32)
        depths = (self._depths[items] - changes / self._step).clip(0, STEPS)
        new = self._places[depths.astype(int)].astype(np.float32)
        lost = (new - self.ranking.places[items].astype(np.float32)).clip(0) * lowers
        count = (self._members @ lowers).clip(1)
        loss = self._members @ (lost / new.clip(1)) / count
        return disruption(loss.T, self.ranking.count), (self._members @ lost / count).T
