import numpy as np
import pytest

from explain import tau_ap
from explain.tau import disruption, harmonic_numbers, move_loss


def by_definition(reference, ranking):
    shares = [
        sum(reference.index(above) < reference.index(item) for above in ranking[:place]) / place
        for place, item in enumerate(ranking)
        if place
    ]
    return 2 * np.mean(shares) - 1


@pytest.mark.parametrize(
    ("reference", "ranking", "tau"),
    [
        ("abcd", "abcd", 1),
        ("abcd", "dcba", -1),
        ("abc", "bac", 0),
        ("abc", "acb", 0.5),
        ("a", "a", 1),
        ("", "", 1),
    ],
)
def test_known_values(reference, ranking, tau):
    assert tau_ap(reference, ranking) == tau


@pytest.mark.parametrize("count", [2, 3, 7, 8, 9, 64, 100])
def test_it_follows_the_definition(count):
    rng = np.random.default_rng(count)
    reference, ranking = rng.permutation(count), rng.permutation(count)
    assert tau_ap(reference, ranking) == pytest.approx(by_definition(list(reference), list(ranking)))


def test_the_closed_form_is_right_for_every_move():
    before = list(range(12))
    for old, new in np.ndindex(12, 12):
        after = before.copy()
        after.insert(new, after.pop(old))
        loss = move_loss(np.array(old), np.array(new), harmonic_numbers(12))
        assert 1 - disruption(loss, 12) == pytest.approx(by_definition(before, after), abs=1e-14)


@pytest.mark.parametrize(("reference", "ranking"), [("ab", "ac"), ("ab", "a"), ("aab", "aba"), ("ab", "abb")])
def test_orderings_must_hold_the_same_items_once(reference, ranking):
    with pytest.raises(ValueError, match="same items"):
        tau_ap(reference, ranking)
