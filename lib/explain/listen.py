"""LISTEN (ter Hoeve et al., "Faithfully Explaining Rankings in a News Recommender System"), Algorithm 1."""

from collections.abc import Iterable, Sequence
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from explain.checks import feature_matrix, finite, indices, training_matrices
from explain.labels import Explanation
from explain.moves import ScoredList, batches
from explain.points import (
    find_disruptiveness,
    points_of_interest,
    predefined_values,
    sample_items,
    sample_range,
)
from explain.scorers import Scorer
from explain.tau import disruption


class Listen:
    """Explains the places in a ranking, for any scorer that scores items one by one."""

    def __init__(self, score: Scorer, points: Iterable[ArrayLike]) -> None:
        self.score = score
        self.points = [finite(values, "Points") for values in points]
        if not self.points or any(values.ndim != 1 or not values.size for values in self.points):
            raise ValueError("Points must be a list of one or more values for each feature.")

    @classmethod
    def fit(
        cls,
        score: Scorer,
        rankings: Iterable[ArrayLike],
        *,
        discrete: Sequence[int] = (),
        predefined: Sequence[int] = (),
        always: Sequence[float] = (),
    ) -> Self:
        """The training phase, on one feature matrix for each ranking.

        `discrete` and `predefined` are column numbers; the other columns are continuous.
        The values in `always` become points of every feature, seen in training or not.
        """
        matrices = training_matrices(rankings)
        width = matrices[0].shape[1]
        indices([*discrete, *predefined], width, "Discrete and predefined features")
        sample = sample_items([ScoredList(score, matrix) for matrix in matrices])
        points = []
        for column in range(width):
            observed = np.concatenate([matrix[:, column] for matrix in matrices])
            if column in predefined:
                values = predefined_values(observed)
            else:
                values = sample_range(observed, discrete=column in discrete)
                values = points_of_interest(values, find_disruptiveness(sample, column, values))
            points.append(np.union1d(values, always))
        return cls(score, points)

    def rank(self, features: ArrayLike, scores: ArrayLike | None = None) -> ScoredList:
        return ScoredList(self.score, feature_matrix(features, len(self.points)), scores)

    def explain(
        self, features: ArrayLike, items: ArrayLike | None = None, *, scores: ArrayLike | None = None
    ) -> Explanation:
        """The explaining phase (Algorithm 4), for the rows numbered in `items`, against all rows.

        Pass `scores` if you already have what the scorer gives for `features`.
        """
        ranking = self.rank(features, scores)
        chosen = ranking.select(items)
        upward, places_lost, tau, downward = np.zeros((4, len(chosen), len(self.points)))
        for column, values in enumerate(self.points):
            for batch in batches(len(chosen), len(values)):
                moves = ranking.moves(chosen[batch], column, values)
                cells = batch, column
                upward[cells] = disruption(_mean(moves.loss, moves.lowers), ranking.count)
                downward[cells] = disruption(_mean(moves.loss, moves.differs & ~moves.lowers), ranking.count)
                tau[cells] = 1 - disruption(_mean(moves.loss, moves.differs), ranking.count)
                places_lost[cells] = _mean(moves.places_lost, moves.lowers)
        return Explanation(upward, places_lost, tau, downward)


def _mean(values: np.ndarray, counted: np.ndarray) -> np.ndarray:
    """For each item, the mean over the counted points, or 0 if there are none."""
    return (values * counted).sum(axis=0) / np.maximum(counted.sum(axis=0), 1)
