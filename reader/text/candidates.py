"""Finding the few headlines that are worth comparing, in linear time."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from reader.text.headlines import WINDOW, Headline, Matcher

TERMS = 8  # the rarest of each headline
NEAREST = 20  # in time, among the headlines that have one pair of terms


def candidates(headlines: Sequence[Headline], matcher: Matcher) -> dict[Headline, list[Headline]]:
    """For each headline, those that share two telling pairs of terms with it, the most alike first."""
    ordered = sorted(headlines, key=lambda headline: headline.published)
    times = np.array([headline.published for headline in ordered])
    rows, pairs = _telling_pairs(ordered, matcher)
    meetings = []
    for gap in range(1, NEAREST + 1):
        same = pairs[:-gap] == pairs[gap:]
        earlier, later = rows[:-gap][same], rows[gap:][same]
        meetings.append((earlier * len(ordered) + later)[times[later] - times[earlier] <= WINDOW])
    couples, shared = np.unique(np.concatenate(meetings), return_counts=True)
    found = defaultdict(list)
    for couple in couples[np.argsort(-shared, kind="stable")[: np.count_nonzero(shared > 1)]].tolist():
        a, b = (ordered[row] for row in divmod(couple, len(ordered)))
        found[a].append(b)
        found[b].append(a)
    return found


def _telling_pairs(headlines: Sequence[Headline], matcher: Matcher) -> tuple[np.ndarray, np.ndarray]:
    """Rows and codes of the pairs of terms that carry half of the evidence for a match, ordered by code."""
    terms = sorted(sorted(matcher.weights), key=matcher.weights.__getitem__, reverse=True)
    number = {term: place for place, term in enumerate(terms)}.__getitem__
    weights = np.array([*map(matcher.weights.__getitem__, terms), -np.inf], np.float32)
    padding = [len(terms)] * TERMS
    table = np.array([(sorted(map(number, h.terms)) + padding)[:TERMS] for h in headlines]).reshape(-1, TERMS)
    first, second = (table[:, columns] for columns in np.triu_indices(TERMS, 1))
    telling = weights[first] + weights[second] >= matcher.evidence / 2
    pairs = first[telling] * len(terms) + second[telling]
    order = np.argsort(pairs * len(table) + (rows := np.nonzero(telling)[0]))
    return rows[order], pairs[order]
