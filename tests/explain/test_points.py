import json

import numpy as np
import pytest

from explain import Linear, Listen, tau_ap, total
from explain.moves import ScoredList
from explain.points import ITEMS, find_disruptiveness, points_of_interest, sample_items, sample_range


def test_disruptiveness_is_the_mean_tau_over_items_that_lack_the_value():
    rng = np.random.default_rng(0)
    matrices, values = [rng.integers(0, 4, (count, 2)).astype(float) for count in (5, 9)], np.arange(4.0)

    def taus(value):
        for matrix in matrices:
            for item in np.flatnonzero(matrix[:, 0] != value):
                changed = matrix.copy()
                changed[item, 0] = value
                yield tau_ap(*(np.argsort(-total(rows), kind="stable") for rows in (matrix, changed)))

    sample = sample_items([ScoredList(total, matrix) for matrix in matrices])
    assert find_disruptiveness(sample, 0, values) == pytest.approx([np.mean(list(taus(v))) for v in values])


def test_a_long_ranking_is_sampled_from_top_to_bottom():
    [(_, items)] = sample_items([ScoredList(total, np.arange(20_000.0)[:, None])])
    assert len(set(items)) == ITEMS
    assert items.min() < 10 and items.max() >= 19_990


def test_each_bin_of_the_observed_range_keeps_its_most_disruptive_value_and_the_ends_stay():
    tau = 1 - 1e-6 * np.array([9.9, 10, 9.8, 5.2, 5.3, 0.1, 0])
    assert points_of_interest(np.arange(7.0), tau).tolist() == [0, 1, 4, 5, 6]


def test_discrete_features_try_every_integer_until_there_are_too_many():
    assert sample_range(np.array([2, 6]), discrete=True).tolist() == [2, 3, 4, 5, 6]
    assert sample_range(np.array([0, 190]), discrete=True).tolist() == list(range(0, 191, 10))


def test_each_kind_of_feature_gets_points_of_its_kind():
    rng = np.random.default_rng(0)
    columns = [rng.random(300), rng.integers(0, 8, 300), rng.choice([0.3, 0.6, 0.9], 300), rng.random(300)]
    listen = Listen.fit(Linear([1, 0.1, 1, 1]), [np.column_stack(columns)], discrete=[1], predefined=[2, 3])
    continuous, discrete, predefined, thinned = listen.points
    assert (continuous[0], continuous[-1]) == (columns[0].min(), columns[0].max())
    assert {0, 7} < set(discrete) <= set(range(8))
    assert predefined.tolist() == [0.3, 0.6, 0.9]
    assert len(thinned) == 20 and set(thinned) < set(columns[3])


def test_a_term_that_training_never_saw_is_a_reason_when_zero_is_always_a_point():
    training = [[0.5, 0], [0.4, 0]]
    listen = Listen.fit(total, [training, []], always=[0])
    assert listen.explain([[0.3, 0.2], [0.4, 0]]).top()[0][0].tolist() == [0, 1]


def test_points_survive_json():
    features = np.random.default_rng(0).random((30, 3))
    listen = Listen.fit(total, [features])
    stored = json.dumps([points.tolist() for points in listen.points])
    assert (Listen(total, json.loads(stored)).explain(features).tau == listen.explain(features).tau).all()
