"""A multilayer perceptron with ReLU activations, trained by Adam on mean squared error.

A network is a list of layers, each (inputs + 1, outputs) with the biases in its last row.
"""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np


@dataclass(frozen=True)
class Training:
    hidden: tuple[int, ...]
    iterations: int
    batch: int
    rate: float
    final_rate: float  # the learning rate moves to this in a straight line
    dropout: float = 0
    l2: float = 0


def predict(layers: list[np.ndarray], inputs: np.ndarray) -> np.ndarray:
    for layer in layers[:-1]:
        inputs = np.maximum(_apply(layer, inputs), 0)
    return _apply(layers[-1], inputs)


def train(inputs: np.ndarray, targets: np.ndarray, training: Training) -> list[np.ndarray]:
    """The same examples always give the same network."""
    rng = np.random.default_rng(0)
    centre, spread = inputs.mean(axis=0), np.where(np.ptp(inputs, axis=0), inputs.std(axis=0), 1)
    inputs, targets = ((inputs - centre) / spread).astype(np.float32), targets.astype(np.float32)
    layers = [
        _xavier(rng, *shape) for shape in pairwise([inputs.shape[1], *training.hidden, targets.shape[1]])
    ]
    moments = [np.zeros((2, *layer.shape), np.float32) for layer in layers]
    for step, rate in enumerate(
        np.linspace(training.rate, training.final_rate, training.iterations).tolist(), 1
    ):
        batch = rng.integers(len(inputs), size=training.batch)
        slopes = gradients(layers, inputs[batch], targets[batch], training, rng)
        for layer, gradient, (mean, square) in zip(layers, slopes, moments, strict=True):
            mean += 0.1 * (gradient - mean)
            square += 0.001 * (gradient**2 - square)
            layer -= rate / (1 - 0.9**step) * mean / (np.sqrt(square / (1 - 0.999**step)) + 1e-8)
    # With the standardising folded into the first layer, the layers are all there is to store.
    weights = layers[0][:-1] / spread[:, None]
    return [np.vstack([weights, layers[0][-1] - centre @ weights]), *layers[1:]]


def gradients(
    layers: list[np.ndarray],
    inputs: np.ndarray,
    targets: np.ndarray,
    training: Training,
    rng: np.random.Generator,
) -> list[np.ndarray]:
    """Back-propagation of the mean squared error plus l2 / 2 times the sum of squared weights."""
    signals, kept = [inputs], 1 - training.dropout
    for layer in layers[:-1]:
        signal = np.maximum(_apply(layer, signals[-1]), 0)
        signals.append(signal * (rng.random(signal.shape, np.float32) < kept) / kept)
    error = 2 * (_apply(layers[-1], signals[-1]) - targets) / targets.size
    slopes = []
    for layer, signal in zip(layers[::-1], signals[::-1], strict=True):
        slopes.append(np.vstack([signal.T @ error + training.l2 * layer[:-1], error.sum(axis=0)]))
        error = error @ layer[:-1].T * (signal > 0) / kept
    return slopes[::-1]


def _apply(layer: np.ndarray, signal: np.ndarray) -> np.ndarray:
    return signal @ layer[:-1] + layer[-1]


def _xavier(rng: np.random.Generator, inputs: int, outputs: int) -> np.ndarray:
    limit = np.sqrt(6 / (inputs + outputs))
    return np.vstack([rng.uniform(-limit, limit, (inputs, outputs)), np.zeros(outputs)], dtype=np.float32)
