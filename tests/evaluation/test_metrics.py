from itertools import permutations

import numpy as np
import pytest
from sklearn.metrics import ndcg_score, roc_auc_score

from reader.evaluation.report import auc, estimate, ndcg, reciprocal_rank


def case(seed, size):
    random = np.random.default_rng(seed)
    return random.integers(4, size=size) / 2, random.permutation(size) < random.integers(1, size)


@pytest.mark.parametrize("seed", range(20))
def test_auc_and_ndcg_agree_with_scikit_learn_ties_included(seed):
    scores, chosen = case(seed, 3 + 2 * seed)
    assert auc(scores, chosen) == pytest.approx(roc_auc_score(chosen, scores))
    assert ndcg(scores, chosen) == pytest.approx(ndcg_score([chosen], [scores], k=10))


@pytest.mark.parametrize("seed", range(10))
def test_reciprocal_rank_is_the_mean_over_every_way_of_breaking_ties(seed):
    scores, chosen = case(seed, 6)
    orders = [sorted(shuffled, key=lambda item: -scores[item]) for shuffled in permutations(range(6))]
    expected = np.mean([1 / (1 + chosen[order].argmax()) for order in orders])
    assert reciprocal_rank(scores, chosen) == pytest.approx(expected)


def test_repeating_a_readers_case_does_not_narrow_the_interval():
    values = np.random.default_rng(0).normal(size=400)
    once = estimate(values, range(400))
    assert once.high - once.low == pytest.approx(2 * 1.96 / 20, rel=0.1)
    assert estimate(values.repeat(5), np.arange(400).repeat(5)) == pytest.approx(once)
