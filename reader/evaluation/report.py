"""How well scores put the chosen articles first. Tied articles count as if they had been shuffled."""

from collections.abc import Hashable, Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from reader.evaluation.logs import Log

RESAMPLES = 1000


class Estimate(NamedTuple):
    """A mean and its 95% interval."""

    mean: float
    low: float
    high: float


def auc(scores: np.ndarray, chosen: np.ndarray) -> float:
    """The chance that a chosen item scores above another item."""
    sizes, hits = _ties(scores, chosen)
    misses = sizes - hits
    below = misses.sum() - np.cumsum(misses)
    return float(hits @ (below + misses / 2) / (hits.sum() * misses.sum()))


def reciprocal_rank(scores: np.ndarray, chosen: np.ndarray) -> float:
    """One over the place of the first chosen item."""
    sizes, hits = _ties(scores, chosen)
    first = np.flatnonzero(hits)[0]
    passed = np.arange(sizes[first] - hits[first] + 1)
    comes_next = hits[first] / (sizes[first] - passed)
    none_yet = np.cumprod(np.append(1, 1 - comes_next[:-1]))
    return float(none_yet * comes_next @ (1 / (sizes[:first].sum() + passed + 1)))


def ndcg(scores: np.ndarray, chosen: np.ndarray, depth: int = 10) -> float:
    """Discounted gain over the first `depth` places, as a share of the best possible."""
    sizes, hits = _ties(scores, chosen)
    gains = np.repeat(hits / sizes, sizes)[:depth]
    discounts = 1 / np.log2(np.arange(len(gains)) + 2)
    return float(gains @ discounts / discounts[: hits.sum()].sum())


def estimate(values: Sequence[float], readers: Sequence[Hashable]) -> Estimate:
    """The mean over cases. The interval resamples whole readers, since one reader's cases are alike."""
    numbers: dict[Hashable, int] = {}
    owners = [numbers.setdefault(reader, len(numbers)) for reader in readers]
    sums, cases = np.bincount(owners, values), np.bincount(owners)
    random = np.random.default_rng(0)
    draws = (random.integers(len(sums), size=len(sums)) for _ in range(RESAMPLES))
    low, high = np.quantile([sums[draw].sum() / cases[draw].sum() for draw in draws], [0.025, 0.975])
    return Estimate(float(np.mean(values)), float(low), float(high))


def _ties(scores: np.ndarray, chosen: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each distinct score from the highest, how many items have it and how many of those were chosen."""
    _, groups, sizes = np.unique(-scores, return_inverse=True, return_counts=True)
    return sizes, np.bincount(groups[chosen], minlength=len(sizes))


METRICS = {"AUC": auc, "MRR": reciprocal_rank, "nDCG@10": ndcg}


def report(log: Log, rankings: Mapping[str, Sequence[np.ndarray]]) -> Iterator[str]:
    """The lines of a table with a row for each ranking, which has scores for every case."""
    telling = [index for index, clicked in enumerate(log.clicked) if clicked.any() and not clicked.all()]
    readers = [log.readers[index] for index in telling]
    yield f"Cases: {len(telling):,}. Readers: {len(set(readers)):,}. Articles: {len(log.articles):,}."
    if left_out := len(log.cases) - len(telling):
        yield f"Cases left out, because all or none of their candidates were clicked: {left_out:,}."
    if not telling:
        return
    width = max(map(len, rankings)) + 2
    yield ""
    yield " " * width + "".join(f"{name:<21}" for name in METRICS).rstrip()
    for name, scores in rankings.items():
        cells = []
        for metric in METRICS.values():
            mean, low, high = estimate([100 * metric(scores[i], log.clicked[i]) for i in telling], readers)
            cells.append(f"{mean:.1f} ({low:.1f}-{high:.1f})".ljust(21))
        yield (name.ljust(width) + "".join(cells)).rstrip()
    yield ""
    yield "Figures are times 100, with 95% intervals from resampling readers."
