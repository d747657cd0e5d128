"""The "Like «title»" terms: what an article earns or loses by its nearest articles in the history."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from explain.learn import History
from explain.nearest import Nearest, Placed
from explain.score import Likeness

SLOTS = 3
REMEMBERED = 300  # articles of the history on each side, those with most evidence
SIMILAR, UNLIKE = 0.2, 0.4
UNLIKE_FROM = 0.2  # a fainter likeness to a disliked article is not held against another
STRENGTH = 0.5  # a term grows with this power of the evidence


@dataclass(frozen=True)
class Neighbours:
    liked: Nearest
    disliked: Nearest

    @classmethod
    def find(cls, placed: Placed, history: History) -> Self:
        liked, disliked = _remembered(placed, history)
        return cls(Nearest.find(placed, liked, SLOTS), Nearest.find(placed, disliked, 1))

    def updated(self, placed: Placed, history: History) -> "Neighbours":
        liked, disliked = _remembered(placed, history)
        return Neighbours(self.liked.updated(placed, liked), self.disliked.updated(placed, disliked))

    def likeness(self, history: History) -> Likeness:
        """Three columns for, and one against if anything was disliked."""
        crowding = self.liked.placed.crowding[:, None]
        strength = (np.abs(_evidence(history, len(crowding))) ** STRENGTH).astype(np.float32)
        rows = self.liked.rows
        values = SIMILAR * self.liked.cosines * strength[rows]
        if self.disliked.anchors.size:
            against = -UNLIKE * (self.disliked.cosines - UNLIKE_FROM).clip(0) * strength[self.disliked.rows]
            rows, values = np.hstack([rows, self.disliked.rows]), np.hstack([values, against])
        # Where articles are many and alike, being near a few of them says less.
        values /= crowding
        return Likeness(np.where(values == 0, -1, rows), values.astype(float))


def _evidence(history: History, count: int) -> np.ndarray:
    """For each article. A dislike overrules whatever else the reader did with it, such as opening it."""
    evidence = history.evidence
    liking, aversion = (np.bincount(history.rows, side.clip(0), count) for side in (evidence, -evidence))
    return np.where(aversion > 0, -aversion, liking)


def _remembered(placed: Placed, history: History) -> tuple[np.ndarray, np.ndarray]:
    """The rows that count for and against. Between equals, the later event is kept."""
    rows, last = np.unique(history.rows[::-1], return_index=True)
    evidence = _evidence(history, len(placed.ids))[rows] * placed.points[rows].any(axis=1)
    order = np.lexsort((last, -np.abs(evidence)))
    liked, disliked = (
        np.sort(rows[order[side[order]]][:REMEMBERED]) for side in (evidence > 0, evidence < 0)
    )
    return liked, disliked
