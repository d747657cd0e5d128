"""Simulated rankings for the LISTEN benchmarks, each a scorer and a way to draw features, and their timer."""

import statistics
import time
import timeit
from collections.abc import Callable

import numpy as np

from explain import Linear, total
from explain.scorers import Scorer

Draw = Callable[[np.random.Generator, int], np.ndarray]


def linear() -> tuple[Scorer, Draw]:
    """Nine uniform features, with weights of both signs."""
    weights = [1.0, 0.9, 0.3, 0.8, 0.6, 0.7, 0.5, -0.8, -0.6]
    return Linear(weights), lambda rng, count: rng.random((count, 9))


def boosted() -> tuple[Scorer, Draw]:
    """100 trees over nine uniform features, fitted to noisy interest in which features interact."""
    from sklearn.ensemble import GradientBoostingRegressor

    weighted, draw = linear()
    rng = np.random.default_rng(0)
    rows = draw(rng, 4000)
    interest = weighted(rows) + rows[:, 0] * rows[:, 3] + np.sin(5 * rows[:, 2]) / 3
    trees = GradientBoostingRegressor(random_state=0).fit(rows, interest + rng.normal(0, 0.2, len(rows)))
    return trees.predict, draw


def shelf() -> tuple[Scorer, Draw]:
    """Twenty columns of terms for one reader, as on a shelf: mostly zero, much repeated, in score order."""
    taste = np.random.default_rng(0)
    outlets, sources, authors, topics = (taste.normal(0, 0.5, size) for size in (200, 40, 500, 60))
    keywords = taste.exponential(0.15, 2000)

    def draw(rng: np.random.Generator, count: int) -> np.ndarray:
        def terms(values: np.ndarray, share: float, slots: int = 1) -> np.ndarray:
            drawn = rng.choice(values, (count, slots)) * (rng.random((count, slots)) < share)
            return -np.sort(-drawn, axis=1)

        columns = [
            1.5 * 0.5 ** rng.uniform(0, 30, (count, 1)),  # freshness
            terms(outlets, 0.8),
            terms(sources, 1),
            terms(authors, 0.3),
            terms(topics, 0.2, 2),
            terms(keywords, 0.35, 6),
            terms(rng.exponential(0.3, count), 0.4, 3),  # similar articles
            terms(np.array([-0.6, -0.3]), 0.2),  # variety
            terms(np.array([8.0]), 0.0002),  # must-reads
            terms(np.array([0.4, 0.8]), 0.01),  # feeds that rarely post
            terms(np.array([-0.5, 0.5]), 0.02, 2),  # adjustments
        ]
        rows = np.hstack(columns)
        return rows[np.argsort(-total(rows), kind="stable")]

    return total, draw


def cpu_seconds(job: Callable[[], object], runs: int = 15) -> float:
    return statistics.median(timeit.repeat(job, timer=time.process_time, number=1, repeat=runs))
