"""Without a sentence model: which new keywords keep company with those that the reader knows."""

import numpy as np

SCALE, LARGEST = 0.8, 1.0  # the largest is less than one save teaches of a keyword
PER_EVIDENCE = 0.15  # and a short history is allowed only this much for each unit of evidence
SEEN_IN = 2  # articles, or the word has no company to keep
SMOOTHING = 0.03
ARTICLES = 25_000  # the latest ones, which bounds the time


def relatedness(keywords: np.ndarray, rows: np.ndarray, evidence: np.ndarray, size: int) -> np.ndarray:
    """A value for each of `size` features, from a table of keywords and the positive evidence on its `rows`.

    Each event's evidence is shared among its article's keywords, and each keyword's among the articles that
    have it. A keyword is related as far as its articles then hold more than their share.
    """
    if not rows.size:
        return np.zeros(size)
    own, latest = keywords[rows], keywords[-ARTICLES:]
    each = evidence / np.maximum(np.count_nonzero(own, axis=1), 1)
    known = np.bincount(own.ravel(), np.repeat(each, own.shape[1]), size)
    articles, slots = np.nonzero(latest)
    words = latest[articles, slots].astype(np.intp)
    counts = np.bincount(words, minlength=size)
    reached = np.bincount(articles, (known / np.maximum(counts, 1))[words], len(latest))
    held, share = np.bincount(words, reached[articles], size), evidence.sum() * counts / len(latest)
    lift = np.log((held + SMOOTHING) / (share + SMOOTHING))
    largest = min(LARGEST, PER_EVIDENCE * evidence.sum())
    return np.clip(SCALE * lift, 0, largest) * ((known == 0) & (counts >= SEEN_IN))
