"""Which stored feed an archive's feed is, and which of its articles are here already."""

from datetime import timedelta
from typing import NamedTuple

from django.db.models import Exists, OuterRef, Q
from django.utils import timezone

from reader.feeds.identity import Traits, pairs, traits
from reader.ingest.subscriptions import cut_off
from reader.models import Article, Feed, Shelf, Subscription, User
from reader.portability.records import FollowedFeed, FormerFeed
from reader.writing import turn

HEAD_START = timedelta(minutes=1)  # a new feed is not fetched while its articles are still being written


class Placed(NamedTuple):
    feed: Feed  # at the revision that `here` is true of
    here: dict[int, int]  # the stored article's id, by the archive's
    subscribed: bool  # just now


def place(user: User, record: FormerFeed, arriving: dict[int, Traits]) -> Placed:
    with turn():
        feed, subscribed = _feed_for(user, record), False
        if isinstance(record, FollowedFeed):
            choices = {name: getattr(record, name) for name in ("folder", "paused", "full_text")}
            choices["title"] = record.title if record.renamed else ""
            choices["cut_off"] = cut_off(feed) if record.paused else None
            if subscribed := Subscription.objects.get_or_create(user=user, feed=feed, defaults=choices)[1]:
                Shelf.objects.filter(user=user).outdate()
    return Placed(feed, _already_here(user, feed, arriving), subscribed)


def _feed_for(user: User, record: FormerFeed) -> Feed:
    """The feed that the reader has at this address. A new one is their own, as the file describes it."""
    addresses = list(filter(None, [record.url, record.moved_from]))
    feeds = Feed.objects.filter(Q(url__in=addresses) | Q(moved_from__in=addresses)).order_by("pk")
    described = {name: getattr(record, name) for name in ("moved_from", "site", "icon", "language")}
    described["title"] = record.publisher_title
    described["next_fetch_at"] = timezone.now() + HEAD_START if record.on_the_web else None
    return (
        feeds.filter(pk__in=user.subscriptions.values("feed")).first()
        or feeds.filter(owner=user).first()
        or feeds.filter(Exists(Article.objects.visible_to(user).filter(feed=OuterRef("pk")))).first()
        or Feed.objects.get_or_create(url=record.url, owner=user, defaults=described)[0]
    )


def _already_here(user: User, feed: Feed, arriving: dict[int, Traits]) -> dict[int, int]:
    """The stored article that each arriving one is, by the rules that a refresh uses."""
    articles = Article.objects.open_to(user).filter(feed=feed).order_by("-pk")
    rows = articles.values_list("pk", "guid", "link", "title", "published", "fingerprint")
    stored = {row[0]: traits(*row[1:]) for row in rows}
    numbers = list(arriving)
    # Either side may have come from another reader, without the publisher's GUIDs.
    paired = pairs(list(arriving.values()), stored, unchanged=set(), imported=set(stored))
    return {numbers[place]: pk for place, pk in paired.items()}
