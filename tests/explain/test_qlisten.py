from dataclasses import replace

import numpy as np
import pytest

from explain import Listen, QListen, total
from explain.qlisten import paper, surrogate
from rig import rankings


@pytest.fixture(autouse=True)
def short_training(monkeypatch):
    for module in (paper, surrogate):
        monkeypatch.setattr(module, "TRAINING", replace(module.TRAINING, iterations=500))


def interacting(rows):
    return rows[:, 0] * rows[:, 1] + np.sin(3 * rows[:, 2]) * rows[:, 3]


def lists(seed, count=10, items=100):
    return np.random.default_rng(seed).random((count, items, 4))


def fitted(score, design="surrogate"):
    return QListen.fit(Listen.fit(score, lists(0)), lists(0), design=design)


def test_it_agrees_with_listen_on_unseen_shelves():
    score, draw = rankings.shelf()
    rng = np.random.default_rng(0)
    training, unseen = ([draw(rng, 1000) for _ in range(10)] for _ in range(2))
    quick = QListen.fit(Listen.fit(score, training, always=[0]), training)
    assert quick.agreement(unseen, lambda rows: rows > 0) >= 0.987


def test_it_estimates_the_labels_of_every_row():
    quick, features = fitted(lambda rows: np.sqrt(rows).sum(axis=1)), lists(1, items=3000)[0]
    assert np.abs(quick.explain(features).up - quick.listen.explain(features).up).mean() < 0.01


def test_the_network_learns_what_the_curves_cannot():
    quick, rows = fitted(interacting), lists(1)[0]
    curves_alone = replace(quick.model, layers=[])
    changes = [model.changes(rows, interacting(rows))[0] for model in (quick.model, curves_alone)]
    truth = interacting(np.column_stack([np.full(100, quick.listen.points[0][0]), rows[:, 1:]]))
    learned, unlearned = np.abs(truth - interacting(rows) - changes).mean(axis=1)
    assert learned < unlearned / 4
    assert quick.agreement(lists(1)) >= 0.9 > QListen(interacting, curves_alone).agreement(lists(1))


@pytest.mark.parametrize(("score", "most"), [(total, 0), (interacting, 0.2)])
def test_it_scores_few_of_the_changes_that_listen_does(score, most):
    scored, features = [], lists(1)[0]
    quick = QListen(lambda rows: scored.append(len(rows)) or score(rows), fitted(score).model)
    quick.explain(features, scores=score(features))
    assert sum(scored) <= most * len(features) * sum(map(len, quick.listen.points))


def test_a_term_that_training_never_saw_can_be_the_reason():
    training = lists(0) * [1, 1, 1, 0]
    quick = QListen.fit(Listen.fit(total, training, always=[0]), training)
    features = training[0].copy()
    features[7] = [0.1, 0.1, 0.1, 8]
    assert quick.explain(features).reasons(7) == [(3, 1.0)]


def test_the_papers_network_learns_the_top_25_and_no_more():
    quick, features = fitted(total, "paper"), lists(0)[0]
    assert [layer.shape for layer in quick.model.layers] == [(101, 100)] * 5
    assert quick.agreement(lists(0)) > 0.6
    explained = np.flatnonzero(quick.explain(features).up.any(axis=1))
    assert set(explained) == set(np.argsort(-total(features))[:25])


@pytest.mark.parametrize(
    ("score", "design"), [(total, "surrogate"), (interacting, "surrogate"), (total, "paper")]
)
def test_a_stored_model_gives_the_same_labels_for_lists_of_any_length(score, design):
    quick = fitted(score, design)
    restored = QListen.from_bytes(score, quick.to_bytes())
    for features in [*(lists(1)[0, :count] for count in (0, 1, 2, 100)), np.ones((5, 4))]:
        labels = restored.explain(features).up
        assert labels.shape == features.shape
        assert (labels == quick.explain(features).up).all()


def test_damaged_bytes_and_bad_input_are_refused():
    quick = fitted(total)
    stored = quick.to_bytes()
    for data in (b"", stored[:-50], stored[:80] + bytes(20) + stored[100:]):
        with pytest.raises(ValueError, match="not a stored"):
            QListen.from_bytes(total, data)
    with pytest.raises(ValueError, match="finite"):
        quick.explain([[0, 0, 0, np.nan]])
    with pytest.raises(ValueError, match="surrogate, paper"):
        QListen.fit(quick.listen, lists(0), design="other")
