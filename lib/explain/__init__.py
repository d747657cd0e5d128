"""Scores articles and explains rankings, with numpy alone. See docs/library.md."""

from explain.labels import Explanation, Labels
from explain.listen import Listen
from explain.qlisten.estimator import QListen
from explain.scorers import Linear, total
from explain.tau import tau_ap

__all__ = ["Explanation", "Labels", "Linear", "Listen", "QListen", "tau_ap", "total"]
