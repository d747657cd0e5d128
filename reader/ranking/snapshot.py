"""Everything that one version of a reader's shelf is ranked from, and what is learned from it."""

from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from typing import Self

import numpy as np
from django.utils import timezone
from django.utils.functional import cached_property

from explain.scoring.learning import History, Profile, learn
from explain.scoring.terms import Likeness, Slots
from reader.articles.corpus import Corpus
from reader.articles.query import CODES, Holdings, of_kinds
from reader.articles.visits import Visits, count_passes, showings_through, visits_at
from reader.kinds import WEIGHTS
from reader.models.visits import Visit
from reader.ranking.similar import SimilarArticles

LIFE = timedelta(minutes=15)  # freshness fades, so even an unchanged shelf is ranked again after this


@dataclass(frozen=True, eq=False)
class Learned:
    """What follows from a corpus and its lessons alone."""

    corpus: Corpus
    history: History
    kinds: np.ndarray  # the code of each lesson
    similar: bool  # whether there are terms for similar articles

    @cached_property
    def profile(self) -> Profile:
        return self.profile_from(self.history)

    @cached_property
    def slots(self) -> Slots:
        return Slots.of(self.corpus.table, self.profile)

    @cached_property
    def liked(self) -> np.ndarray:
        """For each feature, how many of the articles that count in favour have it."""
        return self.count_features(self.history.weights > 0)

    @cached_property
    def by_kind(self) -> dict[str, np.ndarray]:
        """The same for each kind of event that has taught something."""
        lessons = {kind: self.kinds == CODES[kind] for kind in WEIGHTS}
        return {kind: self.count_features(own) for kind, own in lessons.items() if own.any()}

    def count_features(self, lessons: np.ndarray) -> np.ndarray:
        """For each feature, how many articles of these lessons have it. `lessons` is a mask."""
        return self.corpus.count_features(self.corpus.mask(self.history.rows[lessons]))

    def profile_from(self, history: History) -> Profile:
        corpus = self.corpus
        namespaces, offered = corpus.vocabulary.namespaces()[: corpus.features], int(corpus.background.sum())
        return learn(
            corpus.table, corpus.background_counts, namespaces, history, similar=self.similar, offered=offered
        )


class Reusable:
    """What one snapshot has worked out and the reader's next one can use."""

    def __init__(self) -> None:
        self.similar = SimilarArticles()
        self._history: tuple[object, History] | None = None
        self._learned: tuple[object, Learned] | None = None
        self._showings: tuple[object, np.ndarray] | None = None

    def history(self, snapshot: "Snapshot") -> History:
        """Most presses and marks teach nothing. It is then the same object, and nothing is learned again."""
        corpus, lessons = snapshot.corpus, snapshot.lessons
        # In whole days, so that weights hold still between one press and the next.
        days = np.maximum(snapshot.now.timestamp() - lessons["at"], 0) // 86400
        basis = corpus, lessons.tobytes(), days.tobytes()
        if not (last := self._history) or last[0] != basis:
            weights = np.array([WEIGHTS.get(kind, 0) for kind in CODES], float)[lessons["kind"]]
            last = self._history = basis, History(corpus.rows(lessons["article"]), weights, days)
        return last[1]

    def learned(self, snapshot: "Snapshot") -> Learned:
        basis = history, similar = snapshot.history, snapshot.likeness is not None
        if not (last := self._learned) or last[0] != basis:
            last = self._learned = basis, Learned(snapshot.corpus, history, snapshot.lessons["kind"], similar)
        return last[1]

    def showings(self, snapshot: "Snapshot", previous: Visit) -> np.ndarray:
        """They change only when a visit ends, a restore brings more, or a feed is given a new address."""
        basis = (
            previous.pk,
            snapshot.user.visits.filter(began__lte=previous.began).count(),
            set(snapshot.feeds),
        )
        if not (last := self._showings) or last[0] != basis:
            last = self._showings = basis, showings_through(previous)
        return last[1]


@dataclass(frozen=True, eq=False)
class Snapshot(Holdings):
    version: int
    now: datetime
    adjustments: dict[str, float]
    reusable: Reusable

    @property
    def expires_at(self) -> datetime:
        ends = [self.now + LIFE, self.visits.ends_at, *(mute.until for mute in self.mutes)]
        return min(filter(None, ends))

    def next_version(self) -> Self:
        """As it will be, if nothing changes but its adjustments."""
        return replace(self, version=self.version + 1, now=timezone.now(), adjustments=dict(self.adjustments))

    @cached_property
    def visits(self) -> Visits:
        return visits_at(self.user, self.now)

    @cached_property
    def passes(self) -> np.ndarray:
        if not (previous := self.visits.previous):
            return np.zeros(len(self.corpus.ids), int)
        return count_passes(self, self.reusable.showings(self, previous))

    @cached_property
    def lessons(self) -> np.ndarray:
        """The events that teach."""
        events = self.events.compress(self.events["teaches"] & of_kinds(self.events, *WEIGHTS))
        return events[self.corpus.holds(events["article"])]

    @cached_property
    def history(self) -> History:
        return self.reusable.history(self)

    @cached_property
    def likeness(self) -> Likeness | None:
        return self.reusable.similar.likeness(self.corpus, self.history)

    @cached_property
    def learned(self) -> Learned:
        return self.reusable.learned(self)

    @property
    def profile(self) -> Profile:
        return self.learned.profile
