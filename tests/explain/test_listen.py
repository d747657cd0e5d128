import re
import tracemalloc
from pathlib import Path

import numpy as np
import pytest
from sklearn.ensemble import GradientBoostingRegressor

from explain import Linear, Listen, total
from rig.resorting import by_resorting

EXAMPLE = np.array([[1, 1, 1], [0.5, 0.5, 1], [1, 0, 0.7]])
PAPER = Listen(Linear([0.2, 0.3, 0.5]), [np.arange(start, 101) / 100 for start in (0, 0, 60)])


def boosted():
    rows = np.random.default_rng(0).random((200, 4))
    return GradientBoostingRegressor(n_estimators=8, random_state=0).fit(rows, rows.prod(axis=1)).predict


SCORERS = {
    "total": total,
    "linear": Linear([0.3, -0.7, 0, 0.1]),
    "curved": lambda rows: rows[:, 0] * rows[:, 1] - (rows[:, 2] - 0.5) ** 2,
    "boosted": boosted(),
    "constant": lambda rows: np.zeros(len(rows)),
}


@pytest.mark.parametrize("scorer", SCORERS)
@pytest.mark.parametrize("count", [0, 1, 2, 3, 20])
@pytest.mark.parametrize("tied", [True, False])
def test_the_closed_form_equals_re_sorting(scorer, count, tied):
    rng = np.random.default_rng(count)
    features = rng.choice([0, 0.1, 0.3, 1], (count, 4)) if tied else rng.random((count, 4))
    features[:, 3] = 0.3
    listen = Listen(SCORERS[scorer], [[0, 0.1, 0.3, 1], [0, 0.2, 0.3], [0.1, 1], [0.3]])
    result = listen.explain(features)
    assert result.tau.shape == result.up.shape == result.down.shape == (count, 4)
    for item in range(count):
        for name, expected in by_resorting(listen, features, item).items():
            assert getattr(result, name)[item] == pytest.approx(expected, abs=1e-12)


def test_the_papers_worked_example():
    result = PAPER.explain(EXAMPLE)
    assert result.tau.round(2).tolist() == [[1, 0.83, 1], [1, 1, 1], [1, 0.83, 1]]
    assert result.up.tolist() == [[0, 1, 0], [0, 0, 0], [0, 0, 0]]
    assert result.down.tolist() == [[0, 0, 0], [0, 0, 0], [0, 1, 0]]
    assert [result.reasons(item) for item in range(3)] == [[(1, 1.0)], [], []]


def test_rows_may_come_in_any_order():
    assert (PAPER.explain(EXAMPLE[[1, 2, 0]]).tau == PAPER.explain(EXAMPLE).tau[[1, 2, 0]]).all()


def test_chosen_items_are_compared_with_all_rows_however_the_work_is_batched():
    features = np.random.default_rng(0).random((1000, 3))
    whole, chosen = PAPER.explain(features), [999, 3, 400, 3]
    assert PAPER.explain(features, chosen).upward == pytest.approx(whole.upward[chosen])
    assert PAPER.explain(features, []).up.shape == (0, 3)


def test_known_scores_are_not_worked_out_again():
    sizes = []

    def score(rows):
        sizes.append(len(rows))
        return rows[:, 0]

    result = Listen(score, [[0]]).explain([[3], [2], [1]], [0], scores=[3, 2, 1])
    assert (sizes, result.places_lost.tolist()) == ([1], [[2]])


def test_the_top_items_tied_features_are_ordered_by_places_lost():
    features = np.vstack([[2, 5, 3, 4], np.outer(np.linspace(13.9, 0, 97), [1, 0, 0, 0])])
    points = [np.linspace(0, 1, count) for count in (3, 7, 11, 13)]
    reasons = Listen(total, points).explain(features).reasons(0)
    assert [column for column, _ in reasons] == [1, 3, 2]
    assert [importance for _, importance in reasons] == pytest.approx([1 / 3] * 3)


def test_the_mask_applies_before_the_top_three_are_chosen():
    features = np.random.default_rng(0).random((50, 6))
    result = Listen(total, [[0]] * 6).explain(features)
    item = np.argsort(-total(features))[5]
    by_strength = np.argsort(-result.upward[item]).tolist()
    allowed = np.ones(features.shape, bool)
    allowed[item, by_strength[0]] = False
    columns, importances = result.top(allowed)
    assert columns[item].tolist() == by_strength[1:4]
    assert importances[item].sum() == pytest.approx(1)
    assert result.reasons(item, allowed) == list(zip(columns[item], importances[item], strict=True))
    assert np.flatnonzero(result.up[item]).tolist() == sorted(by_strength[:3])


def test_missing_reasons_are_padded():
    columns, importances = PAPER.explain(EXAMPLE).top()
    assert (columns[0].tolist(), importances[0].tolist()) == ([1, -1, -1], [1, 0, 0])


def test_memory_does_not_grow_with_the_number_of_points():
    features = np.random.default_rng(0).random((10_000, 2))
    listen = Listen(lambda rows: rows[:, 0], [np.linspace(0, 1, 200)] * 2)
    tracemalloc.start()
    listen.explain(features)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 10_000 * 200 * 8 / 2


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda: PAPER.explain([[1, np.nan, 1]]), "Features must be finite"),
        (lambda: PAPER.explain([[1, 1]]), r"shape \(items, 3\)"),
        (lambda: PAPER.explain([1, 1, 1]), r"shape \(items, 3\)"),
        (lambda: PAPER.explain([[1, 1, 1], [1]]), "array of numbers"),
        (lambda: PAPER.explain(EXAMPLE, [3]), "Items must"),
        (lambda: PAPER.explain(EXAMPLE, [-1]), "Items must"),
        (lambda: PAPER.explain(EXAMPLE, [True, False, True]), "Items must"),
        (lambda: PAPER.explain(EXAMPLE, scores=[1, 2]), "one for each row"),
        (lambda: PAPER.explain(EXAMPLE).top([True] * 3), "allowed cells"),
        (lambda: Listen(lambda rows: rows, PAPER.points).explain(EXAMPLE), "one for each row"),
        (
            lambda: Listen(lambda rows: np.where(rows[:, 0], 1, np.inf), [[0]]).explain([[1]]),
            "Scores must be",
        ),
        (lambda: Listen(Linear([1, 2]), PAPER.points).explain(EXAMPLE), "one weight for each"),
        (lambda: Listen(total, [0, 1]), "Points must"),
        (lambda: Listen(total, [[0], []]), "Points must"),
        (lambda: Listen.fit(total, [[]]), "At least one ranking"),
        (lambda: Listen.fit(total, [EXAMPLE, EXAMPLE[:, :2]]), r"shape \(items, 3\)"),
        (lambda: Listen.fit(total, [EXAMPLE], discrete=[3]), "Discrete and predefined"),
    ],
)
def test_bad_input_is_named(mistake, message):
    with pytest.raises(ValueError, match=message):
        mistake()


def test_the_example_in_the_docs_finds_what_its_ranker_was_taught():
    page = (Path(__file__).parents[2] / "docs/library.md").read_text(encoding="utf-8")
    example = {}
    exec(re.search(r"```python\n(.*?)```", page, re.DOTALL)[1], example)
    top_reasons = [example["names"][column] for column in example["result"].top()[0][:, 0]]
    assert max(top_reasons, key=top_reasons.count) == "topic followed"
    assert "images" not in top_reasons
