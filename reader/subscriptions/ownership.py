"""Whose a feed is: which stored feed a reader gets at an address, and when it is nobody's any more.

A feed is shared, unless an upload brought it into being or its reader changed its address. A password is part
of its address. Articles that were uploaded into a shared feed have an owner of their own:
see `Article.owner`.
"""

from typing import Any

from django.db.models import Exists, OuterRef, Q, QuerySet

from reader.fetch.address import credentials
from reader.kinds import KEEPING_ARTICLE
from reader.models import Article, Event, Feed, User
from reader.models.writing import turn


def is_private(feed: Feed) -> bool:
    return bool(feed.owner_id or credentials(feed.url))


def feeds_at(user: User, urls: set[str]) -> dict[str, int]:
    """For each address: the feed that the reader follows, or else their own, or else the shared one."""
    feeds = (
        Feed.objects.filter(Q(url__in=urls) | Q(moved_from__in=urls), Q(owner=None) | Q(owner=user))
        .annotate(followed=Exists(user.subscriptions.filter(feed=OuterRef("pk"))))
        .values_list("followed", "owner", "pk", "url", "moved_from")
    )
    found = {}
    for followed, owner, pk, url, moved_from in sorted(feeds, key=lambda row: (row[0], bool(row[1]))):
        found[moved_from or url] = pk
        if followed or owner:
            found[url] = pk
    return found


def feed_for_upload(user: User, url: str, described: dict[str, Any]) -> Feed:
    """The feed that the reader has at this address. A new one is their own, as a file has `described` it."""
    addresses = list(filter(None, [url, described["moved_from"]]))
    feeds = Feed.objects.filter(Q(url__in=addresses) | Q(moved_from__in=addresses)).order_by("pk")
    return (
        feeds.filter(pk__in=user.subscriptions.values("feed")).first()
        or feeds.filter(owner=user).first()
        or feeds.filter(Exists(Article.objects.visible_to(user).filter(feed=OuterRef("pk")))).first()
        or Feed.objects.get_or_create(url=url, owner=user, defaults=described)[0]
    )


def can_give_way(feed: Feed) -> bool:
    """Whether its readers would lose nothing of their own by following a shared feed in its place."""
    acted_on, uploads = Event.ever.filter(article__feed=feed), feed.articles.exclude(owner=None)
    return not (is_private(feed) or acted_on.exists() or uploads.exists())


def drop_if_abandoned(pk: int) -> None:
    """Delete a feed that nobody follows, unless someone has acted on one of its articles."""
    feed = Feed.objects.filter(pk=pk)
    if not _is_abandoned(feed):
        return
    for portion in [*Article.objects.filter(feed=pk).in_portions(), None]:
        with turn():
            if not (feed.select_for_update().exists() and _is_abandoned(feed)):
                return
            if portion:
                Article.objects.filter(pk__in=portion).delete()
                feed.update(digest=0, downloaded_at=None)  # whoever follows it now needs its whole file
            else:
                feed.delete()


def _is_abandoned(feed: QuerySet[Feed]) -> bool:
    acted_on = Event.ever.filter(article__feed=OuterRef("pk"), kind__in=KEEPING_ARTICLE)
    return feed.filter(~Exists(acted_on), subscriptions=None).exists()
