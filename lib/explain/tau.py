"""The AP rank correlation, τ_AP (equation 2 of the paper), and its closed form when one item moves."""

from collections.abc import Hashable, Iterable

import numpy as np


def tau_ap(reference: Iterable[Hashable], ranking: Iterable[Hashable]) -> float:
    """How well `ranking` keeps the order of `reference`, from -1 to 1. Errors near the top count most."""
    expected, found = list(reference), list(ranking)
    place = {item: index for index, item in enumerate(expected)}
    if not len(expected) == len(place) == len(found) or place.keys() != set(found):
        raise ValueError("Both orderings must hold the same items, each once.")
    if len(found) < 2:
        return 1.0
    correct = _smaller_before(np.array([place[item] for item in found]))
    return float(2 * np.mean(correct[1:] / np.arange(1, len(found))) - 1)


def _smaller_before(permutation: np.ndarray) -> np.ndarray:
    """The paper's C(i). Each pair is counted at the highest bit in which its two numbers differ."""
    counts = np.zeros_like(permutation)
    for bit in range((len(permutation) - 1).bit_length()):
        prefix = permutation >> (bit + 1)
        order = np.argsort(prefix, kind="stable")
        is_set = (permutation[order] >> bit) & 1
        counts[order] += is_set * (np.cumsum(1 - is_set) - (prefix[order] << bit))
    return counts


def harmonic_numbers(count: int) -> np.ndarray:
    """H(0) to H(count - 1)."""
    return np.concatenate([[0.0], np.cumsum(1 / np.arange(1, count))])


def move_loss(old: np.ndarray, new: np.ndarray, harmonic: np.ndarray) -> np.ndarray:
    """What the sum in equation 2 loses when one item moves from place `old` to `new`, counted from 0."""
    return np.where(new > old, (new - old) / np.maximum(new, 1), harmonic[old] - harmonic[new])


def disruption(loss: np.ndarray, count: int) -> np.ndarray:
    """1 - τ_AP for that loss, in a list of `count` items."""
    return loss * (2 / max(count - 1, 1))
