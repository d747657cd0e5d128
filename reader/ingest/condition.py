"""Whether fetching works, for one reader's feeds or for all."""

from datetime import timedelta
from typing import NamedTuple

from django.db.models import Count, Q, QuerySet
from django.utils import timezone

from reader.ingest import leases, visit
from reader.models import Feed, User

LATE = timedelta(minutes=10)


class Condition(NamedTuple):
    """Numbers of feeds."""

    total: int
    failed: int
    offline: int  # those of the failed that were last tried while the network was down
    late: int
    misdated: int

    @property
    def failing(self) -> bool:
        return self.offline > 0 or 2 * self.failed > self.total


def of_installation() -> Condition:
    return _count(leases.wanted(Feed.objects.all()))


def of_reader(user: User) -> Condition:
    followed = Feed.objects.filter(subscriptions__user=user, subscriptions__paused=False)
    return _count(followed.exclude(next_fetch_at=None))


def _count(feeds: QuerySet[Feed]) -> Condition:
    now = timezone.now()
    counts = feeds.aggregate(
        total=Count("pk"),
        failed=Count("pk", filter=~Q(error="")),
        offline=Count("pk", filter=visit.TRIED_OFFLINE),
        late=Count("pk", filter=leases.free(now) & Q(next_fetch_at__lt=now - LATE)),
        misdated=Count("pk", filter=leases.misdated(now)),
    )
    return Condition(**counts)
