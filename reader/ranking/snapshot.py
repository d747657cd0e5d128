"""Everything that one version of a reader's shelf is ranked from, and what is learned from it."""

from dataclasses import dataclass
from datetime import datetime, timedelta

import numpy as np
from django.utils.functional import cached_property

from explain.scoring.learning import History, Profile, learn
from explain.scoring.terms import Likeness
from reader.articles.query import CODES, Holdings, of_kinds
from reader.articles.visits import Visits, count_passes, showings_through, visits_at
from reader.kinds import WEIGHTS
from reader.models.visits import Visit
from reader.ranking.similar import SimilarArticles

LIFE = timedelta(minutes=15)  # freshness fades, so even an unchanged shelf is ranked again after this


class Reusable:
    """What one snapshot has worked out and the reader's next one can use."""

    def __init__(self) -> None:
        self.similar = SimilarArticles()
        self._last: tuple[object, Profile] | None = None
        self._showings: tuple[object, np.ndarray] | None = None

    def profile(self, snapshot: "Snapshot") -> Profile:
        """Most presses and marks teach nothing, so the profile need not be learned again."""
        lessons = snapshot.lessons.tobytes(), snapshot.history.days.tobytes()
        basis = snapshot.corpus, lessons, snapshot.likeness is None
        if not (last := self._last) or last[0] != basis:
            last = self._last = basis, snapshot.learned_from(snapshot.history)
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
        weights = np.array([WEIGHTS.get(kind, 0) for kind in CODES], float)
        # In whole days, so that weights hold still between one press and the next.
        days = np.maximum(self.now.timestamp() - self.lessons["at"], 0) // 86400
        return History(self.corpus.rows(self.lessons["article"]), weights[self.lessons["kind"]], days)

    @cached_property
    def likeness(self) -> Likeness | None:
        return self.reusable.similar.likeness(self.corpus, self.history)

    @cached_property
    def profile(self) -> Profile:
        return self.reusable.profile(self)

    def count_features(self, lessons: np.ndarray) -> np.ndarray:
        """For each feature, how many articles of these lessons have it. `lessons` is a mask."""
        table = self.corpus.table[np.unique(self.history.rows[lessons])]
        return np.bincount(table.ravel(), minlength=self.corpus.features)

    def learned_from(self, history: History) -> Profile:
        corpus = self.corpus
        return learn(
            corpus.table,
            corpus.background_counts,
            corpus.vocabulary.namespaces()[: corpus.features],
            history,
            similar=self.likeness is not None,
            offered=int(corpus.background.sum()),
        )
