"""Everything that one version of a reader's shelf is ranked from."""

from dataclasses import dataclass
from datetime import datetime
from typing import NamedTuple

import numpy as np
from django.utils.functional import cached_property

from explain.learn import EVENT_WEIGHTS, History, Profile, learn
from explain.score import Likeness
from reader.models import Event, Mute, User
from reader.shelf.corpus import Corpus
from reader.shelf.likeness import likeness

CACHED_READERS = 64
KINDS = {kind: code for code, kind in enumerate(Event.Kind.values)}
EVENT = np.dtype([("article", "i8"), ("kind", "i1"), ("at", "i8"), ("teaches", "?")])


class Followed(NamedTuple):
    title: str
    folder: str
    language: str


@dataclass(frozen=True, eq=False)
class State:
    user: User
    version: int
    now: datetime
    corpus: Corpus
    events: np.ndarray  # of EVENT, oldest first
    feeds: dict[int, Followed]
    adjustments: dict[str, float]
    mutes: list[Mute]

    def marked(self, *kinds: str) -> np.ndarray:
        """For each article, whether it has an event of one of these kinds."""
        return np.isin(self.corpus.ids, self.events["article"][_of_kinds(self.events, *kinds)])

    def having(self, key: str) -> np.ndarray:
        """For each article, whether it has this feature or phrase."""
        having = np.zeros(len(self.corpus.ids), bool)
        having[self.corpus.rows_with(key)] = True
        return having

    def within(self, folder: str = "", feed: int | None = None) -> np.ndarray:
        """For each article, whether it is in this folder or feed, or in any feed if neither is given."""
        if not folder and not feed:
            return self.corpus.followed
        feeds = [feed] if feed else [pk for pk, followed in self.feeds.items() if followed.folder == folder]
        return self.corpus.followed & np.isin(self.corpus.articles["feed"], feeds)

    def hidden_by(self, mute: Mute) -> np.ndarray:
        return self.having(mute.key) & self.within(mute.folder)

    @cached_property
    def muted(self) -> np.ndarray:
        muted = np.zeros(len(self.corpus.ids), bool)
        for mute in self.mutes:
            muted |= self.hidden_by(mute)
        return muted

    @cached_property
    def unread(self) -> np.ndarray:
        return self.corpus.followed & ~self.marked(*Event.READ)

    @cached_property
    def lessons(self) -> np.ndarray:
        """The events that teach."""
        events = self.events[self.events["teaches"] & _of_kinds(self.events, *EVENT_WEIGHTS)]
        return events[self.corpus.holds(events["article"])]

    @cached_property
    def history(self) -> History:
        weights = np.array([EVENT_WEIGHTS.get(kind, 0) for kind in KINDS])
        # In whole days, so that weights hold still between one press and the next.
        days = np.maximum(self.now.timestamp() - self.lessons["at"], 0) // 86400
        return History(self.corpus.rows(self.lessons["article"]), weights[self.lessons["kind"]], days)

    @cached_property
    def likeness(self) -> Likeness | None:
        return likeness(self.corpus, self.history)

    @cached_property
    def profile(self) -> Profile:
        return self.learned_from(self.history)

    def learned_from(self, history: History) -> Profile:
        corpus = self.corpus
        namespaces = corpus.vocabulary.namespaces()[: len(corpus.counts)]
        return learn(corpus.table, corpus.counts, namespaces, history, similar=self.likeness is not None)

    def inherit(self, earlier: "State") -> None:
        """A press changes nothing that was learned, so the profile need not be learned again."""
        if (
            "profile" in vars(earlier)
            and earlier.corpus is self.corpus
            and earlier.events is self.events
            and np.array_equal(earlier.history.days, self.history.days)
            and (earlier.likeness is None) == (self.likeness is None)
        ):
            vars(self)["profile"] = earlier.profile


def _of_kinds(events: np.ndarray, *kinds: str) -> np.ndarray:
    return np.array([kind in kinds for kind in KINDS])[events["kind"]]
