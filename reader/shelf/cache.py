"""Each recent reader's state and ranking, kept in this process and updated by loading only what is new."""

import threading
from datetime import datetime, timedelta
from functools import lru_cache

import numpy as np
from django.utils import timezone

from reader.models import Adjustment, Event, Mute, Shelf, Subscription, User
from reader.models.functions import Epoch
from reader.shelf.corpus import Corpus
from reader.shelf.ranking import Ranking
from reader.shelf.state import CACHED_READERS, EVENT, KINDS, Followed, State

LIFE = timedelta(minutes=15)  # freshness fades, so even an unchanged shelf is ranked again after this


class Cache:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._corpus = Corpus()
        self._events, self._events_version, self._last_event = np.zeros(0, EVENT), 0, 0
        self._state: State | None = None
        self._ranking: Ranking | None = None

    def state(self, user: User, shelf: Shelf) -> State:
        """`shelf` was read before anything here, so a state may be newer than its version but never older."""
        scored_at = shelf.scored_at if shelf.ranked_version == shelf.version else None
        with self._lock:
            now, kept = scored_at or timezone.now(), self._state
            if (
                kept
                and kept.version == shelf.version
                and scored_at in (None, kept.now)
                and now - kept.now < LIFE
            ):
                return kept
            self._ranking = None  # to free its memory first
            self._update_events(user, shelf.events_version)
            feeds, revisions = _feeds(user)
            acted_on = self._events["article"][self._events["kind"] != KINDS[Event.Kind.SKIPPED]]
            self._corpus = self._corpus.updated(revisions, acted_on)
            adjustments = dict(
                Adjustment.objects.filter(user=user).order_by("key").values_list("key", "value")
            )
            mutes = list(Mute.objects.filter(user=user).exclude(until__lte=now).order_by("pk"))
            self._state = State(
                user, shelf.version, now, self._corpus, self._events, feeds, adjustments, mutes
            )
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
        known, last = (
            (self._events, self._last_event) if version == self._events_version else (self._events[:0], 0)
        )
        rows = list(
            Event.objects.filter(user=user, pk__gt=last).values_list(
                "article", "kind", Epoch("at"), "teaches", "pk"
            )
        )
        if rows:
            known = np.concatenate(
                [known, np.array([(row[0], KINDS[row[1]], *row[2:4]) for row in rows], EVENT)]
            )
            known = known[np.lexsort((known["kind"], known["article"], known["at"]))]
            last = max(row[4] for row in rows)
        self._events, self._events_version, self._last_event = known, version, last


def cache_of(user: User) -> Cache:
    return _cache(user.pk, user.date_joined)


@lru_cache(CACHED_READERS)
def _cache(user_id: int, joined: datetime) -> Cache:
    """`joined` tells apart two users who have had the same id."""
    return Cache()


def _feeds(user: User) -> tuple[dict[int, Followed], dict[int, int]]:
    columns = ("feed", "feed__revision", "title", "feed__title", "folder", "feed__language")
    feeds, revisions = {}, {}
    for feed, revision, name, title, *rest in Subscription.objects.filter(user=user).values_list(*columns):
        feeds[feed], revisions[feed] = Followed(name or title or "Untitled feed", *rest), revision
    return feeds, revisions
