"""Exact LISTEN's time and memory: python benchmarks/listen_speed.py

To compare with ShaRP as well, first `pip install xai-sharp`.
"""

import importlib.util
import tracemalloc

import numpy as np

from explain import Listen
from explain.scorers import Scorer
from rig import rankings
from rig.rankings import cpu_seconds
from rig.resorting import by_resorting

CARDS, POINTS = 500, 20


def on_a_shelf() -> None:
    score, draw = rankings.shelf()
    features = draw(np.random.default_rng(0), 20_000)
    training = cpu_seconds(lambda: Listen.fit(score, [features], always=[0]))
    listen = Listen.fit(score, [features], always=[0])
    explaining = cpu_seconds(lambda: listen.explain(features, range(CARDS)).top(features[:CARDS] > 0))
    print(f"20,000 candidates, {features.shape[1]} columns, {sum(map(len, listen.points))} points in all")
    print(f"  training: {training * 1e3:.0f} ms; reasons for {CARDS} cards: {explaining * 1e3:.1f} ms")


def per_card(count: int) -> None:
    score, draw = rankings.linear()
    features = draw(np.random.default_rng(0), count)
    points = [np.linspace(0, 1, POINTS)] * features.shape[1]

    def plain(rows: np.ndarray) -> np.ndarray:
        return rows @ score.weights

    def each(scorer: Scorer) -> float:
        return cpu_seconds(lambda: Listen(scorer, points).explain(features, range(CARDS)).top()) / CARDS

    linear, function = each(score), each(plain)
    print(f"Per card: {count:,} items, {len(points)} features, {POINTS} points or samples each")
    print(f"  closed form: {linear * 1e6:.1f} µs with Linear, {function * 1e6:.1f} µs with a plain function")
    rivals = {"re-sorting": cpu_seconds(lambda: by_resorting(Listen(plain, points), features, 0), runs=3)}
    if importlib.util.find_spec("sharp"):
        rivals["ShaRP, unary"] = sharp_seconds(plain, features)
    else:
        print("  ShaRP: not measured, as xai-sharp is not installed")
    for name, seconds in rivals.items():
        print(f"  {name}: {seconds * 1e3:,.1f} ms, {seconds / linear:,.0f}× and {seconds / function:,.0f}×")


def sharp_seconds(score: Scorer, features: np.ndarray) -> float:
    from sharp import ShaRP

    explainer = ShaRP(qoi="rank", target_function=score, measure="unary", sample_size=POINTS, random_state=0)
    explainer.fit(features)
    cards = iter(features)  # a new card each time, as ShaRP caches the ranks it has found
    return cpu_seconds(lambda: explainer.individual(next(cards)))


def memory() -> None:
    score, draw = rankings.shelf()
    features = draw(np.random.default_rng(0), 200_000)
    listen = Listen.fit(score, [features], always=[0])
    print(f"200,000 candidates, whose features take {features.nbytes / 1e6:.0f} MB")
    for cards in (CARDS, len(features)):
        tracemalloc.start()
        seconds = cpu_seconds(lambda cards=cards: listen.explain(features, range(cards)).top(), runs=1)
        _, peak = tracemalloc.get_traced_memory()
        tracemalloc.stop()
        print(f"  reasons for {cards:,} cards: {seconds:.2f} s, {peak / 1e6:.0f} MB more at the peak")


if __name__ == "__main__":
    on_a_shelf()
    per_card(500)
    per_card(20_000)
    memory()
