"""Algorithm 4 as the paper words it, re-sorting the list for every change: the closed form's yardstick."""

import numpy as np

from explain import Listen, tau_ap


def by_resorting(listen: Listen, features: np.ndarray, item: int) -> dict[str, list[float]]:
    """One item's row of each of the arrays in an `Explanation`."""
    scores = np.asarray(listen.score(features), dtype=float)
    before = np.argsort(-scores, kind="stable").tolist()
    result: dict[str, list[float]] = {"tau": [], "upward": [], "downward": [], "places_lost": []}
    for column, points in enumerate(listen.points):
        upward, downward, lost = [], [], []
        for point in points[points != features[item, column]]:
            row, changed = features[[item]], scores.copy()
            row[0, column] = point
            [changed[item]] = np.asarray(listen.score(row))
            after = np.argsort(-changed, kind="stable").tolist()
            if changed[item] < scores[item]:
                upward.append(tau_ap(before, after))
                lost.append(after.index(item) - before.index(item))
            else:
                downward.append(tau_ap(before, after))
        result["tau"].append(np.mean(upward + downward or [1.0]))
        result["upward"].append(1 - np.mean(upward or [1.0]))
        result["downward"].append(1 - np.mean(downward or [1.0]))
        result["places_lost"].append(np.mean(lost or [0.0]))
    return result
