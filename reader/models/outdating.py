"""The one place that outdates shelves. A version goes up in the transaction that makes the change.

On PostgreSQL, lock feeds, then shelves, then the rest, each in order of id, or two writers can deadlock.
"""

from collections.abc import Collection, Iterator
from contextlib import contextmanager

from django.db import connection, transaction
from django.db.models import F, OuterRef, Q

from reader.models.articles import Article
from reader.models.feeds import Feed
from reader.models.users import Shelf


@contextmanager
def changing(user: int) -> Iterator[int]:
    """A transaction in which a reader changes their events, settings or subscriptions.

    It yields their shelf's new version, to stamp on any event that it writes. One reader's changes take
    turns, so their versions commit in order.
    """
    with transaction.atomic(), connection.cursor() as cursor:
        cursor.execute(
            "UPDATE reader_shelf SET version = version + 1, urgent_version = version + 1"
            " WHERE user_id = %s RETURNING version",
            [user],
        )
        [(version,)] = cursor.fetchall()
        yield version


def revise(feed: int) -> int:
    """Before the feed's articles change for all its readers. Returns the revision to stamp on them."""
    [revision] = _next_revisions([feed])
    outdate(Q(user__subscriptions__feed=feed), urgent=False, fetched=True)
    return revision


def revise_all(feeds: Collection[int]) -> None:
    """The same for several feeds, which the caller has locked."""
    _next_revisions(feeds)
    outdate(Q(user__subscriptions__feed__in=feeds), urgent=False)


def revise_for(user: int, feeds: Collection[int], articles: Collection[int] = ()) -> None:
    """The same for a change that only one reader sees. It stamps the `articles`, which are in the `feeds`."""
    _next_revisions(feeds)
    outdate(Q(user=user), urgent=False)
    revision = Feed.objects.filter(pk=OuterRef("feed")).values("revision")
    Article.objects.filter(pk__in=articles).update(revision=revision)


@transaction.atomic(savepoint=False)
def outdate(shelves: Q, *, urgent: bool = True, fetched: bool = False) -> None:
    """For a change to several readers' shelves.

    Unless `urgent`, it may wait for a refresh to end. Unless `fetched` either, also for a run of the model.
    """
    locked = Shelf.objects.filter(shelves).order_by("pk").select_for_update(of=["self"], no_key=True)
    counters = ["version"] + ["urgent_version"] * urgent + ["fetched_version"] * fetched
    Shelf.objects.filter(pk__in=locked.values("pk")).update(**dict.fromkeys(counters, F("version") + 1))


def _next_revisions(feeds: Collection[int]) -> list[int]:
    with connection.cursor() as cursor:
        places = ", ".join(["%s"] * len(feeds))
        cursor.execute(
            f"UPDATE reader_feed SET revision = revision + 1 WHERE id IN ({places}) RETURNING revision",
            [*feeds],
        )
        return [revision for (revision,) in cursor.fetchall()]
