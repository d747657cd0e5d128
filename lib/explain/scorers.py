"""What LISTEN asks of a scorer, and the linear scorer that can answer without building changed rows."""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

from explain.checks import finite, one_score_each

Scorer = Callable[[np.ndarray], ArrayLike]


class Linear:
    """A weighted sum of the columns.

    Both methods add from left to right, so they round alike and equal rows always tie.
    """

    def __init__(self, weights: ArrayLike) -> None:
        self.weights = finite(weights, "Weights")

    def __call__(self, rows: np.ndarray) -> np.ndarray:
        return np.asarray(sum(self._terms(rows)))

    def changed(self, rows: np.ndarray, column: int, values: np.ndarray) -> np.ndarray:
        terms = self._terms(rows)
        terms[column] = values[:, None] * (self.weights[column] if self.weights.ndim else self.weights)
        return np.asarray(sum(terms))

    def _terms(self, rows: np.ndarray) -> list[np.ndarray]:
        if self.weights.shape not in {(), np.shape(rows)[1:]}:
            raise ValueError(f"There must be one weight for each feature, not {self.weights.size}.")
        return list(np.multiply(rows, self.weights, order="F").T)


total = Linear(1.0)


def changed_scores(score: Scorer, rows: np.ndarray, column: int, values: np.ndarray) -> np.ndarray:
    """Each row's score with one feature set to each of `values` in turn, as (values, rows)."""
    if isinstance(score, Linear):
        return score.changed(rows, column, values)
    changed = np.tile(rows, (len(values), 1))
    changed[:, column] = np.repeat(values, len(rows))
    return one_score_each(score(changed), len(changed)).reshape(len(values), len(rows))
