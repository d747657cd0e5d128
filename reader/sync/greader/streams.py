"""Which items a stream holds. It is worked out on the arrays that the shelf already keeps in memory."""

from dataclasses import dataclass, field
from datetime import datetime

import numpy as np
from django.db.models import F

from reader.articles.query import Scope
from reader.sync.greader import names
from reader.sync.greader.calls import Call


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
        corpus, picks = self.call.holdings.corpus, self._picks()
        wanted = np.logical_and.reduce([self._articles_in(name) for name in self.included])
        for name in self.excluded:
            wanted &= ~self._articles_in(name)
        if self.since:
            # What was held back during a pause arrived for this reader when it ended.
            resumed = self.call.user.subscriptions.filter(resumed_at__gte=self.since)
            held_back = np.isin(corpus.articles["feed"], list(resumed.values_list("feed", flat=True)))
            wanted &= corpus.arrived_since(self.since) | held_back
        if self.before:
            wanted &= ~corpus.arrived_since(self.before)
        return (
            np.concatenate([np.fromiter(picks, np.int64), corpus.ids[corpus.newest_first]]),
            np.concatenate([np.fromiter(picks.values(), bool), wanted[corpus.newest_first]]),
        )

    def ids(self) -> np.ndarray:
        ids, wanted = self.items()
        return ids[wanted]

    def _articles_in(self, name: str) -> np.ndarray:
        holdings = self.call.holdings
        if name == names.EVERYTHING:
            return holdings.corpus.followed
        if name == names.UNREAD:
            return holdings.unread
        if name in names.KINDS:
            marked = holdings.marked(*names.KINDS[name])
            return marked & holdings.corpus.followed if name == names.READ else marked
        if folder := names.folder(name):
            return holdings.within(Scope(folder))
        if (
            name.startswith("feed/")
            and name != names.PICKS
            and (found := names.subscription(self.call.user, name))
        ):
            return holdings.within(Scope(feed=found.feed_id))
        return np.zeros(len(holdings.corpus.ids), bool)

    def _picks(self) -> dict[int, bool]:
        if not self.call.client.wants_picks:
            return {}
        holdings, picks = (
            self.call.holdings,
            self.call.user.picks.order_by(F("dropped").desc(nulls_first=True), "rank"),
        )
        rows = list(picks.values_list("article", "offered", "dropped"))
        known = holdings.corpus.rows([row[0] for row in rows])
        unread = dict(zip(holdings.corpus.ids[known].tolist(), holdings.unread[known].tolist(), strict=True))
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
