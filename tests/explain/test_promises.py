"""The scorer's promises, on arbitrary articles and histories."""

import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from explain.scoring.features import KEYWORDS, Vocabulary, rows_having
from explain.scoring.learning import History, learn
from explain.scoring.terms import KEYWORD_SLOTS, Articles, score
from explain.scoring.variety import FRONT_PAGE, arrange
from reader.kinds import WEIGHTS

seeded = settings(derandomize=True, deadline=None, database=None, max_examples=60)
seeds = st.integers(0, 10**6)


def scored(articles, profile, adjustments):
    vocabulary = articles.vocabulary
    keys = [key for key in adjustments if key in vocabulary]
    rows = rows_having(articles.table, [vocabulary[key] for key in keys], len(vocabulary.names))
    return score(articles, profile, adjustments, dict(zip(keys, rows, strict=True)))


class World:
    def __init__(self, seed):
        self.chance = chance = np.random.default_rng(seed)
        self.size, self.vocabulary = int(chance.integers(2, 120)), Vocabulary()
        self.table = self.vocabulary.pack(
            [
                [
                    f"outlet:o{chance.integers(6)}",
                    f"source:{chance.integers(5)}",
                    f"author:A{chance.integers(9)}",
                ]
                + [f"kw:w{n}" for n in chance.choice(60, chance.integers(0, 20), replace=False)]
                for _ in range(self.size)
            ]
        )
        self.articles = Articles(self.vocabulary, self.table, *chance.uniform(0, 100, (2, self.size)))
        self.events = [
            (chance.integers(self.size), chance.choice(list(WEIGHTS)), chance.uniform(0, 300))
            for _ in range(chance.integers(0, 30))
        ]

    def profile(self, *more):
        events = [*self.events, *more]
        rows, days = np.array([e[0] for e in events], int), np.array([e[2] for e in events], float)
        history = History(rows, np.array([WEIGHTS[e[1]] for e in events]), days)
        counts = np.bincount(self.table.ravel(), minlength=len(self.vocabulary.names))
        return learn(self.table, counts, self.vocabulary.namespaces(), history, similar=False)

    def terms(self, terms, row):
        rows = np.array([row])
        return {n.lower(): v for n, v in zip(terms.names(rows)[0], terms.matrix(rows)[0], strict=True) if v}


@seeded
@given(seeds)
def test_a_score_is_the_sum_of_its_named_terms_and_the_shelf_is_in_score_order(seed):
    world = World(seed)
    profile, adjustments = world.profile(), {"kw:w1": -0.5, "kw:w2": 1.0, "freshness": 0.5}
    terms = scored(world.articles, profile, adjustments)
    shelf = arrange(world.articles, terms, np.arange(world.size), profile, adjustments, np.arange(world.size))
    for row in range(world.size):
        assert math.isclose(
            math.fsum(world.terms(shelf.terms, row).values()), shelf.scores[row], abs_tol=1e-9
        )
    assert list(shelf.order) == sorted(range(world.size), key=lambda row: -shelf.scores[row])


@seeded
@given(seeds)
def test_the_six_keywords_of_largest_magnitude_count(seed):
    world = World(seed)
    profile = world.profile()
    terms = score(world.articles, profile)
    for row in range(world.size):
        counted = [abs(value) for key, value in world.terms(terms, row).items() if key.startswith("kw:")]
        weights = np.abs(profile.weights[world.table[row, KEYWORDS]])
        assert sorted(counted) == sorted(weights[weights > 0])[-KEYWORD_SLOTS:]


@seeded
@given(seeds, st.sampled_from(list(WEIGHTS)))
def test_an_event_moves_its_articles_weights_only_its_own_way(seed, kind):
    world = World(seed)
    row = world.chance.integers(world.size)
    change = (world.profile((row, kind, 0)).weights - world.profile().weights)[world.table[row]]
    assert (change * np.sign(WEIGHTS[kind]) >= -1e-12).all()


@seeded
@given(seeds)
def test_adjusting_a_feature_changes_its_terms_and_no_others(seed):
    world = World(seed)
    profile, feature = world.profile(), world.chance.choice(world.table[world.table > 0])
    key = world.vocabulary.names[feature].lower()
    before, after = score(world.articles, profile), scored(world.articles, profile, {key: -9.0})
    for row in range(world.size):
        expected = world.terms(before, row) | ({key: -9.0} if feature in world.table[row] else {})
        expected.pop(f"related:{key}", None)  # an unwanted word no longer counts for its company
        assert world.terms(after, row) == expected


@seeded
@given(seeds)
def test_features_are_found_in_the_same_rows_together_and_alone(seed):
    chance = np.random.default_rng(seed)
    table = chance.integers(0, 30, (chance.integers(0, 40), 5), np.int32)
    features = chance.choice(range(1, 40), chance.integers(1, 6), replace=False).tolist()
    for feature, rows in zip(features, rows_having(table, features, 40), strict=True):
        assert rows.tolist() == [row for row, own in enumerate(table) if feature in own]


@pytest.mark.parametrize("adjustments", [{}, {"source:0": 30.0}])
def test_a_favourite_busy_feed_cannot_fill_the_front_page(adjustments):
    vocabulary = Vocabulary()
    feeds = [0] * 200 + list(range(1, 21)) * 10
    table = vocabulary.pack([[f"source:{feed}", f"outlet:{feed}.example"] for feed in feeds])
    counts = np.bincount(table.ravel())
    history = History(np.arange(40), np.full(40, 4.0), np.zeros(40))
    profile = learn(table, counts, vocabulary.namespaces(), history, similar=False)
    articles = Articles(vocabulary, table, np.zeros(400), np.zeros(400))
    order = arrange(articles, scored(articles, profile, adjustments), np.arange(40, 400), profile).order
    assert feeds[order[0]] == 0
    assert sum(feeds[row] == 0 for row in order[:FRONT_PAGE]) <= FRONT_PAGE // 2
