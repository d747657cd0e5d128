import numpy as np
import pytest

from explain.scoring.features import Vocabulary
from explain.scoring.learning import EVIDENCE_HALF_LIFE_DAYS, History, learn
from explain.scoring.variety import best_first


def weights(articles, rows, weight=1.0, days=0.0):
    vocabulary = Vocabulary()
    table = vocabulary.pack(articles)
    history = History(np.array(rows), np.full(len(rows), weight), np.full(len(rows), days))
    profile = learn(table, np.bincount(table.ravel()), vocabulary.namespaces(), history, similar=False)
    return dict(zip(vocabulary.names, profile.weights, strict=True))


ARTICLES = [["kw:comet"]] * 30 + [["kw:golf", "author:Ann"]] * 15 + [["kw:fjord"]] * 3


def test_only_a_common_word_is_lowered_by_being_passed_over():
    learned = weights(ARTICLES, range(20))
    assert learned["kw:comet"] > 0 > learned["kw:golf"]
    assert learned["kw:fjord"] == learned["author:Ann"] == 0


def test_one_read_is_too_little_to_hold_against_other_words():
    assert weights(ARTICLES + [["kw:rain"]] * 50, [0])["kw:golf"] == 0


def test_a_save_two_half_lives_old_weighs_as_much_as_a_read_today():
    old = weights(ARTICLES, [0], weight=4.0, days=2 * EVIDENCE_HALF_LIFE_DAYS)
    assert old == pytest.approx(weights(ARTICLES, [0]))


@pytest.mark.parametrize("size", [0, 1, 40, 5000])
def test_equal_scores_keep_their_order(size):
    random = np.random.default_rng(size)
    scores, rows = random.choice([np.inf, 1.5, 0.0, -0.0, -2, 1e-300], size), random.permutation(size)[::2]
    assert best_first(scores, rows).tolist() == sorted(rows.tolist(), key=lambda row: -scores[row])
