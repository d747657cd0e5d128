"""Keeps two refreshes from fetching the same feeds. Only politeness rests on this: see store.Overtaken."""

import secrets
from datetime import datetime, timedelta
from typing import Any

from django.db import connection, transaction
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone

from reader.models import Feed, Subscription

LEASE = timedelta(seconds=30)  # short and often renewed, so that work resumes soon after a crash
BATCH_SECONDS = 1.0


def wanted(feeds: QuerySet[Feed]) -> QuerySet[Feed]:
    followed = Exists(Subscription.objects.filter(feed=OuterRef("pk"), paused=False))
    return feeds.filter(followed, next_fetch_at__isnull=False)


def due() -> QuerySet[Feed]:
    now = timezone.now()
    return Feed.objects.filter(Q(leased_until=None) | Q(leased_until__lt=now), next_fetch_at__lte=now)


class Lease:
    """Takes the feeds, whoever held them. Whatever is not released is due again when the lease runs out."""

    def __init__(self, feeds: QuerySet[Feed]) -> None:
        self._token = secrets.randbits(63)
        self._held = Feed.objects.filter(lease=self._token, leased_until__isnull=False)
        self._released: list[tuple[int, dict[str, Any]]] = []
        self._extend(feeds)
        self.feeds = list(self._held.defer("listed").order_by("next_fetch_at", "pk"))

    def release(self, feed: Feed, columns: dict[str, Any]) -> None:
        """Give the feed back, with new values for its columns, at the next `save`."""
        self._released.append((feed.pk, columns | {"leased_until": None}))

    def keep(self) -> None:
        """Call this every second or so."""
        if timezone.now() - self._extended_at > timedelta(seconds=BATCH_SECONDS):
            self.save()
            self._extend(self._held.filter(leased_until__lt=timezone.now() + LEASE * 2 / 3))

    @transaction.atomic
    def save(self) -> None:
        # In SQL, as the ORM would take longer over each feed than its server takes to answer 304.
        with connection.cursor() as cursor:
            for pk, columns in sorted(self._released, key=lambda row: row[0]):
                assignments = ", ".join(f"{name} = %s" for name in columns)
                cursor.execute(
                    f"UPDATE {Feed._meta.db_table} SET {assignments} WHERE id = %s AND lease = %s",
                    [*map(_adapt, columns.values()), pk, self._token],
                )
        self._released.clear()

    @transaction.atomic
    def _extend(self, feeds: QuerySet[Feed]) -> None:
        self._extended_at = timezone.now()
        locked = feeds.order_by("pk").select_for_update(of=["self"], no_key=True).values("pk")
        Feed.objects.filter(pk__in=locked).update(lease=self._token, leased_until=self._extended_at + LEASE)


def _adapt(value: Any) -> Any:
    return connection.ops.adapt_datetimefield_value(value) if isinstance(value, datetime) else value
