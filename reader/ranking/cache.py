"""All that this process keeps of a recent reader: their latest snapshot, and its ranking."""

import threading
from datetime import datetime
from functools import lru_cache

from django.utils import timezone

from reader.articles.packs import Packer
from reader.articles.query import Holdings, load
from reader.models import Adjustment, User
from reader.models.prepared import Prepared
from reader.models.users import shelf_of
from reader.ranking.rank import Ranking
from reader.ranking.snapshot import Reusable, Snapshot

READERS = 64

_adjustments = Prepared(lambda user: Adjustment.objects.filter(user=user).values_list("key", "value"))


def is_fresh(scored_at: datetime | None, expires_at: datetime | None) -> bool:
    """Not if it lies ahead, as the clock has then been set back."""
    return bool(scored_at and expires_at and scored_at <= timezone.now() < expires_at)


def _mute_ended(holdings: Holdings) -> bool:
    """Which raises no version."""
    return any(mute.until and mute.until <= timezone.now() for mute in holdings.mutes)


class Cache:
    def __init__(self) -> None:
        self._lock, self._ranking_lock = threading.Lock(), threading.Lock()  # so no press waits for a ranking
        self.packer = Packer()
        self._reusable = Reusable()
        self._snapshot: Snapshot | None = None
        self._ranking: Ranking | None = None
        self._ahead: tuple[int, Holdings] | None = None  # of a version that has no snapshot yet

    @property
    def version(self) -> int:
        """Of its snapshot."""
        return self._snapshot.version if self._snapshot else 0

    def snapshot(self, user: User, version: int, scored_at: datetime | None) -> Snapshot:
        """`version` was read before anything here, so a snapshot may be newer than that but never older."""
        with self._lock:
            kept = self._snapshot
            if (
                kept
                and kept.version == version
                and scored_at in (None, kept.now)
                and is_fresh(kept.now, kept.expires_at)
            ):
                return kept
            self._ranking = None  # to free its memory first
            now = scored_at or timezone.now()
            held = self._ahead[1] if self._ahead and self._ahead[0] == version else self._load(user, now)
            mutes = [mute for mute in held.mutes if not mute.until or mute.until > now]
            self._ahead = None
            adjustments = dict(_adjustments.rows(user.pk))
            self._snapshot = Snapshot(
                user, held.corpus, held.log, held.feeds, mutes, version, now, adjustments, self._reusable
            )
            return self._snapshot

    def holdings(self, user: User, version: int) -> Holdings:
        """For lists that must be up to date even while the shelf waits for a refresh to end."""
        with self._lock:
            if self._snapshot and self._snapshot.version == version and not _mute_ended(self._snapshot):
                return self._snapshot
            if not self._ahead or self._ahead[0] != version or _mute_ended(self._ahead[1]):
                self._ahead = version, self._load(user, timezone.now())
            return self._ahead[1]

    def including(self, snapshot: Snapshot, ids: list[int]) -> Snapshot:
        with self._lock:  # as it adds to the vocabulary
            return snapshot.including(ids)

    def ranking(self, snapshot: Snapshot) -> Ranking:
        with self._ranking_lock:  # a page and a task often want the same one at once
            if not (ranking := self._ranking) or ranking.snapshot is not snapshot:
                ranking = Ranking(snapshot)
            if snapshot is self._snapshot:
                self._ranking = ranking
            return ranking

    def adopt(self, tried: Ranking) -> None:
        """Keep a ranking whose adjustments have just been stored, as the version of its snapshot."""
        with self._lock:
            # Never go back to an earlier corpus: stored queries have been answered for the later one.
            last = self._ahead[1] if self._ahead else self._snapshot
            if last and last.corpus is tried.snapshot.corpus and self.version < tried.snapshot.version:
                tried.snapshot.adjustments.update(tried.adjustments)
                self._snapshot, self._ranking, self._ahead = tried.snapshot, tried, None

    def _load(self, user: User, now: datetime) -> Holdings:
        last = self._ahead[1] if self._ahead else self._snapshot
        return load(user, now, *((last.corpus, last.log) if last else self.packer.unpack(user)))


@lru_cache(READERS)
def cache_of(user_id: int) -> Cache:
    return Cache()


def holdings_of(user: User) -> Holdings:
    return cache_of(user.pk).holdings(user, shelf_of(user).version)
