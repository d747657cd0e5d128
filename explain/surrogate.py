"""Q-LISTEN's default design: estimate each changed score, then read its place from a table.

Only the scorer has to be learned, not the list, so one model serves lists of any length.
"""

from typing import Self

import numpy as np

from explain.checks import one_score_each
from explain.labels import Labels
from explain.listen import Listen
from explain.places import PlaceTable
from explain.ranking import Ranking, batches
from explain.response import Response

TRAINING_ROWS = 6000
SHARE_ASKED = 0.15  # of an item's changes


class Surrogate(Response):
    @classmethod
    def learn(cls, listen: Listen, matrices: list[np.ndarray]) -> Self:
        rows = []
        for matrix in matrices:
            # Spaced by ratio, so that the top of the list, which readers see, is learned best.
            places = np.geomspace(1, len(matrix), TRAINING_ROWS // len(matrices) + 1).round().astype(int) - 1
            rows.append(matrix[listen.rank(matrix).order[np.unique(places)]])
        return cls.fit(listen, np.vstack(rows))

    def estimate(self, ranking: Ranking, items: np.ndarray) -> Labels:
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
