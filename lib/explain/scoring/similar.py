"""The "Like «title»" terms: what an article earns or loses by its nearest articles in the history."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from explain.scoring.learning import History
from explain.scoring.space import BATCH, RADIUS
from explain.scoring.terms import Likeness

ROW_BITS = 32

SLOTS = 3
REMEMBERED = 300  # articles of the history on each side, those with most evidence
SIMILAR, UNLIKE = 0.15, 0.4
OVERALL, ENOUGH = 0.3, 4  # that term stops growing at this much evidence
UNLIKE_FROM = 0.2  # a fainter likeness to a disliked article is not held against another
CLOSE, VERY_CLOSE = (0.3, 0.7), 0.55  # cosines; the first depends on chance, within this range
LATELY_HALF_LIFE_DAYS = 7
STRENGTH = 0.5  # a term grows with this power of the evidence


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
        lost_neighbour = np.zeros(len(self.keys), bool)
        lost_neighbour[np.flatnonzero((moved < 0) & (self.rows >= 0)) // slots] = True
        stale = ~same | lost_neighbour[before]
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
        evidence = _evidence(history, len(crowding))
        strength = (np.abs(evidence) ** STRENGTH).astype(np.float32)
        rows, cosines = self.liked.rows, self.liked.cosines
        values = SIMILAR * cosines * strength[rows]
        if self.disliked.anchors.size:
            against = -UNLIKE * (self.disliked.cosines - UNLIKE_FROM).clip(0) * strength[self.disliked.rows]
            rows, values = np.hstack([rows, self.disliked.rows]), np.hstack([values, against])
            cosines = np.hstack([cosines, self.disliked.cosines])
        # Where articles are many and alike, being near a few of them says less.
        values /= crowding
        overall = _overall(self.liked.placed, self.liked.anchors, history) / crowding[:, 0]
        # In a crowded place, and among more neighbours, one is near by chance.
        by_chance = (1.2 + 0.85 * np.log(max(len(self.liked.anchors), 4))) * crowding
        close = (cosines >= by_chance.clip(*CLOSE)) * (1 + (cosines >= VERY_CLOSE).astype(np.int8))
        return Likeness(np.where(values == 0, -1, rows), values.astype(float), close, overall)


def _overall(placed: Placed, anchors: np.ndarray, history: History) -> np.ndarray:
    """By the cosine with the middle of the history, or of what counted most lately if that is nearer.

    With the first alone, a long habit would shut out every new interest.
    """
    own = np.isin(history.rows, anchors)
    rows, evidence, days = history.rows[own], history.evidence[own], history.days[own]
    lately = evidence**3 * 0.5 ** ((days - min(days, default=0)) / LATELY_HALF_LIFE_DAYS)
    middles = np.array([evidence, lately]) @ placed.points[rows]
    middles = np.rint(middles * RADIUS / np.linalg.norm(middles, axis=1, keepdims=True).clip(1e-9))
    batches = (
        placed.points[at : at + BATCH].astype(np.float32) for at in range(0, len(placed.points), BATCH)
    )
    closeness = np.concatenate([np.maximum(*(middles.astype(np.float32) @ each.T)) for each in batches])
    return OVERALL * min(evidence.sum(), ENOUGH) ** STRENGTH * closeness.clip(0).astype(float) / RADIUS**2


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
