"""The baseline: the count-based scorer of the lesson "Explainable by Construction"."""

import re
from collections import defaultdict

import numpy as np

from explain.score import FRESHNESS, FRESHNESS_HALF_LIFE_HOURS, KEYWORD_SLOTS
from reader.evaluation.logs import Case, Entry

KEYWORD_SCALE = 0.5


class Counting:
    """A feature weighs the sum of its events, and the first six known words count, stop words included."""

    def __init__(self, entries: list[Entry]) -> None:
        self.origins = [
            [(kind, name) for kind, name in (("outlet", entry.outlet), ("source", entry.source)) if name]
            for entry in entries
        ]
        self.words = [
            list(dict.fromkeys(re.findall(r"\w\w+", f"{entry.title} {entry.summary}".lower())))
            for entry in entries
        ]

    def __call__(self, case: Case) -> np.ndarray:
        profile: dict[object, float] = defaultdict(float)
        for row, weight in zip(case.history.rows.tolist(), case.history.weights.tolist(), strict=True):
            for feature in (*self.origins[row], *self.words[row]):
                profile[feature] += weight
        scores = FRESHNESS * 0.5 ** (case.hours.clip(0) / FRESHNESS_HALF_LIFE_HOURS)
        for index, row in enumerate(case.candidates.tolist()):
            known = [profile[word] for word in self.words[row] if profile.get(word)][:KEYWORD_SLOTS]
            scores[index] += sum(profile[origin] for origin in self.origins[row]) + KEYWORD_SCALE * sum(known)
        return scores
