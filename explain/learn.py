"""From a reader's events to a weight for each feature."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from explain.features import KEYWORD, KEYWORDS, SOURCE, WIDTH
from explain.related import relatedness

EVENT_WEIGHTS = {"saved": 4.0, "liked": 3.0, "shared": 3.0, "read": 1.0, "disliked": -4.0}
EVIDENCE_HALF_LIFE_DAYS = 90
# By namespace: outlet, source, author, topic, keyword. Keywords count for less beside similar articles.
SCALES = np.array([1, 0.5, 0.5, 0.25, 0.75])
SCALES_WITH_SIMILAR = np.array([1, 0.5, 0.5, 0.25, 0.5])
# Passing over a word counts against it only if this many articles have it, and only beyond this lift.
COMMON, GRACE = 10, 0.25


@dataclass(frozen=True)
class History:
    """The events that teach, oldest first."""

    rows: np.ndarray  # each event's article, as a row of the table
    weights: np.ndarray  # from EVENT_WEIGHTS
    days: np.ndarray  # how long ago

    @cached_property
    def evidence(self) -> np.ndarray:
        """What each event still weighs."""
        return self.weights * 0.5 ** (self.days / EVIDENCE_HALF_LIFE_DAYS)


@dataclass(frozen=True)
class Profile:
    """Arrays with an entry for each feature."""

    weights: np.ndarray
    disliked: np.ndarray  # whether dislikes count against it
    related: np.ndarray | None  # for a keyword that nothing was learned of; only without similar articles


def learn(
    table: np.ndarray, counts: np.ndarray, namespaces: np.ndarray, history: History, *, similar: bool
) -> Profile:
    """Weigh each feature by how much more of the reader's attention it gets than its share of articles.

    `counts` and `namespaces` have an entry for each feature: how many rows of `table` hold it, and its kind.
    """
    share = (counts + 1) / (len(table) + 1)
    evidence = history.evidence

    def lift(events: np.ndarray) -> np.ndarray:
        weights = np.abs(evidence[events])
        own = np.bincount(table[history.rows[events]].ravel(), np.repeat(weights, WIDTH), len(counts))
        return np.log((own + 1) / (weights.sum() * share + 1))

    liking, aversion = lift(evidence > 0), np.maximum(lift(evidence < 0), 0)
    # Passing over a feed or a common word says something; not having met a feature yet does not.
    passed_over = np.minimum(liking + GRACE, 0) * ((namespaces == KEYWORD) & (counts >= COMMON))
    liking = np.where((namespaces <= SOURCE) | (liking > 0), liking, passed_over)
    weights = (liking - aversion) * (SCALES_WITH_SIMILAR if similar else SCALES)[namespaces]
    weights[0] = aversion[0] = 0
    if similar:
        return Profile(weights, aversion > 0, None)
    liked = evidence > 0
    related = relatedness(table[:, KEYWORDS], history.rows[liked], evidence[liked], len(counts))
    return Profile(weights, aversion > 0, related * (aversion == 0))
