"""Which feeds are due to be fetched or grouped, and the leases that keep two refreshes apart.

A lease only avoids fetching twice. What prevents doubled articles is `store.Overtaken`.
"""

import secrets
from datetime import datetime, timedelta
from typing import Any, Self

from django.db import transaction
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone

from reader.fetch.schedule import CLOCK_SLACK, LONGEST_RETRY_AFTER, LONGEST_WAIT
from reader.models import Article, Feed, Subscription, writing

LEASE = timedelta(seconds=30)  # short and often renewed, so that work resumes soon after a crash
BATCH = timedelta(seconds=1)

# Of a subscription: its feed has articles that are yet to be sorted into the reader's stories.
UNGROUPED = Exists(Article.objects.filter(feed=OuterRef("feed"), pk__gt=OuterRef("grouped")))


def wanted(feeds: QuerySet[Feed]) -> QuerySet[Feed]:
    followed = Exists(Subscription.objects.filter(feed=OuterRef("pk"), paused=False))
    return feeds.filter(followed, next_fetch_at__isnull=False)


def due() -> QuerySet[Feed]:
    now = timezone.now()
    return Feed.objects.filter(free(now), next_fetch_at__lte=now)


def free(now: datetime) -> Q:
    return Q(leased_until=None) | Q(leased_until__lt=now)


def misdated(now: datetime) -> Q:
    """Feeds with a time that can only have been written while the clock was ahead of `now`."""
    now += CLOCK_SLACK
    return Q(next_fetch_at__isnull=False) & (
        Q(fetched_at__gt=now)
        | Q(leased_until__gt=now + LEASE)
        | Q(next_fetch_at__gt=now, fetched_at=None)
        | Q(next_fetch_at__gt=now + LONGEST_WAIT, error="")
        | Q(next_fetch_at__gt=now + LONGEST_RETRY_AFTER)
    )


def correct_for_clock() -> None:
    """After the clock was set back, make the feeds due that would otherwise wait for it to catch up."""
    if not Feed.objects.filter(misdated(timezone.now())).exists():  # looking first takes no write lock
        return
    with transaction.atomic():
        now = timezone.now()
        feeds = Feed.objects.filter(misdated(now)).order_by("pk").select_for_update(no_key=True)
        for pk, error, last, planned in list(feeds.values_list("pk", "error", "fetched_at", "next_fetch_at")):
            columns = {"fetched_at": last and min(last, now), "next_fetch_at": now, "leased_until": None}
            if error and last and planned and planned - last <= LONGEST_RETRY_AFTER:
                # The wait after an error may be a Retry-After, so it keeps its length.
                columns["next_fetch_at"] = min(last, now) + (planned - last)
            writing.update(Feed, columns, id=pk)


class Lease:
    """Whatever is taken and not released is due again when the lease runs out."""

    def __init__(self) -> None:
        self._token = secrets.randbits(63)
        self._held = Feed.objects.filter(lease=self._token, leased_until__isnull=False)
        self._released: dict[int, dict[str, Any]] = {}
        self._saved_at = self._renewed_at = timezone.now()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.save()
        self._hold(self._held, None)  # whatever an interruption has left

    def take(self, feeds: QuerySet[Feed], ids: list[int]) -> list[Feed]:
        """Those of the `ids` that are still among the `feeds`, whoever held them."""
        self._hold(feeds.filter(pk__in=ids), timezone.now() + LEASE)
        return list(self._held.filter(pk__in=ids).order_by("next_fetch_at", "pk"))

    def release(self, feed: Feed, columns: dict[str, Any]) -> None:
        """Give the feed back, with new values for its columns. These are written in batches."""
        self._released[feed.pk] = columns | {"leased_until": None}

    def keep(self) -> None:
        """Call this every second or so."""
        now = timezone.now()
        if self._released and abs(now - self._saved_at) > BATCH:
            self.save()
        if abs(now - self._renewed_at) > LEASE / 3:
            self._renewed_at = now
            self._hold(self._held, now + LEASE)

    @transaction.atomic
    def save(self) -> None:
        self._saved_at = timezone.now()
        for pk, columns in sorted(self._released.items()):  # locked in one order, like the claims
            writing.update(Feed, columns, id=pk, lease=self._token)
        self._released.clear()

    @transaction.atomic
    def _hold(self, feeds: QuerySet[Feed], until: datetime | None) -> None:
        locked = feeds.order_by("pk").select_for_update(of=["self"], no_key=True).values("pk")
        Feed.objects.filter(pk__in=locked).update(lease=self._token, leased_until=until)
