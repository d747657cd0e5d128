"""Q-LISTEN's default design: estimate each changed score, then read its place from a table.

Only the scorer has to be learned, not the list, so one model serves lists of any length.
"""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from explain.checks import one_score_each
from explain.labels import Labels
from explain.listen import Listen
from explain.moves import ScoredList, batches
from explain.qlisten.network import Training, predict, train
from explain.scorers import Scorer, changed_scores
from explain.tau import disruption

STEPS = 2**14

KNOTS = 200
ROWS_PER_CURVE = 100
TRAINING = Training(hidden=(64, 64), iterations=6000, batch=64, rate=5e-3, final_rate=0)

TRAINING_ROWS = 6000
SHARE_ASKED = 0.15  # of an item's changes


class PlaceTable:
    """The place that a falling item lands in, at even steps of score from the top down."""

    def __init__(self, ranking: ScoredList, points: list[np.ndarray]) -> None:
        self.ranking = ranking
        self.columns = np.repeat(np.arange(len(points)), [len(values) for values in points])
        self._members = (self.columns == np.arange(len(points))[:, None]).astype(np.float32)
        self._step = np.ptp(ranking.scores) / STEPS or 1e-12
        self._depths = (ranking.scores.max() - ranking.scores) / self._step
        self._places = np.bincount((self._depths + 0.5).astype(int), minlength=STEPS + 1).cumsum() - 1

    def falls(self, items: np.ndarray, changes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """`Labels.upward` and `Labels.places_lost`, given changes of score as (points, items)."""
        lowers = (changes < 0).astype(np.float32)
        depths = (self._depths[items] - changes / self._step).clip(0, STEPS)
        new = self._places[depths.astype(int)].astype(np.float32)
        lost = (new - self.ranking.places[items].astype(np.float32)).clip(0) * lowers
        count = (self._members @ lowers).clip(1)
        loss = self._members @ (lost / new.clip(1)) / count
        return disruption(loss.T, self.ranking.count), (self._members @ lost / count).T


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


class Surrogate(Response):
    @classmethod
    def learn(cls, listen: Listen, matrices: list[np.ndarray]) -> Self:
        rows = []
        for matrix in matrices:
            # Spaced by ratio, so that the top of the list, which readers see, is learned best.
            places = np.geomspace(1, len(matrix), TRAINING_ROWS // len(matrices) + 1).round().astype(int) - 1
            rows.append(matrix[listen.rank(matrix).order[np.unique(places)]])
        return cls.fit(listen, np.vstack(rows))

    def estimate(self, ranking: ScoredList, items: np.ndarray) -> Labels:
        upward, places_lost = np.zeros((2, len(items), len(self.points)))
        table = PlaceTable(ranking, self.points)
        for batch in batches(len(items), len(table.columns)):
            chosen = items[batch]
            changes = self.changes(ranking.features[chosen], ranking.scores[chosen])
            if self.layers:
                self._ask_about_close_calls(table, chosen, changes)
            upward[batch], places_lost[batch] = table.falls(chosen, changes)
        return Labels(upward, places_lost)

    def _ask_about_close_calls(self, table: PlaceTable, items: np.ndarray, changes: np.ndarray) -> None:
        """Put the scorer's own answers in `changes`, for the smallest changes to the leading features.

        A small change may as well be a rise as a fall, and which it is sways a feature's mean the most.
        """
        ranking, values = table.ranking, np.concatenate(self.points)
        upward, _ = table.falls(items, changes)
        standing = 1 + np.argsort(np.argsort(-upward)).T
        certainty = np.where(changes == 0, np.inf, np.abs(changes) * standing[table.columns] ** 2)
        count = int(np.ceil(SHARE_ASKED * len(values)))
        point = np.argpartition(certainty, count - 1, axis=0)[:count].ravel()
        item = np.tile(np.arange(len(items)), count)
        rows = ranking.features[items[item]]
        rows[np.arange(len(rows)), table.columns[point]] = values[point]
        changes[point, item] = one_score_each(ranking.score(rows), len(rows)) - ranking.scores[items[item]]
