"""Which items a stream holds. It is worked out on the arrays that the shelf already keeps in memory."""

from dataclasses import dataclass, field
from datetime import datetime
from functools import lru_cache

import numpy as np
from django.db.models import F

from reader.models import Article
from reader.shelf.corpus import Corpus
from reader.sync import names
from reader.sync.calls import Call


@dataclass
class Selection:
    """The items that are in every `included` stream and in no `excluded` one."""

    call: Call
    included: list[str]
    excluded: list[str] = field(default_factory=list)
    since: datetime | None = None  # these go by when an item arrived: publishers backdate
    before: datetime | None = None

    @property
    def has_picks(self) -> bool:
        return self.call.client.wants_picks and self._admits({names.PICKS, names.EVERYTHING, names.UNREAD})

    def items(self) -> tuple[np.ndarray, np.ndarray]:
        """The ids of all the reader's items, picks and then newest first, and whether each is selected."""
        corpus, picks = self.call.state.corpus, self._picks()
        wanted = np.logical_and.reduce([self._articles_in(name) for name in self.included])
        for name in self.excluded:
            wanted &= ~self._articles_in(name)
        if self.since:
            wanted &= _arrived_since(corpus, self.since)
        if self.before:
            wanted &= ~_arrived_since(corpus, self.before)
        return (
            np.concatenate([np.fromiter(picks, np.int64), corpus.ids[corpus.newest_first]]),
            np.concatenate([np.fromiter(picks.values(), bool), wanted[corpus.newest_first]]),
        )

    def ids(self) -> np.ndarray:
        ids, wanted = self.items()
        return ids[wanted]

    def _articles_in(self, name: str) -> np.ndarray:
        state = self.call.state
        if name == names.EVERYTHING:
            return state.corpus.followed
        if name == names.UNREAD:
            return state.unread
        if name in names.KINDS:
            marked = state.marked(*names.KINDS[name])
            return marked & state.corpus.followed if name == names.READ else marked
        if folder := names.folder(name):
            return state.within(folder=folder)
        if (
            name.startswith("feed/")
            and name != names.PICKS
            and (found := names.subscription(self.call.user, name))
        ):
            return state.within(feed=found.feed_id)
        return np.zeros(len(state.corpus.ids), bool)

    def _picks(self) -> dict[int, bool]:
        if not self.call.client.wants_picks:
            return {}
        state, picks = (
            self.call.state,
            self.call.user.picks.order_by(F("dropped").desc(nulls_first=True), "rank"),
        )
        rows = list(picks.values_list("article", "offered", "dropped"))
        known = state.corpus.rows([row[0] for row in rows])
        unread = dict(zip(state.corpus.ids[known].tolist(), state.unread[known].tolist(), strict=True))
        return {
            names.PICK + pk: self._admits(
                {names.PICKS, names.EVERYTHING, names.UNREAD if unread[pk] and not dropped else names.READ}
            )
            and (not self.since or offered >= self.since)
            and (not self.before or offered < self.before)
            for pk, offered, dropped in rows
            if pk in unread
        }

    def _admits(self, streams: set[str]) -> bool:
        return streams.issuperset(self.included) and streams.isdisjoint(self.excluded)


@lru_cache(2)  # each page of a listing asks again
def _arrived_since(corpus: Corpus, at: datetime) -> np.ndarray:
    found = Article.objects.filter(first_seen__gte=at, feed__in=np.unique(corpus.articles["feed"]).tolist())
    return np.isin(corpus.ids, np.fromiter(found.values_list("pk", flat=True), np.int64))
