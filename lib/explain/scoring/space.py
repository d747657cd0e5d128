"""Where articles lie in relation to one reader's others, from a sentence model's vectors.

Points are whole numbers, small enough that 32-bit floats multiply and add them exactly. An article's
place and its neighbours therefore never depend on which others were worked out along with it.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

DIMENSIONS = 96
EMPHASIS = 0.25  # an axis is stretched by this power of its variance: broad subjects say more than details
SAMPLE, CROWD = 4096, 512
RADIUS = 2000  # the length of a point
LEAST_CROWDING = 0.08
BATCH = 4096


@dataclass(frozen=True)
class Space:
    """The directions in which a sample of the reader's articles differ most."""

    centre: np.ndarray
    axes: np.ndarray
    sample: np.ndarray  # some of the vectors, to tell how crowded a place is

    @classmethod
    def fit(cls, vectors: np.ndarray) -> Self:
        unit = _lengthened(vectors)
        centre = np.rint(unit.mean(axis=0, dtype=float))
        variances, axes = np.linalg.eigh((unit - centre).T @ (unit - centre))
        stretch = (variances.clip(0) / max(variances[-1], 1)) ** EMPHASIS
        axes = np.rint((axes * stretch)[:, -DIMENSIONS:] * RADIUS)
        return cls(centre.astype(np.float32), axes.astype(np.float32), vectors[_spread(len(vectors), CROWD)])

    def place(self, vectors: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each vector's point, and its crowding: the root mean square of its likeness to any article."""
        points = np.zeros((len(vectors), self.axes.shape[1]), np.int16)
        crowding = np.zeros(len(vectors), np.float32)
        crowd = self._points(self.sample).T
        for start in range(0, len(vectors), BATCH):
            batch = slice(start, start + BATCH)
            points[batch] = placed = self._points(vectors[batch])
            crowding[batch] = np.sqrt(np.square((placed @ crowd).clip(0)).mean(axis=1)) / RADIUS**2
        return points, crowding.clip(LEAST_CROWDING)

    def _points(self, vectors: np.ndarray) -> np.ndarray:
        """A vector of zeros says nothing, and its point is near no other."""
        centred = (_lengthened(vectors) - self.centre) * vectors.any(axis=1, keepdims=True)
        return _lengthened(centred @ self.axes)


def sample_of(count: int) -> np.ndarray:
    """Which of `count` articles, in order of arrival, to fit a space to.

    The choice changes only when their number has grown by about a tenth, so most arrivals move nothing.
    """
    dropped = max(count.bit_length() - 4, 0)
    return _spread(count >> dropped << dropped, SAMPLE)


def _spread(count: int, most: int) -> np.ndarray:
    size = min(count, most)
    return np.arange(size) * count // max(size, 1)


def _lengthened(vectors: np.ndarray) -> np.ndarray:
    vectors = vectors.astype(np.float32)
    return np.rint(vectors * (RADIUS / np.linalg.norm(vectors, axis=1, keepdims=True).clip(1e-9)))
