"""The shelf's own scorer, and a baseline, applied to the cases of a log."""

import re
from collections import defaultdict
from collections.abc import Sequence
from itertools import zip_longest
from typing import NamedTuple

import numpy as np

from explain.scoring.features import Vocabulary
from explain.scoring.learning import History, learn
from explain.scoring.similar import Neighbours, Placed
from explain.scoring.space import Space, sample_of
from explain.scoring.terms import (
    FRESHNESS,
    FRESHNESS_HALF_LIFE_HOURS,
    KEYWORD_SLOTS,
    Articles,
    Likeness,
    score,
)
from explain.scoring.variety import arrange
from reader.evaluation.logs import Case, LoggedArticle
from reader.similarity.model import Model
from reader.similarity.subjects import fitted
from reader.text.features import features

KEYWORD_SCALE = 0.5


class Scores(NamedTuple):
    taste: np.ndarray  # the terms that an article earns by itself
    with_variety: np.ndarray


class Replay:
    """Every reader is taken to follow all of the log's articles. The other two come from the model."""

    def __init__(
        self, logged: list[LoggedArticle], vectors: np.ndarray | None = None, subjects: Sequence[str] = ()
    ) -> None:
        self.vocabulary = Vocabulary()
        self.table = self.vocabulary.pack([_features(*each) for each in zip_longest(logged, subjects)])
        self.counts = np.bincount(self.table.ravel(), minlength=len(self.vocabulary.names))
        self.namespaces = self.vocabulary.namespaces()
        self.places = None if vectors is None else Space.fit(vectors[sample_of(len(vectors))]).place(vectors)

    def __call__(self, case: Case) -> Scores:
        rows = np.union1d(case.candidates, case.history.rows)
        likeness = self._likeness(rows, case)
        profile = learn(self.table, self.counts, self.namespaces, case.history, similar=likeness is not None)
        pauses = np.zeros(len(case.candidates))
        articles = Articles(self.vocabulary, self.table[case.candidates], case.hours, pauses, likeness, rows)
        terms = score(articles, profile)
        return Scores(terms.scores, arrange(articles, terms, np.arange(len(pauses)), profile).scores)

    def _likeness(self, rows: np.ndarray, case: Case) -> Likeness | None:
        """For the candidates, with neighbours as places in `rows`: a case needs no other articles."""
        if self.places is None:
            return None
        points, crowding = self.places
        history = History(rows.searchsorted(case.history.rows), case.history.weights, case.history.days)
        placed = Placed(rows, np.zeros_like(rows), points[rows], crowding[rows])
        likeness, candidates = (
            Neighbours.find(placed, history).likeness(history),
            rows.searchsorted(case.candidates),
        )
        return Likeness(*(array[candidates] for array in vars(likeness).values()))


def subjects_of(model: Model, logged: list[LoggedArticle], vectors: np.ndarray) -> list[str]:
    subjects = fitted(model)
    names = zip(subjects.name(vectors), logged, strict=True)
    return [name if subjects.reads(each.language, each.title, each.summary) else "" for name, each in names]


def _features(article: LoggedArticle, subject: str | None) -> list[str]:
    own = features(
        title=article.title,
        text=article.summary,
        link=f"//{article.outlet}",
        author=article.author,
        categories=[article.category],
        language=article.language,
        feed_title="",
    )
    return [
        f"{kind}:{name}" for kind, name in (("source", article.source), ("subject", subject)) if name
    ] + own


class Counting:
    """A feature weighs the sum of its events, and the first six known words count, stop words included."""

    def __init__(self, logged: list[LoggedArticle]) -> None:
        self.origins = [
            [(kind, name) for kind, name in (("outlet", article.outlet), ("source", article.source)) if name]
            for article in logged
        ]
        self.words = [
            list(dict.fromkeys(re.findall(r"\w\w+", f"{article.title} {article.summary}".lower())))
            for article in logged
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
