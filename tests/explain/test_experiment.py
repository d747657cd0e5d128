import numpy as np
import pytest

from explain.experiment import assign, randomisation_test


@pytest.mark.parametrize("count", [0, 1, 2, 7, 40])
def test_groups_are_even_among_units_of_like_activity(count):
    activity = np.random.default_rng(0).permutation(count)
    groups, strata = assign(activity, seed=1)
    assert (strata == activity // 4).all()
    assert abs(2 * groups.sum() - count) <= 1
    assert all(groups[strata == stratum].sum() == 2 for stratum in range(count // 4))


def test_the_seed_decides_and_each_unit_has_an_even_chance():
    draws = np.array([assign(np.arange(7), seed).groups for seed in range(500)])
    assert (draws[3] == assign(np.arange(7), 3).groups).all()
    assert draws.mean(axis=0) == pytest.approx([0.5] * 7, abs=0.07)


def test_p_is_the_share_of_arrangements_as_extreme():
    # Of the 6 × 6 arrangements, only this one and its mirror differ as much.
    outcomes = [0.1, 0.2, 0.7, 0.8, 100.1, 100.2, 100.3, 100.4]
    difference, p_value = randomisation_test(outcomes, [0, 0, 1, 1] * 2, [0] * 4 + [1] * 4)
    assert difference == pytest.approx(0.4)
    assert p_value == pytest.approx(2 / 36, abs=0.007)


def test_a_difference_between_strata_is_not_an_effect():
    assert randomisation_test([1, 1, 1, 9, 9, 9], [0, 0, 1, 0, 1, 1], [0, 0, 0, 1, 1, 1]) == (0, 1)


@pytest.mark.parametrize("units", [([], [], []), ([1, 5], [1, 1], [0, 0]), ([1, 5], [0, 1], [0, 1])])
def test_with_nothing_to_compare_there_is_no_evidence(units):
    assert randomisation_test(*units) == (0, 1)


def test_a_planted_effect_is_found_and_repeatably():
    before = np.random.default_rng(0).lognormal(size=40)
    groups, strata = assign(before, seed=0)
    result = randomisation_test(before + groups, groups, strata)
    assert result.p_value < 0.01
    assert result == randomisation_test(before + groups, groups, strata)


@pytest.mark.parametrize("units", [([1], [0, 1], [0, 0]), ([1, 2], [0, 2], [0, 0]), ([np.nan], [0], [0])])
def test_bad_input_is_refused(units):
    with pytest.raises(ValueError, match=r"Each unit|finite"):
        randomisation_test(*units)
