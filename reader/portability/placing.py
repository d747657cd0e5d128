"""Which stored feed an archive's feed is, and which of its articles are here already."""

from datetime import timedelta
from typing import Any, NamedTuple

from django.db.models import F, Q
from django.utils import timezone

from reader.models import Article, Feed, Subscription, User
from reader.models.outdating import outdate
from reader.models.writing import turn
from reader.parse.identity import Traits, pairs, traits
from reader.portability.records import FollowedFeed, FormerFeed
from reader.subscriptions.following import cut_off
from reader.subscriptions.ownership import feed_for_upload

HEAD_START = timedelta(minutes=1)  # a new feed is not fetched while its articles are still being written


class Destination(NamedTuple):
    feed: Feed  # at the revision that `here` is true of
    here: dict[int, int]  # the stored article's id, by the archive's
    subscribed: bool  # just now


def place(user: User, record: FormerFeed, arriving: dict[int, Traits]) -> Destination:
    with turn():
        feed, subscribed = feed_for_upload(user, record.url, _described(record)), False
        if isinstance(record, FollowedFeed):
            choices = {name: getattr(record, name) for name in ("folder", "paused", "full_text", "selector")}
            choices["title"] = record.title if record.renamed else ""
            choices["cut_off"] = cut_off(feed) if record.paused else None
            if subscribed := Subscription.objects.get_or_create(user=user, feed=feed, defaults=choices)[1]:
                outdate(Q(user=user))
    return Destination(feed, _already_here(user, feed, arriving), subscribed)


def _described(record: FormerFeed) -> dict[str, Any]:
    columns = {name: getattr(record, name) for name in ("moved_from", "site", "icon", "language")}
    first_fetch = timezone.now() + HEAD_START if record.on_the_web else None
    return columns | {"title": record.publisher_title, "next_fetch_at": first_fetch}


def _already_here(user: User, feed: Feed, arriving: dict[int, Traits]) -> dict[int, int]:
    """The stored article that each arriving one is, by the rules that a refresh uses."""
    articles = Article.objects.open_to(user).filter(feed=feed).order_by("-pk")
    rows = articles.values_list("pk", "guid", "link", "title", "published", "fingerprint")
    stored = {row[0]: traits(*row[1:]) for row in rows}
    numbers = list(arriving)
    # Either side may have come from another reader, without the publisher's GUIDs.
    paired = pairs(list(arriving.values()), stored, unchanged=set(), imported=set(stored))
    here = {numbers[place]: pk for place, pk in paired.items()}
    # Each reader dates an article that has no date by when it first saw it.
    undated = set(articles.filter(published=F("first_seen")).values_list("pk", flat=True)) - {*here.values()}
    if undated and (left := [number for number in numbers if number not in here]):
        dateless = [arriving[number]._replace(date=None) for number in left]
        paired = pairs(dateless, stored, unchanged=stored.keys() - undated, imported=set(stored))
        here |= {left[place]: pk for place, pk in paired.items()}
    return here
