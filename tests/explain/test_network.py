import numpy as np
import pytest

from explain.qlisten.network import Training, gradients, predict, train


def test_gradients_are_the_slopes_of_the_loss():
    rng = np.random.default_rng(0)
    layers = [rng.normal(size=shape) for shape in [(4, 5), (6, 4), (5, 2)]]
    inputs, targets = rng.normal(size=(7, 3)), rng.normal(size=(7, 2))

    def loss():
        return (
            np.mean((predict(layers, inputs) - targets) ** 2) + sum((w[:-1] ** 2).sum() for w in layers) / 20
        )

    slopes = gradients(layers, inputs, targets, Training((5, 4), 1, 7, 0, 0, l2=0.1), rng)
    for layer, slope in zip(layers, slopes, strict=True):
        for index in np.ndindex(layer.shape):
            before = loss()
            layer[index] += 1e-7
            assert slope[index] == pytest.approx((loss() - before) / 1e-7, rel=1e-3, abs=1e-3)


@pytest.mark.parametrize("dropout", [0, 0.1])
def test_it_learns_a_curve_from_inputs_of_any_scale(dropout):
    x = np.linspace(-1, 1, 200)[:, None]
    inputs = np.hstack([5000 + 1000 * x, np.full_like(x, 0.1)])
    layers = train(inputs, x**2, Training((32,), 600, 32, 0.02, 0, dropout))
    assert np.abs(predict(layers, inputs) - x**2).mean() < 0.04
