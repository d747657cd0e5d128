import numpy as np
import pytest

from explain.scoring import similar
from explain.scoring.learning import History
from explain.scoring.similar import Nearest, Neighbours, Placed
from explain.scoring.space import Space, sample_of

SUBJECTS = np.arange(200) % 10


@pytest.fixture(scope="module")
def vectors():
    random = np.random.default_rng(0)
    return (random.normal(0, 15, (10, 48))[SUBJECTS] + random.normal(20, 12, (200, 48))).astype(np.int8)


@pytest.fixture(scope="module")
def placed(vectors):
    stories = np.where(np.isin(np.arange(200), [0, 10]), 7, 0)
    return Placed(np.arange(200), stories, *Space.fit(vectors).place(vectors))


def terms(placed, *events):
    rows, weights, days = np.array([(*event, 0)[:3] for event in events]).reshape(-1, 3).T
    history = History(rows.astype(int), weights, days)
    return Neighbours.find(placed, history).likeness(history)


def test_an_article_is_lifted_by_its_three_nearest_in_the_history(placed):
    likeness = terms(placed, *((row, 1) for row in (1, 11, 21, 2, 12, 3)))
    assert set(likeness.rows[31]) == {1, 11, 21}
    assert set(SUBJECTS[np.argsort(-likeness.values.sum(axis=1))[:15]]) == {1}
    assert ((likeness.values > 0) == (likeness.rows >= 0)).all()


def test_no_article_is_like_itself_or_its_own_story(placed):
    assert terms(placed, (0, 4)).rows[[0, 10, 20], 0].tolist() == [-1, -1, 0]


def test_a_save_counts_for_more_than_a_read_and_both_fade(placed):
    saved, read, old = (terms(placed, event).values[11, 0] for event in [(1, 4), (1, 1), (1, 1, 180)])
    assert saved == pytest.approx(2 * read) == pytest.approx(4 * old)


def test_a_dislike_counts_against_even_after_a_read_and_only_where_there_is_a_likeness(placed):
    totals = terms(placed, (1, 1), (1, 4), (1, -4)).values.sum(axis=1)
    assert totals.max() == 0
    assert (totals[SUBJECTS == 1][1:] < -1).all()
    assert np.mean(totals[SUBJECTS != 1] == 0) > 0.8


def test_a_long_history_is_cut_to_its_strongest_and_then_its_latest(placed, monkeypatch):
    monkeypatch.setattr(similar, "REMEMBERED", 3)
    assert set(terms(placed, (5, 4), (4, 1), (3, 1), (2, 1), (1, 1)).rows.ravel()) == {-1, 5, 2, 1}


def test_a_place_does_not_depend_on_what_is_placed_with_it(vectors):
    space = Space.fit(vectors)
    for together, alone in zip(space.place(vectors), space.place(vectors[17:18]), strict=True):
        assert np.array_equal(together[17:18], alone)


@pytest.mark.parametrize("count", [1, 2, 5])
@pytest.mark.filterwarnings("error")
def test_identical_or_empty_vectors_are_near_nothing(count):
    for vectors in (np.ones((count, 8), np.int8), np.zeros((count, 8), np.int8)):
        placed = Placed(np.arange(count), np.zeros(count, int), *Space.fit(vectors).place(vectors))
        assert not terms(placed, (0, 4)).values.any()


def test_the_sample_seldom_changes_and_spans_nearly_everything():
    samples = {count: sample_of(count) for count in range(5000, 10000, 7)}
    assert len({sample.tobytes() for sample in samples.values()}) < 10
    assert all(0.88 * count < sample.max() < count for count, sample in samples.items())


@pytest.mark.parametrize("seed", range(10))
def test_updating_gives_exactly_what_starting_again_would(seed):
    random = np.random.default_rng(seed)
    points, stories = random.integers(-2, 3, (60, 4)).astype(np.int16), np.zeros(60, int)  # with many ties
    here, liked, nearest, placed = np.ones(60, bool), random.random(60) < 0.2, None, None
    for _ in range(40):
        liked[random.integers(60, size=2)] ^= True
        if not placed or random.random() < 0.6:
            here[random.integers(60, size=2)] ^= True
            points[random.integers(60)] = random.integers(-2, 3, 4)
            stories[random.integers(60)] = random.integers(4)
            placed = Placed(np.flatnonzero(here), stories[here], points[here], np.ones(here.sum()))
        fresh = Nearest.find(placed, np.flatnonzero(liked[here]), 3)
        nearest = nearest.updated(placed, fresh.anchors) if nearest else fresh
        assert np.array_equal(nearest.keys, fresh.keys)
