"""Learns how a scorer responds when a feature is set to a point, so that it need not be asked each time."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from explain.checks import one_score_each
from explain.listen import Listen
from explain.network import Training, predict, train
from explain.scorers import Scorer, changed_scores

KNOTS = 200
ROWS_PER_CURVE = 100
TRAINING = Training(hidden=(64, 64), iterations=6000, batch=64, rate=5e-3, final_rate=0)


@dataclass(frozen=True, eq=False)
class Response:
    """A curve for what each feature does alone, and a network for what the features do together."""

    points: list[np.ndarray]
    curves: list[np.ndarray]  # for each feature, a row of values and a row of the mean scores there
    layers: list[np.ndarray]  # none if the curves leave nothing to learn

    @classmethod
    def fit(cls, listen: Listen, rows: np.ndarray) -> Self:
        curves = [_curve(listen.score, rows, column, values) for column, values in enumerate(listen.points)]
        alone = cls(listen.points, curves, [])
        scores = one_score_each(listen.score(rows), len(rows))
        changed = [changed_scores(listen.score, rows, *feature) for feature in enumerate(listen.points)]
        errors = (np.vstack(changed) - scores - alone.changes(rows, scores)).T
        if np.abs(errors).max() <= 1e-9 * np.abs(scores).max():
            return alone
        size = np.sqrt(np.mean(errors**2))
        layers = train(np.vstack([rows.T, alone._levels(rows), scores]).T, errors / size, TRAINING)
        layers[-1] *= size
        return replace(alone, layers=layers)

    def changes(self, rows: np.ndarray, scores: np.ndarray) -> np.ndarray:
        """The expected change of score, as (every feature's points, rows)."""
        levels = self._levels(rows)
        at_points = [
            np.interp(values, *curve) for values, curve in zip(self.points, self.curves, strict=True)
        ]
        changes = np.concatenate(at_points)[:, None] - levels.repeat([len(p) for p in self.points], axis=0)
        if self.layers:
            # Where a curve is flat, as it is between a tree's splits, the score stays put.
            changes += predict(self.layers, np.vstack([rows.T, levels, scores]).T).T * (changes != 0)
        return changes

    def _levels(self, rows: np.ndarray) -> np.ndarray:
        return np.array(
            [np.interp(values, *curve) for values, curve in zip(rows.T, self.curves, strict=True)]
        )


def _curve(score: Scorer, rows: np.ndarray, column: int, points: np.ndarray) -> np.ndarray:
    values = np.union1d(points, np.quantile(rows[:, column], np.linspace(0, 1, KNOTS)))
    if len(values) == 1:  # a feature that never varied may do so later
        values = np.append(values, values + 1)
    means = changed_scores(score, rows[:: max(len(rows) // ROWS_PER_CURVE, 1)], column, values).mean(axis=1)
    curve = np.array([values, means])
    beyond = 1000 * (curve[:, -1:] - curve[:, :1])  # past its ends, a curve keeps its overall slope
    return np.hstack([curve[:, :1] - beyond, curve, curve[:, -1:] + beyond])
