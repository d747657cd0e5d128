"""The LISTEN paper's worked example, τ table and Figure 1: python benchmarks/paper.py"""

from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np

from explain import Linear, Listen

FIGURE = Path(__file__).parent.parent / "docs/images/listen-accuracy.png"
SCORE = Linear([0.2, 0.3, 0.5])
EXAMPLE = np.array([[1, 1, 1], [0.5, 0.5, 1], [1, 0, 0.7]])
DOMAINS = [np.arange(start, 101) / 100 for start in (0, 0, 60)]
PUBLISHED = [(1.0, 0.83, 1.0), (0.64, 0.67, 0.99), (1.0, 0.83, 1.0)]
EVERY_VALUE = Listen(SCORE, DOMAINS)
USERS, DATA_POINTS, REPEATS = [5, 10, 20, 100], [5, 10, 20, 40, 60, 80, 100, 120, 150], 20


def worked_example() -> None:
    print("The worked example (section 1.1)")
    result = EVERY_VALUE.explain(EXAMPLE)
    for item, score in enumerate(SCORE(EXAMPLE)):
        pushes = [f"x{column} holds it up" for column in np.flatnonzero(result.up[item])]
        pushes += [f"x{column} holds it down" for column in np.flatnonzero(result.down[item])]
        largest = np.argmax(EXAMPLE[item] * SCORE.weights)
        print(
            f"  d{item} scores {score:.2f}; pointwise: x{largest}; listwise:", *pushes or ["nothing moves it"]
        )


def tau_table() -> None:
    print("\nMean τ_AP, changing each feature in steps of 0.01 (section 5.1)")
    for item, row in enumerate(EVERY_VALUE.explain(EXAMPLE).tau):
        print(f"  d{item}  here: {shown(row)}   paper: {shown(PUBLISHED[item])}")
    reach = np.concatenate([SCORE.changed(EXAMPLE[[1]], *feature) for feature in enumerate(DOMAINS)])
    above, _, below = SCORE(EXAMPLE)
    tie_loses = Listen(lambda rows: SCORE(rows).round(9), DOMAINS).explain(EXAMPLE[[0, 2, 1]]).tau[2]
    print(
        f"The paper's d1 row cannot come from its matrix. One change keeps d1 within {reach.min():.2f} to "
        f"{reach.max():.2f},\nso it passes neither d0 ({above:.2f}) nor d2 ({below:.2f}). "
        f"If it loses the tie with d2, its row is {shown(tie_loses)}."
    )


def shown(row: np.ndarray | tuple[float, ...]) -> str:
    return " ".join(f"{tau:.2f}" for tau in row)


def most_important(listen: Listen, features: np.ndarray) -> np.ndarray:
    """Each item's feature of lowest τ_AP, or -1 if none can move it."""
    tau = listen.explain(features).tau
    return np.where(tau.min(axis=1) < 1, tau.argmin(axis=1), -1)


def accuracy(users: int, data_points: int, rng: np.random.Generator) -> list[float]:
    """How often points of interest find the same feature as every value does: on the example, and unseen."""

    def draw(count: int) -> np.ndarray:
        return np.column_stack([rng.choice(domain, count) for domain in DOMAINS])

    listen = Listen.fit(SCORE, [draw(data_points) for _ in range(users)])
    return [
        np.mean(most_important(listen, features) == most_important(EVERY_VALUE, features))
        for features in (EXAMPLE, draw(25))
    ]


def figure_1() -> None:
    rng = np.random.default_rng(0)
    runs = [[[accuracy(users, size, rng) for _ in range(REPEATS)] for size in DATA_POINTS] for users in USERS]
    titles = ["The paper's three-item ranking", "Unseen random rankings of 25 items"]
    figure, panels = plt.subplots(1, 2, figsize=(9, 3.6), sharey=True, layout="constrained")
    print("\nAccuracy with points of interest (Figure 1)")
    for panel, title, means in zip(panels, titles, np.moveaxis(np.mean(runs, axis=2), -1, 0), strict=True):
        for users, line, marker in zip(USERS, means, "os^x", strict=True):
            panel.plot(DATA_POINTS, line, marker=marker, fillstyle="none", label=f"{users} users")
        panel.set(title=title, xlabel="Data points per user", ylim=(0.5, 1.02))
        panel.grid(alpha=0.3)
        print(f"  {title}: {means.mean():.1%} on average, from {means.min():.1%} to {means.max():.1%}")
    panels[0].set(ylabel=f"Accuracy, mean of {REPEATS} data sets")
    panels[0].legend(loc="lower right")
    FIGURE.parent.mkdir(exist_ok=True)
    figure.savefig(FIGURE, dpi=120)
    print(f"  Saved to {FIGURE}")


if __name__ == "__main__":
    worked_example()
    tau_table()
    figure_1()
