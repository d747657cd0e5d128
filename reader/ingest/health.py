"""Whether fetching works and keeps up, and whether feeds are offline."""

from datetime import timedelta
from typing import NamedTuple

from django.db import connection
from django.db.models import Q, QuerySet
from django.utils import timezone

from reader.articles.query import Scope
from reader.models import Subscription, User

LATE = timedelta(minutes=10)
UNFETCHED = Q(feed__fetched_at=None, feed__next_fetch_at__isnull=False)  # as `condition` counts them


class Condition(NamedTuple):
    """Numbers of feeds."""

    total: int
    failed: int
    offline: int  # those of the failed that were tried while the network was down: see `visit.no_answer`
    late: int
    unfetched: int

    @property
    def failing(self) -> bool:
        return self.offline > 0 or 2 * self.failed > self.total


def condition(user: User | None = None) -> Condition:
    """Of one reader's feeds, or of everyone's. Through the ORM, this would double the front page's time."""
    now, own = timezone.now(), "AND user_id = %s" if user else ""
    times = [connection.ops.adapt_datetimefield_value(at) for at in (now - LATE, now)]
    with connection.cursor() as cursor:
        cursor.execute(
            f"""SELECT count(*), count(*) FILTER (WHERE error <> ''),
                count(*) FILTER (WHERE error <> '' AND failures = 0 AND fetched_at IS NOT NULL),
                count(*) FILTER (WHERE next_fetch_at < %s AND (leased_until IS NULL OR leased_until < %s)),
                count(*) FILTER (WHERE fetched_at IS NULL)
            FROM reader_feed WHERE next_fetch_at IS NOT NULL AND id IN (
                SELECT feed_id FROM reader_subscription WHERE NOT paused {own})""",
            [*times, user.pk] if user else times,
        )
        return Condition(*cursor.fetchone())


def failing_in(user: User, scope: Scope) -> list[Subscription]:
    """For the list of one feed or folder, which would otherwise seem merely quiet."""
    if scope.has_every_feed:
        return []
    return list(_unpaused_in(user, scope).exclude(feed__error="").select_related("feed"))


def any_unfetched_in(user: User, scope: Scope) -> bool:
    return _unpaused_in(user, scope).filter(UNFETCHED).exists()


def _unpaused_in(user: User, scope: Scope) -> QuerySet[Subscription]:
    """The scope is a feed or a folder."""
    own = Q(feed=scope.feed) if scope.feed else Q(folder=scope.folder)
    return user.subscriptions.filter(own, paused=False)
