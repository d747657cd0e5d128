"""The shelf's own features, learning and scorer, applied to the cases of a log."""

from typing import NamedTuple

import numpy as np

from explain.features import Vocabulary
from explain.learn import History, learn
from explain.nearest import Placed
from explain.score import Articles, Likeness, score
from explain.similar import Neighbours
from explain.space import Space, sample_of
from explain.variety import arrange
from reader.evaluation.logs import Case, Entry
from reader.text.features import features


class Scores(NamedTuple):
    taste: np.ndarray  # the terms that an article earns by itself
    with_variety: np.ndarray


class Replay:
    """Every reader is taken to follow all of the log's articles. `vectors` has the model's for each."""

    def __init__(self, entries: list[Entry], vectors: np.ndarray | None = None) -> None:
        self.vocabulary = Vocabulary()
        self.table = self.vocabulary.pack([_features(entry) for entry in entries])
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
        return Scores(terms.scores(), arrange(articles, terms, np.arange(len(pauses)), profile).scores)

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
        return Likeness(likeness.rows[candidates], likeness.values[candidates])


def _features(entry: Entry) -> list[str]:
    own = features(
        title=entry.title,
        text=entry.summary,
        link=f"//{entry.outlet}",
        author=entry.author,
        categories=[entry.category],
        language=entry.language,
        feed_title="",
    )
    return [f"source:{entry.source}", *own] if entry.source else own
