from typing import Any

from explain.learn import History
from explain.score import Likeness


def likeness(corpus: Any, history: History) -> Likeness | None:
    return None
