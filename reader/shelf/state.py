"""Everything that one version of a reader's shelf is ranked from, cached in this process."""

import threading
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np
from django.utils import timezone

from explain.learn import EVENT_WEIGHTS, History, Profile, learn
from explain.score import Likeness
from explain.terms import kind_of
from reader.models import Adjustment, Event, Mute, Shelf, Subscription, User
from reader.models.functions import Epoch
from reader.search import matching
from reader.shelf.corpus import Corpus
from reader.similarity.neighbours import likeness

CACHED_READERS = 64
LIFE = timedelta(minutes=15)  # freshness fades, so even an unchanged shelf is ranked again after this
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
        marked = np.zeros(len(self.corpus.ids), bool)
        marked[self.corpus.rows(self.events["article"][_of_kinds(self.events, *kinds)])] = True
        return marked

    def having(self, key: str) -> np.ndarray:
        """For each article, whether it has this feature or phrase."""
        having = np.zeros(len(self.corpus.ids), bool)
        if kind_of(key) == "phrase":
            having[self.corpus.rows(list(matching(key.removeprefix("phrase:"))))] = True
        elif feature := self.corpus.feature(key):
            having[np.flatnonzero(self.corpus.table == feature) // self.corpus.table.shape[1]] = True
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
        return events[np.isin(events["article"], self.corpus.ids)]

    @cached_property
    def history(self) -> History:
        weights = np.array([EVENT_WEIGHTS.get(kind, 0) for kind in KINDS])
        days = np.maximum(self.now.timestamp() - self.lessons["at"], 0) / 86400
        return History(self.corpus.rows(self.lessons["article"]), weights[self.lessons["kind"]], days)

    @cached_property
    def likeness(self) -> Likeness | None:
        return likeness(self.corpus, self.history)

    @cached_property
    def profile(self) -> Profile:
        corpus = self.corpus
        namespaces = corpus.vocabulary.namespaces()[: len(corpus.counts)]
        return learn(corpus.table, corpus.counts, namespaces, self.history, similar=self.likeness is not None)


@dataclass
class _Cache:
    lock: threading.Lock = field(default_factory=threading.Lock)
    corpus: Corpus = field(default_factory=Corpus)
    events_version: int = 0
    events: np.ndarray = field(default_factory=lambda: np.zeros(0, EVENT))
    state: State | None = None


@lru_cache(CACHED_READERS)
def _cache(user_id: int, joined: datetime) -> _Cache:
    """`joined` tells apart two users who have had the same id."""
    return _Cache()


def state_of(user: User, shelf: Shelf) -> State:
    """`shelf` was read before anything here, so a state may be newer than its version but never older."""
    scored_at = shelf.scored_at if shelf.ranked_version == shelf.version else None
    now = scored_at or timezone.now()
    cache = _cache(user.pk, user.date_joined)
    with cache.lock:
        state = cache.state
        if (
            state
            and state.version == shelf.version
            and scored_at in (None, state.now)
            and now - state.now < LIFE
        ):
            return state
        if cache.events_version != shelf.events_version:
            cache.events, cache.events_version = _events(user), shelf.events_version
        feeds, revisions = _feeds(user)
        acted_on = cache.events["article"][~_of_kinds(cache.events, Event.Kind.SKIPPED)]
        cache.corpus = cache.corpus.updated(revisions, acted_on)
        adjustments = dict(Adjustment.objects.filter(user=user).order_by("key").values_list("key", "value"))
        mutes = list(Mute.objects.filter(user=user).exclude(until__lte=now).order_by("pk"))
        cache.state = State(user, shelf.version, now, cache.corpus, cache.events, feeds, adjustments, mutes)
        return cache.state


def _feeds(user: User) -> tuple[dict[int, Followed], dict[int, int]]:
    columns = ("feed", "feed__revision", "title", "feed__title", "folder", "feed__language")
    feeds, revisions = {}, {}
    for feed, revision, name, title, *rest in Subscription.objects.filter(user=user).values_list(*columns):
        feeds[feed], revisions[feed] = Followed(name or title or "Untitled feed", *rest), revision
    return feeds, revisions


def _events(user: User) -> np.ndarray:
    rows = Event.objects.filter(user=user).values_list("article", "kind", Epoch("at"), "teaches")
    events = np.array([(article, KINDS[kind], at, teaches) for article, kind, at, teaches in rows], EVENT)
    return events[np.lexsort((events["kind"], events["article"], events["at"]))]


def _of_kinds(events: np.ndarray, *kinds: str) -> np.ndarray:
    return np.isin(events["kind"], [KINDS[kind] for kind in kinds])
