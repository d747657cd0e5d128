"""Each recent reader's state and ranking, kept in this process and updated by loading only what is new."""

import threading
from datetime import datetime, timedelta
from functools import lru_cache

import numpy as np
from django.db.models import Q
from django.utils import timezone

from reader.models import Adjustment, Event, Mute, User
from reader.models.functions import Epoch
from reader.shelf.corpus import Corpus, Extent
from reader.shelf.ranking import Ranking
from reader.shelf.state import CACHED_READERS, EVENT, KINDS, Followed, State

LIFE = timedelta(minutes=15)  # freshness fades, so even an unchanged shelf is ranked again after this


class Cache:
    def __init__(self, user: User) -> None:
        self._lock = threading.Lock()
        self._corpus = Corpus(user)
        self._events, self._events_version, self._last_event = np.zeros(0, EVENT), 0, 0
        self._acted_on = np.zeros(0, np.int64)  # even if that was taken back
        self._state: State | None = None
        self._ranking: Ranking | None = None

    def state(self, user: User, version: int, events_version: int, scored_at: datetime | None) -> State:
        """The versions were read before anything here, so a state may be newer than them but never older."""
        with self._lock:
            now, kept = scored_at or timezone.now(), self._state
            if (
                kept
                and kept.version == version
                and scored_at in (None, kept.now)
                and timedelta() <= now - kept.now < LIFE
            ):
                return kept
            self._ranking = None  # to free its memory first
            self._update_events(user, events_version)
            feeds, extents = _feeds(user)
            self._corpus = self._corpus.updated(extents, self._acted_on)
            adjustments = dict(
                Adjustment.objects.filter(user=user).order_by("key").values_list("key", "value")
            )
            mutes = list(Mute.objects.filter(user=user).exclude(until__lte=now).order_by("pk"))
            self._state = State(user, version, now, self._corpus, self._events, feeds, adjustments, mutes)
            if kept:
                self._state.inherit(kept)
            return self._state

    def ranking(self, state: State) -> Ranking:
        with self._lock:  # a page and a task often want the same one at once
            if state is not self._state:
                return Ranking(state)
            self._ranking = self._ranking or Ranking(state)
            return self._ranking

    def _update_events(self, user: User, version: int) -> None:
        if version != self._events_version:
            self._events, self._acted_on, self._last_event = self._events[:0], self._acted_on[:0], 0
        found = Event.ever.filter(user=user, pk__gt=self._last_event).annotate(in_force=Q(withdrawn=None))
        if rows := list(found.values_list("article", "kind", Epoch("at"), "teaches", "in_force", "pk")):
            new = np.array([(row[0], KINDS[row[1]], *row[2:4]) for row in rows], EVENT)
            events = np.concatenate([self._events, new[[row[4] for row in rows]]])
            self._events = events[np.lexsort((events["kind"], events["article"], events["at"]))]
            self._acted_on = np.union1d(
                self._acted_on, new["article"][new["kind"] != KINDS[Event.Kind.SKIPPED]]
            )
            self._last_event = max(row[5] for row in rows)
        self._events_version = version


def cache_of(user: User) -> Cache:
    return _cache(user.pk, user.date_joined)


@lru_cache(CACHED_READERS)
def _cache(user_id: int, joined: datetime) -> Cache:
    """`joined` tells apart two users who have had the same id."""
    return Cache(User(pk=user_id))


def _feeds(user: User) -> tuple[dict[int, Followed], dict[int, Extent]]:
    columns = ("feed", "feed__revision", "cut_off", "title", "feed__title", "folder", "feed__language")
    feeds, extents = {}, {}
    for feed, revision, cut_off, name, title, *rest in user.subscriptions.values_list(*columns):
        feeds[feed], extents[feed] = (
            Followed(name or title or "Untitled feed", *rest),
            Extent(revision, cut_off),
        )
    return feeds, extents
