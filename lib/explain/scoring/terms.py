"""The scorer: a score is a sum of named terms. Those that depend on the list are in `variety`."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from explain.scoring.features import KEYWORDS, SLOTS, Vocabulary, looked_up
from explain.scoring.learning import Profile

FRESHNESS, FRESHNESS_HALF_LIFE_HOURS = 1.5, 24
# Freshness is gone in days, and taste outweighs it: without this, the best of the backlog would never leave.
AGE, AGE_FROM_HOURS, AGE_HALF_LIFE_HOURS = -4.0, 3 * 24, 7 * 24
KEYWORD_SLOTS, RELATED_SLOTS = 6, 2
LOWERED = -30.0  # more than a must-read adds
MUST_READ = 20.0  # more than taste can add
RARE, RARE_HALF_LIFE_HOURS = 0.8, 7 * 24
RARE_FROM_DAYS, RARE_FULL_DAYS = 3, 30
EVERY_ROW = slice(None)


@dataclass(frozen=True)
class Column:
    """One kind of term, for every article. Where its key differs by article, `which` indexes `names`."""

    kind: str
    values: np.ndarray
    which: np.ndarray | None = None
    names: Sequence[str] = ()
    prefix: str = ""
    by_name: bool = False  # `values` has an entry for each name, which takes far less memory

    def at(self, rows: np.ndarray | slice = EVERY_ROW) -> np.ndarray:
        if self.by_name and self.which is not None:
            return self.values.take(self.which[rows])
        return self.values[rows]


class Terms(tuple[Column, ...]):
    @cached_property
    def scores(self) -> np.ndarray:
        total = np.zeros(len(self[0].at()))
        for column in self:
            total += column.at()
        return total

    def of(self, key: str) -> np.ndarray:
        """One term's value for every article."""
        values = np.zeros(len(self[0].at()))
        for column in self:
            if column.kind == key:
                values += column.at()
            elif column.which is not None and column.kind in (key.partition(":")[0], "adjusted"):
                names = (column.prefix + name for name in column.names)
                named = np.array([key in (name, name.lower()) for name in names])
                values += column.at() * named[column.which]
        return values

    def matrix(self, rows: np.ndarray) -> np.ndarray:
        return np.array([column.at(rows) for column in self]).T

    def names(self, rows: np.ndarray) -> list[tuple[str, ...]]:
        """The name of each cell of `matrix(rows)`. A feature's key is its name in lower case."""
        columns = (
            [column.kind] * len(rows)
            if column.which is None
            else [column.prefix + column.names[index] for index in column.which[rows].tolist()]
            for column in self
        )
        return list(zip(*columns, strict=True))


@dataclass(frozen=True)
class Likeness:
    """Each article's nearest articles in the history, as arrays of (articles, slots)."""

    rows: np.ndarray  # rows of the table that the history refers to; -1 in an empty slot
    values: np.ndarray  # the term: below zero only for a disliked article, and zero in an empty slot
    close: np.ndarray  # whether a reader would call the two alike (2), a bit alike (1) or neither (0)
    overall: np.ndarray  # (articles,): the term for likeness to the history as a whole

    @cached_property
    def named(self) -> list[tuple[str, np.ndarray, np.ndarray]]:
        """For each slot, its kind, the rows that are in it, and which of those each article has, from 1."""
        slots = []
        for rows, values in zip(self.rows.T + 1, self.values.T, strict=True):
            used = np.bincount(rows, minlength=1) > 0
            used[0] = False  # an empty slot
            kind = "unlike" if values.min(initial=0) < 0 else "similar"
            slots.append((kind, np.flatnonzero(used) - 1, used.cumsum(dtype=np.int32)[rows]))
        return slots


@dataclass(frozen=True)
class Articles:
    """What is scored. Arrays have a row an article."""

    vocabulary: Vocabulary
    table: np.ndarray
    hours: np.ndarray  # since publication; infinite if unknown
    pauses: np.ndarray  # the usual days between posts of its feed; zero if unknown
    likeness: Likeness | None = None
    ids: Sequence[int] | np.ndarray = ()  # names the rows that `likeness` refers to
    lowered: np.ndarray | bool = False  # whether the reader pressed "less" on its card
    kin: np.ndarray | None = None  # the same number for near repeats, and 0 for none
    passes: np.ndarray | int = 0  # the earlier visits in which its card was on screen


@dataclass(frozen=True)
class Slots:
    """The features that count for each article, as (slots, articles). No adjustment changes them."""

    learned: np.ndarray
    related: np.ndarray | None

    @classmethod
    def of(cls, table: np.ndarray, profile: Profile) -> Self:
        keywords, related = table[:, KEYWORDS], profile.related
        learned = np.empty((KEYWORDS.start + KEYWORD_SLOTS, len(table)), table.dtype)
        learned[: KEYWORDS.start] = table[:, : KEYWORDS.start].T
        learned[KEYWORDS.start :] = _strongest(keywords, profile.weights, KEYWORD_SLOTS)
        return cls(learned, None if related is None else _strongest(keywords, related, RELATED_SLOTS))


def score(
    articles: Articles,
    profile: Profile,
    adjustments: Mapping[str, float] = {},
    matches: Mapping[str, np.ndarray] = {},
    slots: Slots | None = None,
) -> Terms:
    """`matches` holds the rows that each adjusted feature, phrase, query and pin applies to.

    Finding the `slots` takes half the time, so a caller that scores the same articles again can keep them.
    """
    slots = slots or Slots.of(articles.table, profile)
    adjusted = np.zeros(len(profile.weights), bool)
    for key in adjustments:
        if 0 < (feature := articles.vocabulary.get(key, 0)) < len(adjusted):
            adjusted[feature] = True
    rarity = np.log(np.clip(articles.pauses, RARE_FROM_DAYS, RARE_FULL_DAYS) / RARE_FROM_DAYS)
    rare = RARE * rarity / np.log(RARE_FULL_DAYS / RARE_FROM_DAYS)
    freshness = FRESHNESS * adjustments.get("freshness", 1)
    aged = (1 - _fading(articles.hours - AGE_FROM_HOURS, AGE_HALF_LIFE_HOURS)) * np.isfinite(articles.hours)
    return Terms(
        [
            Column("freshness", freshness * _fading(articles.hours, FRESHNESS_HALF_LIFE_HOURS)),
            Column("age", AGE * adjustments.get("age", 1) * aged),
            Column("rare", rare * adjustments.get("rare", 1) * _fading(articles.hours, RARE_HALF_LIFE_HOURS)),
            Column("lowered", LOWERED * np.broadcast_to(articles.lowered, len(rare))),
            *_learned(articles, profile.weights, slots.learned, adjusted),
            *_similar(articles, adjustments),
            *_related(articles, profile.related, slots.related, adjustments),
            *_set_by_hand(articles, adjustments, matches),
        ]
    )


def _fading(hours: np.ndarray, half_life: float) -> np.ndarray:
    halvings = np.maximum(hours, 0) / half_life
    return np.exp2(-halvings, out=np.zeros(len(hours)), where=halvings < 30)


def _learned(
    articles: Articles, weights: np.ndarray, slots: np.ndarray, adjusted: np.ndarray
) -> Iterator[Column]:
    # An adjusted keyword keeps its slot, empty: the next in line would otherwise cancel the press.
    values = np.where(adjusted, 0, weights)
    kinds = [kind for kind, size in SLOTS.items() for _ in range(size)]
    for kind, which in zip(kinds, slots, strict=False):
        yield Column(kind, values, which, articles.vocabulary.names, by_name=True)


def _strongest(keywords: np.ndarray, weights: np.ndarray, slots: int) -> np.ndarray:
    """The keywords of largest magnitude, as (slots, articles). Sorting ranks beats an argsort."""
    known = np.flatnonzero(weights)
    by_strength = np.append(known[np.argsort(-np.abs(weights[known]), kind="stable")], 0).astype(np.int32)
    ranks = np.full(len(weights), len(known), np.int32)
    ranks[by_strength] = np.arange(len(by_strength))
    best = looked_up(ranks, keywords)
    best.sort(axis=1)
    return by_strength[best[:, :slots].T.copy()]


def _similar(articles: Articles, adjustments: Mapping[str, float]) -> Iterator[Column]:
    if (likeness := articles.likeness) is None:
        return
    yield Column("taste", likeness.overall * adjustments.get("taste", 1))
    for slot, (kind, rows, which) in enumerate(likeness.named):
        values, close = likeness.values[:, slot], likeness.close[:, slot]
        names = ["", *(f"{kind}:{articles.ids[row]}" for row in rows.tolist())]
        if not adjustments.keys().isdisjoint(names):
            factors = np.array([adjustments.get(name, 1) for name in names], float)[which]
            # A factor below zero is held only against articles that are really alike.
            values = values * np.where(close, factors, factors.clip(0))
        yield Column(kind, values, which, names)


def _related(
    articles: Articles, related: np.ndarray | None, slots: np.ndarray | None, adjustments: Mapping[str, float]
) -> Iterator[Column]:
    if related is None or slots is None:
        return
    values = related.copy()
    for key, value in adjustments.items():
        if 0 < (feature := articles.vocabulary.get(key.removeprefix("related:"), 0)) < len(values):
            if key.startswith("related:"):
                values[feature] *= value
            elif value < 0:  # the reader wants less of the word itself
                values[feature] = 0
    for which in slots:
        yield Column("related", values, which, articles.vocabulary.names, "related:", by_name=True)


def _set_by_hand(
    articles: Articles, adjustments: Mapping[str, float], matches: Mapping[str, np.ndarray]
) -> Iterator[Column]:
    """In as many columns as the article with most `matches` needs."""
    vocabulary, size = articles.vocabulary, len(articles.table)
    names = ["", *(vocabulary.names[vocabulary.get(key, 0)] or key for key in matches)]
    values = np.array(
        [0.0, *(adjustments[key] * (MUST_READ if key.startswith("pin:") else 1) for key in matches)]
    )
    filled = np.zeros(size, np.int32)
    slots = []
    for rows in matches.values():
        slots.append(filled[rows])
        filled[rows] += 1
    grid = np.zeros((filled.max(initial=0), size), np.min_scalar_type(len(matches)))
    for index, (own, rows) in enumerate(zip(slots, matches.values(), strict=True), 1):
        grid[own, rows] = index
    for column in grid:
        yield Column("adjusted", values, column, names, by_name=True)
