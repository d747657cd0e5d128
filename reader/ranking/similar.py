"""One reader's similar-article terms, from stored vectors alone. No model is loaded here."""

import threading
from dataclasses import dataclass

import numpy as np

from explain.scoring.learning import History
from explain.scoring.similar import Neighbours, Placed
from explain.scoring.space import Space, sample_of
from explain.scoring.terms import Likeness
from reader.articles.corpus import Corpus
from reader.models.embeddings import Embedding, Encoder
from reader.similarity.vectors import current, stored


@dataclass(frozen=True)
class _Map:
    """A corpus, placed in its own space, as of one revision of the vectors."""

    corpus: Corpus
    encoder: Encoder
    made: np.ndarray  # for each article; 0 if it has no vector
    sample: np.ndarray  # ids of the articles that the space was fitted to
    space: Space
    placed: Placed


class SimilarArticles:
    """Keeps one reader's map and neighbours, and redoes only what a new corpus or history changes."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._map: _Map | None = None
        self._neighbours: Neighbours | None = None
        self._last: tuple[Placed, History, Likeness] | None = None

    def likeness(self, corpus: Corpus, history: History) -> Likeness | None:
        """None if the model is off, or has read none of these articles."""
        with self._lock:
            if not (drawn := self._map_of(corpus)):
                return None
            if not self._last or self._last[:2] != (drawn.placed, history):
                update = self._neighbours.updated if self._neighbours else Neighbours.find
                self._neighbours = update(drawn.placed, history)
                self._last = drawn.placed, history, self._neighbours.likeness(history)
            return self._last[2]

    def count_embedded(self, corpus: Corpus) -> int:
        """How many of the followed articles have a vector."""
        with self._lock:
            drawn = self._map_of(corpus)
        return int(np.count_nonzero(drawn.made[corpus.followed])) if drawn else 0

    def _map_of(self, corpus: Corpus) -> _Map | None:
        if not (encoder := current()) or not encoder.revision:
            return None
        self._map = self._map and _updated(self._map, corpus, encoder)
        if not self._map:
            self._neighbours = None
            self._map = _drawn(corpus, encoder)
        return self._map


def _drawn(corpus: Corpus, encoder: Encoder) -> _Map | None:
    made, vectors = _read(corpus.ids, encoder)
    if not (sample := _sample(corpus, made)).size:
        return None
    space = Space.fit(vectors[sample])
    return _Map(corpus, encoder, made, corpus.ids[sample], space, _placed(corpus, *space.place(vectors)))


def _updated(old: _Map, corpus: Corpus, encoder: Encoder) -> _Map | None:
    """What `_drawn` would give, or None if that needs a new space."""
    if encoder.since != old.encoder.since:
        return None
    if corpus is old.corpus and encoder.revision == old.encoder.revision:
        return old
    rewritten = list(Embedding.objects.filter(revision__gt=old.encoder.revision).values_list("pk", flat=True))
    before = np.searchsorted(old.corpus.ids, corpus.ids).clip(max=len(old.made) - 1)
    changed = (old.corpus.ids[before] != corpus.ids) | np.isin(corpus.ids, rewritten)
    changed |= old.corpus.articles["purged"][before] & ~corpus.articles["purged"]
    made = old.made[before]
    made[changed], vectors = _read(corpus.ids[changed], encoder)
    sample = _sample(corpus, made)
    if changed[sample].any() or not np.array_equal(corpus.ids[sample], old.sample):
        return None
    points, crowding = old.placed.points.take(before, axis=0), old.placed.crowding[before]
    points[changed], crowding[changed] = old.space.place(vectors)
    return _Map(corpus, encoder, made, old.sample, old.space, _placed(corpus, points, crowding))


def _read(ids: np.ndarray, encoder: Encoder) -> tuple[np.ndarray, np.ndarray]:
    made, vectors = np.zeros(len(ids), np.int64), np.zeros((len(ids), encoder.width), np.int8)
    rows = {pk: row for row, pk in enumerate(ids.tolist())}
    for pk, when, vector in stored(rows):
        if len(vector) == encoder.width:  # else the model has changed since `encoder` was read
            made[rows[pk]], vectors[rows[pk]] = when, np.frombuffer(vector, np.int8)
    return made, vectors


def _sample(corpus: Corpus, made: np.ndarray) -> np.ndarray:
    """Only history outlasts a purge or its feed, and it is no fair sample of what the reader is offered."""
    rows = np.flatnonzero((made > 0) & corpus.followed)
    return rows[np.argsort(made[rows], kind="stable")][sample_of(len(rows))]


def _placed(corpus: Corpus, points: np.ndarray, crowding: np.ndarray) -> Placed:
    crowding[corpus.articles["purged"]] = np.inf  # its vector may go at any time
    return Placed(corpus.ids, corpus.articles["story"], points, crowding)
