"""Q-LISTEN's agreement with LISTEN on unseen rankings, and its speed: python benchmarks/qlisten.py"""

import time
from dataclasses import replace
from functools import partial

import numpy as np

from explain import Listen, QListen
from rig import rankings
from rig.rankings import cpu_seconds

TRAINING, PAPER_TRAINING, UNSEEN = 30, 500, 100


def reasons(explainer: Listen | QListen, features: np.ndarray, items: np.ndarray, scores: np.ndarray) -> None:
    explainer.explain(features, items, scores=scores).top()


def speed_up(quick: QListen, features: np.ndarray, cards: int) -> float:
    ranking = quick.listen.rank(features)
    job = features, ranking.order[:cards], ranking.scores
    return cpu_seconds(partial(reasons, quick.listen, *job)) / cpu_seconds(partial(reasons, quick, *job))


def measure(kind: str, count: int) -> None:
    score, draw = getattr(rankings, kind)()
    rng = np.random.default_rng(7)
    training, unseen = ([draw(rng, count) for _ in range(size)] for size in (TRAINING, UNSEEN))
    listen = Listen.fit(score, training, always=[0] if kind == "shelf" else [])
    allowed = (lambda rows: rows > 0) if kind == "shelf" else None

    def report(name: str, quick: QListen, seconds: str) -> None:
        speeds = " | ".join(f"{speed_up(quick, unseen[0], cards):.1f}×" for cards in (500, 25))
        print(
            f"| {kind} | {count:,} | {name} | {quick.agreement(unseen, allowed):.1%} | {speeds} | {seconds} |"
        )

    def trained(design: str, examples: list[np.ndarray]) -> QListen:
        start = time.process_time()
        quick = QListen.fit(listen, examples, design=design)
        report(design, quick, f"{time.process_time() - start:.1f} s")
        return quick

    model = trained("surrogate", training).model
    if model.layers:
        report("curves alone", QListen(score, replace(model, layers=[])), "")
    if count == 500:
        trained("paper", [draw(rng, count) for _ in range(PAPER_TRAINING)])


if __name__ == "__main__":
    print("| Scorer | Items | Design | Agreement | Speed, 500 cards | Speed, 25 cards | Training |")
    print("|---|---|---|---|---|---|---|")
    for kind in ("shelf", "linear", "boosted"):
        for count in (20_000, 500):
            measure(kind, count)
