"""The statistics of the paper's A/B test (sections 4.4 and 5.2). A unit is a reader, or one reader's day."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from explain.checks import finite
from explain.moves import batches

STRATUM = 4  # units; even, so that each stratum splits in half
SHUFFLES = 9999


class Assignment(NamedTuple):
    groups: np.ndarray  # 0 or 1 for each unit
    strata: np.ndarray  # keep these: the test must shuffle within the same strata


class Comparison(NamedTuple):
    difference: float  # group 1's mean minus group 0's, within strata
    p_value: float  # two-sided


def assign(activity: ArrayLike, seed: int) -> Assignment:
    """Split units at random into two groups, evenly among those that were about as active before."""
    before = finite(activity, "Activity")
    if before.ndim != 1:
        raise ValueError("Activity must be one number for each unit.")
    rng = np.random.default_rng(seed)
    strata = np.argsort(np.argsort(before, kind="stable")) // STRATUM
    places = np.argsort(np.lexsort((rng.random(len(before)), strata)))
    return Assignment((places + rng.integers(2)) % 2, strata)


def randomisation_test(
    outcomes: ArrayLike, groups: ArrayLike, strata: ArrayLike, seed: int = 0
) -> Comparison:
    """How often shuffling the groups within strata gives a difference as large as the one observed.

    Units may be left out, but a stratum then counts only while it has both groups. With none, p is 1.
    """
    values, sides, labels = finite(outcomes, "Outcomes"), np.asarray(groups), np.asarray(strata)
    if not (
        values.ndim == 1 and values.shape == sides.shape == labels.shape and np.isin(sides, (0, 1)).all()
    ):
        raise ValueError("Each unit needs one outcome, a group of 0 or 1, and a stratum.")
    rng = np.random.default_rng(seed)
    observed, weight, shuffled = 0.0, 0.0, np.zeros(SHUFFLES)
    for label in np.unique(labels):
        own, side = values[labels == label], sides[labels == label] - sides[labels == label].mean()
        own = own - own.mean()
        observed += side @ own
        weight += side @ side
        for batch in batches(SHUFFLES, len(own)):
            sums = shuffled[batch]
            sums += rng.permuted(np.tile(side, (len(sums), 1)), axis=1) @ own
    if not weight:
        return Comparison(0.0, 1.0)
    rounding = 1e-12 * np.abs(values).sum()
    as_large = np.count_nonzero(np.abs(shuffled) >= abs(observed) - rounding)
    return Comparison(float(observed / weight), float((as_large + 1) / (SHUFFLES + 1)))
