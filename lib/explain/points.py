"""LISTEN's training phase (section 3.3): find the values worth trying for each feature."""

import numpy as np

from explain.moves import ScoredList, batches
from explain.tau import disruption

SAMPLES = 20  # values tried for each feature
BINS = 20
ITEMS = 2000  # past this many items in all, disruptiveness is averaged over a sample


def sample_range(observed: np.ndarray, *, discrete: bool) -> np.ndarray:
    """Algorithm 2, FindMinAndMax and FindSampleRange, for a continuous or discrete feature."""
    values = np.linspace(observed.min(), observed.max(), SAMPLES)
    return np.unique(values.round() if discrete else values)


def predefined_values(observed: np.ndarray) -> np.ndarray:
    """The values in the data, thinned evenly if there are too many. Algorithm 3 keeps them all."""
    values = np.unique(observed)
    return values[sample_range(np.arange(len(values)), discrete=True).astype(int)]


def sample_items(rankings: list[ScoredList]) -> list[tuple[ScoredList, np.ndarray]]:
    """Each ranking with its share of the sample, taken at even steps from top to bottom."""
    share = min(ITEMS / sum(ranking.count for ranking in rankings), 1)
    rng, sample = np.random.default_rng(0), []
    for ranking in rankings:
        size = int(np.ceil(ranking.count * share))
        places = (np.arange(size) + rng.random()) * ranking.count / size
        sample.append((ranking, ranking.order[places.astype(int)]))
    return sample


def find_disruptiveness(
    sample: list[tuple[ScoredList, np.ndarray]], column: int, values: np.ndarray
) -> np.ndarray:
    """Algorithm 2, FindDisruptiveness: the mean τ_AP of giving each value to an item that lacks it."""
    disrupted, changes = np.zeros((2, len(values)))
    for ranking, items in sample:
        for batch in batches(len(items), len(values)):
            moves = ranking.moves(items[batch], column, values)
            disrupted += disruption(moves.loss.sum(axis=1), ranking.count)
            changes += moves.differs.sum(axis=1)
    return 1 - disrupted / np.maximum(changes, 1)


def points_of_interest(values: np.ndarray, tau: np.ndarray) -> np.ndarray:
    """Algorithm 3: bin the observed range of τ_AP and keep each bin's most disruptive value.

    Both ends of the feature's range stay too, or a value near an end could not be pushed that way.
    """
    bins = np.digitize(tau, np.linspace(tau.min(), tau.max(), BINS, endpoint=False))
    by_tau = np.argsort(tau, kind="stable")
    _, lowest = np.unique(bins[by_tau], return_index=True)
    return np.union1d(values[by_tau[lowest]], values[[0, -1]])
