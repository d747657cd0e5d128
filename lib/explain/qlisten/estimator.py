"""Q-LISTEN (section 3.5): a learned, quicker estimate of LISTEN's upward labels."""

import io
import zlib
from collections import defaultdict
from collections.abc import Callable, Iterable
from typing import Self
from zipfile import BadZipFile

import numpy as np
from numpy.typing import ArrayLike

from explain.checks import training_matrices
from explain.labels import Labels
from explain.listen import Listen
from explain.qlisten.paper import TOP, Flattened
from explain.qlisten.surrogate import Surrogate
from explain.scorers import Scorer

DESIGNS: dict[str, type[Surrogate | Flattened]] = {"surrogate": Surrogate, "paper": Flattened}


class QListen:
    def __init__(self, score: Scorer, model: Surrogate | Flattened) -> None:
        self.listen = Listen(score, model.points)
        self.model = model

    @classmethod
    def fit(cls, listen: Listen, rankings: Iterable[ArrayLike], *, design: str = "surrogate") -> Self:
        if design not in DESIGNS:
            raise ValueError(f"The design must be one of {', '.join(DESIGNS)}, not {design!r}.")
        return cls(
            listen.score, DESIGNS[design].learn(listen, training_matrices(rankings, len(listen.points)))
        )

    def explain(
        self, features: ArrayLike, items: ArrayLike | None = None, *, scores: ArrayLike | None = None
    ) -> Labels:
        """Estimates `up` and the reasons that `Listen.explain` gives for the same arguments."""
        ranking = self.listen.rank(features, scores)
        chosen = ranking.select(items)
        if ranking.count < 2:
            return Labels(*np.zeros((2, len(chosen), len(self.listen.points))))
        return self.model.estimate(ranking, chosen)

    def agreement(
        self, rankings: Iterable[ArrayLike], allowed: Callable[[np.ndarray], np.ndarray] | None = None
    ) -> float:
        """The share of the rankings' top 25 items that get LISTEN's top reason, or none when it gives none.

        `allowed` maps rows of features to the mask of cells that may be reasons.
        """
        same = []
        for matrix in training_matrices(rankings, len(self.listen.points)):
            ranking = self.listen.rank(matrix)
            top = ranking.order[:TOP]
            mask = allowed(matrix[top]) if allowed else None
            exact, _ = self.listen.explain(matrix, top, scores=ranking.scores).top(mask)
            estimated, _ = self.explain(matrix, top, scores=ranking.scores).top(mask)
            same.extend(exact[:, 0] == estimated[:, 0])
        return float(np.mean(same))

    def to_bytes(self) -> bytes:
        """The points and the model as an .npz archive of plain arrays. The scorer is not included."""
        arrays = {
            f"{name}.{n}": array for name, part in vars(self.model).items() for n, array in enumerate(part)
        }
        archive = io.BytesIO()
        np.savez_compressed(archive, **arrays)
        return archive.getvalue()

    @classmethod
    def from_bytes(cls, score: Scorer, data: bytes) -> Self:
        parts = defaultdict(list)
        try:
            with np.lib.npyio.NpzFile(io.BytesIO(data), allow_pickle=False) as archive:
                for name, array in archive.items():
                    parts[name.partition(".")[0]].append(array)
            points, curves, layers = parts["points"], parts["curves"], parts["layers"]
            return cls(score, Surrogate(points, curves, layers) if curves else Flattened(points, layers))
        except (BadZipFile, ValueError, zlib.error) as error:
            raise ValueError("These bytes are not a stored Q-LISTEN model.") from error
