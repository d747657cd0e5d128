"""Each article's nearest few among some chosen ones, kept up to date by redoing only what has changed."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from explain.space import BATCH, RADIUS

ROW_BITS = 32


@dataclass(frozen=True, eq=False)
class Placed:
    """Articles in a space, in order of id."""

    ids: np.ndarray
    stories: np.ndarray  # 0: alone
    points: np.ndarray  # zero for an article that the model has not read
    crowding: np.ndarray  # infinite for an article that is to get no terms


@dataclass(frozen=True, eq=False)
class Nearest:
    placed: Placed
    anchors: np.ndarray  # the rows that may be neighbours, ascending
    # (articles, slots), nearest first: closeness and the neighbour's row + 1 as one number, or 0 for none.
    keys: np.ndarray

    @classmethod
    def find(cls, placed: Placed, anchors: np.ndarray, slots: int) -> "Nearest":
        return cls(placed, anchors, _best(placed, np.arange(len(placed.ids)), anchors, slots))

    @cached_property
    def cosines(self) -> np.ndarray:
        return (self.keys >> ROW_BITS).astype(np.float32) / RADIUS**2

    @cached_property
    def rows(self) -> np.ndarray:
        """The neighbours' rows; -1 in an empty slot."""
        return self.keys.astype(np.int32) - 1

    def updated(self, placed: Placed, anchors: np.ndarray) -> "Nearest":
        """Exactly what `find` would give."""
        if placed is self.placed and np.array_equal(anchors, self.anchors):
            return self
        before, same = _compared(self.placed, placed)
        kept = same[anchors] & np.isin(before[anchors], self.anchors)
        after = np.full(len(self.keys) + 1, -1, np.int32)  # each former anchor's row now, or -1
        after[before[anchors[kept]]] = anchors[kept]
        moved = after.take(self.rows)
        keys, slots = (self.keys + (moved - self.rows)).take(before, axis=0), self.keys.shape[1]
        bereft = np.zeros(len(self.keys), bool)
        bereft[np.flatnonzero((moved < 0) & (self.rows >= 0)) // slots] = True
        stale = ~same | bereft[before]
        if not kept.all():
            new = _best(placed, np.arange(len(keys)), anchors[~kept], slots)
            closer = np.flatnonzero(new[:, 0] > keys[:, -1])
            keys[closer] = np.sort(np.hstack([keys[closer], new[closer]]))[:, : -slots - 1 : -1]
        keys[stale] = _best(placed, np.flatnonzero(stale), anchors, slots)
        return Nearest(placed, anchors, keys)


def _compared(old: Placed, new: Placed) -> tuple[np.ndarray, np.ndarray]:
    """Each article's former row, and whether it was there with the same point and story."""
    if old is new:
        return np.arange(len(new.ids)), np.ones(len(new.ids), bool)
    before = np.searchsorted(old.ids, new.ids).clip(max=len(old.ids) - 1)
    same = (old.ids[before] == new.ids) & (old.stories[before] == new.stories)
    return before, same & (old.points[before] == new.points).all(axis=1)


def _best(placed: Placed, rows: np.ndarray, anchors: np.ndarray, slots: int) -> np.ndarray:
    keys = np.zeros((len(rows), slots), np.int64)
    anchors = anchors[::-1]  # a tie goes to the later row, as it does between keys
    targets, stories = placed.points[anchors].astype(np.float32).T, placed.stories[anchors]
    for start in range(0, len(rows), BATCH):
        batch = rows[start : start + BATCH]
        closeness = placed.points.take(batch, axis=0).astype(np.float32) @ targets
        for same in (
            batch[:, None] == anchors,
            placed.stories[batch, None] == np.where(stories, stories, -1),
        ):
            closeness[same] = 0
        for slot in range(min(slots, len(anchors))):
            cells = np.arange(len(batch)), closeness.argmax(axis=1)
            found = closeness[cells].astype(np.int64)
            keys[start : start + BATCH, slot] = (found << ROW_BITS | anchors[cells[1]] + 1) * (found > 0)
            closeness[cells] = 0
    return keys
