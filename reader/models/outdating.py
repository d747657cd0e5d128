"""The one place that outdates shelves. A version goes up in the transaction that makes the change.

On PostgreSQL, lock feeds, then shelves, then the rest, each in order of id, or two writers can deadlock.
"""

from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager, suppress
from enum import Enum
from typing import Any

from django.core.exceptions import EmptyResultSet
from django.db import connection, transaction
from django.db.models import OuterRef, Q, QuerySet

from reader.models.articles import Article
from reader.models.feeds import Feed
from reader.models.prepared import Prepared
from reader.models.users import Shelf


class Wait(Enum):
    """What a full shelf may wait for before it shows a change. The value is the column that records it."""

    NOTHING = "urgent_version"
    REFRESH = "fetched_version"  # for an article or its text
    MODEL = None  # or a refresh: for what is derived from articles, as stories and subjects are


@contextmanager
def changing(user: int) -> Iterator[int]:
    """A transaction in which a reader changes their events, settings or subscriptions.

    It yields their shelf's new version, to stamp on any event that it writes. One reader's changes take
    turns, so their versions commit in order.
    """
    with transaction.atomic():
        [version] = _raise_versions("%s", [user], Wait.NOTHING)
        yield version


@transaction.atomic(savepoint=False)
def revise(feed: int) -> int:
    """Before the feed's articles change for all its readers. Returns the revision to stamp on them."""
    [revision] = _next_revisions([feed])
    _raise_versions(*_followers.sql(feed), Wait.REFRESH)
    return revision


def revise_all(feeds: Collection[int]) -> None:
    """The same for what is derived from the articles of several feeds, which the caller has locked."""
    _next_revisions(feeds)
    outdate(Q(user__subscriptions__feed__in=feeds), Wait.MODEL)


def revise_for(
    user: int, feeds: Collection[int], articles: Collection[int] = (), wait: Wait = Wait.REFRESH
) -> None:
    """The same for a change that only one reader sees. It stamps the `articles`, which are in the `feeds`."""
    _next_revisions(feeds)
    _raise_versions("%s", [user], wait)
    revision = Feed.objects.filter(pk=OuterRef("feed")).values("revision")
    Article.objects.filter(pk__in=articles).update(revision=revision)


@transaction.atomic(savepoint=False)
def outdate(shelves: Q, wait: Wait = Wait.NOTHING) -> None:
    """For a change to several readers' shelves."""
    with suppress(EmptyResultSet):  # as for `__in=[]`
        _raise_versions(*_locked(shelves).query.sql_with_params(), wait)


def _locked(shelves: Q) -> QuerySet[Shelf, Any]:
    return (
        Shelf.objects.filter(shelves).order_by("pk").select_for_update(of=["self"], no_key=True).values("pk")
    )


_followers = Prepared(lambda feed: _locked(Q(user__subscriptions__feed=feed)))


def _raise_versions(shelves: str, parameters: Sequence[Any], wait: Wait) -> list[int]:
    """`shelves` is SQL for their keys."""
    columns = ", ".join(f"{name} = version + 1" for name in ("version", wait.value) if name)
    with connection.cursor() as cursor:
        cursor.execute(
            f"UPDATE reader_shelf SET {columns} WHERE user_id IN ({shelves}) RETURNING version", parameters
        )
        return [version for (version,) in cursor.fetchall()]


def _next_revisions(feeds: Collection[int]) -> list[int]:
    with connection.cursor() as cursor:
        places = ", ".join(["%s"] * len(feeds))
        cursor.execute(
            f"UPDATE reader_feed SET revision = revision + 1 WHERE id IN ({places}) RETURNING revision",
            [*feeds],
        )
        return [revision for (revision,) in cursor.fetchall()]
