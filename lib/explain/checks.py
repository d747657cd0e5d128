"""Turns a caller's input into arrays, or says what is wrong with it."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import ArrayLike


def finite(values: ArrayLike, name: str) -> np.ndarray:
    try:
        array = np.asarray(values, dtype=float)
    except (TypeError, ValueError) as error:
        raise ValueError(f"{name} must be an array of numbers.") from error
    if not np.isfinite(array).all():
        raise ValueError(f"{name} must be finite: found NaN or infinity.")
    return array


def feature_matrix(features: ArrayLike, width: int | None = None) -> np.ndarray:
    matrix = finite(features, "Features")
    if matrix.shape == (0,) and width:
        return matrix.reshape(0, width)
    if matrix.ndim != 2 or not matrix.shape[1] or width not in {None, matrix.shape[1]}:
        raise ValueError(f"Features must have shape (items, {width or 'features'}), not {matrix.shape}.")
    return matrix


def training_matrices(rankings: Iterable[ArrayLike], width: int | None = None) -> list[np.ndarray]:
    """The rankings that have items, all of one width."""
    matrices = []
    for ranking in rankings:
        if np.size(ranking):
            matrices.append(feature_matrix(ranking, width))
            width = matrices[0].shape[1]
    if not matrices:
        raise ValueError("At least one ranking must have items in it.")
    return matrices


def one_score_each(scores: ArrayLike, count: int) -> np.ndarray:
    array = finite(scores, "Scores")
    if array.shape != (count,):
        raise ValueError(f"Scores must have shape ({count},), one for each row, not {array.shape}.")
    return array


def indices(chosen: ArrayLike, count: int, name: str) -> np.ndarray:
    array = np.asarray(chosen)
    if array.ndim != 1 or (
        array.size and (array.dtype.kind not in "iu" or array.min() < 0 or array.max() >= count)
    ):
        raise ValueError(f"{name} must be a list of whole numbers from 0 to below {count}.")
    return array.astype(np.intp)
