"""From a reader's events to a weight for each feature."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from explain.scoring.features import BLOCK, KEYWORD, KEYWORDS, SOURCE

EVIDENCE_HALF_LIFE_DAYS = 90
# By namespace: outlet, source, subject, author, topic, keyword. Keywords count for less beside similar ones.
SCALES = np.array([1, 0.65, 0.5, 0.5, 0.25, 0.85])
SCALES_WITH_SIMILAR = np.array([1, 0.5, 0.5, 0.5, 0.25, 0.5])
# Passing over a word counts against it only if this many articles have it, and only beyond this lift.
COMMON, IGNORED_LIFT = 10, 0.25

RELATED_SCALE, LARGEST_RELATED = 0.65, 0.8  # the largest is less than one save teaches of a keyword
PER_EVIDENCE = 0.12  # and a short history is allowed only this much for each unit of evidence
SEEN_IN = 2  # articles, or the word has no company to keep
SMOOTHING = 0.03
RELATED_ARTICLES = 25_000  # the latest ones, which bounds the time


@dataclass(frozen=True, eq=False)
class History:
    """The events that teach, oldest first."""

    rows: np.ndarray  # each event's article, as a row of the table
    weights: np.ndarray  # below zero for an event that counts against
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
    table: np.ndarray,
    counts: np.ndarray,
    namespaces: np.ndarray,
    history: History,
    *,
    similar: bool,
    offered: int | None = None,
) -> Profile:
    """Weigh each feature by how much more of the reader's attention it gets than its share of articles.

    `counts` and `namespaces` have an entry for each feature: how many of the `offered` articles hold it, and
    its kind. By default those are all the rows of `table`.
    """
    share = (counts + 1) / ((len(table) if offered is None else offered) + 1)
    evidence = history.evidence

    def lift(events: np.ndarray) -> np.ndarray:
        weights = np.abs(evidence[events])
        own = _totals(table.take(history.rows[events], axis=0), weights, len(counts))
        return np.log((own + 1) / (weights.sum() * share + 1))

    liking, aversion = lift(evidence > 0), np.maximum(lift(evidence < 0), 0)
    # Passing over a feed or a common word says something; not having met a feature yet does not.
    passed_over = np.minimum(liking + IGNORED_LIFT, 0) * ((namespaces == KEYWORD) & (counts >= COMMON))
    liking = np.where(((namespaces <= SOURCE) & (counts > 0)) | (liking > 0), liking, passed_over)
    weights = (liking - aversion) * (SCALES_WITH_SIMILAR if similar else SCALES)[namespaces]
    weights[0] = aversion[0] = 0
    if similar:
        return Profile(weights, aversion > 0, None)
    liked = evidence > 0
    related = relatedness(table[:, KEYWORDS], history.rows[liked], evidence[liked], len(counts))
    return Profile(weights, aversion > 0, related * (aversion == 0))


def relatedness(keywords: np.ndarray, rows: np.ndarray, evidence: np.ndarray, size: int) -> np.ndarray:
    """A value for each of `size` features, from a table of keywords and the positive evidence on its `rows`.

    Each event's evidence is shared among its article's keywords, and each keyword's among the articles that
    have it. A keyword is related as far as its articles then hold more than their share.
    """
    if not rows.size:
        return np.zeros(size)
    own, latest = keywords[rows], keywords[-RELATED_ARTICLES:]
    each = evidence / np.maximum(np.count_nonzero(own, axis=1), 1)
    known = _totals(own, each, size)
    articles, slots = np.nonzero(latest)
    words = latest[articles, slots].astype(np.intp)
    counts = np.bincount(words, minlength=size)
    reached = np.bincount(articles, (known / np.maximum(counts, 1))[words], len(latest))
    held, share = np.bincount(words, reached[articles], size), evidence.sum() * counts / len(latest)
    lift = np.log((held + SMOOTHING) / (share + SMOOTHING))
    largest = min(LARGEST_RELATED, PER_EVIDENCE * evidence.sum())
    return np.clip(RELATED_SCALE * lift, 0, largest) * ((known == 0) & (counts >= SEEN_IN))


def _totals(table: np.ndarray, weights: np.ndarray, size: int) -> np.ndarray:
    """For each feature, the sum of the `weights` of the rows that have it."""
    totals = np.zeros(size)
    for start in range(0, len(table), BLOCK):  # or years of history would be copied twice, in 64 bits
        block = slice(start, start + BLOCK)
        np.add.at(totals, table[block].ravel(), np.repeat(weights[block], table.shape[1]))
    return totals
