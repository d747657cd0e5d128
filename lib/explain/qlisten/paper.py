"""The paper's Q-LISTEN (sections 3.5 and 4.3): the flattened top of a ranking in, its labels out."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from explain.labels import Labels
from explain.listen import Listen
from explain.moves import ScoredList
from explain.qlisten.network import Training, predict, train

TOP = 25
TRAINING = Training(  # the paper gives no strength for its l2 regularisation
    hidden=(100, 100, 100, 100), iterations=6000, batch=50, rate=2e-4, final_rate=2e-4, dropout=0.1, l2=1e-6
)


@dataclass(frozen=True, eq=False)
class Flattened:
    points: list[np.ndarray]
    layers: list[np.ndarray]

    @classmethod
    def learn(cls, listen: Listen, matrices: list[np.ndarray]) -> Self:
        inputs, targets = [], []
        for matrix in matrices:
            ranking = listen.rank(matrix)
            top = ranking.order[:TOP]
            inputs.append(_flatten(matrix[top]))
            targets.append(_flatten(listen.explain(matrix, top, scores=ranking.scores).up))
        return cls(listen.points, train(np.array(inputs), np.array(targets), TRAINING))

    def estimate(self, ranking: ScoredList, items: np.ndarray) -> Labels:
        """Items below the top 25 get no reasons."""
        labels = predict(self.layers, _flatten(ranking.features[ranking.order[:TOP]])).reshape(TOP, -1)
        upward = np.vstack([labels.clip(0), np.zeros(len(self.points))])[ranking.places[items].clip(max=TOP)]
        return Labels(upward, np.zeros_like(upward))


def _flatten(rows: np.ndarray) -> np.ndarray:
    return np.pad(rows, [(0, TOP - len(rows)), (0, 0)]).ravel()
