"""Which stored feed an archive's feed is, and which of its articles are here already."""

from typing import NamedTuple

from django.db.models import Exists, OuterRef, Q
from django.utils import timezone

from reader.feeds.evidence import pairs
from reader.feeds.marks import Marks, marks
from reader.models import Article, Feed, Subscription, User
from reader.portability.archive import Archive
from reader.portability.ownership import make_own
from reader.portability.records import FollowedFeed, FormerFeed


class Placed(NamedTuple):
    feed: Feed  # revised, if it is to take any article
    here: dict[int, int]  # the stored article's id, by the archive's
    revived: set[int]  # saved in the archive, but purged here


def place(user: User, record: FormerFeed, archive: Archive, *, may_share: bool) -> Placed:
    feed, arriving = _feed_for(user, record, may_share=may_share), archive.marks[record.id]
    if isinstance(record, FollowedFeed):
        choices = {name: getattr(record, name) for name in ("folder", "paused", "full_text")}
        choices["title"] = record.title if record.renamed else ""
        Subscription.objects.get_or_create(user=user, feed=feed, defaults=choices)
    # What a feed said at its former address is for those who know that address.
    writable = feed.owner_id or (may_share and record.moved_from in ("", feed.moved_from, feed.url))
    here = _already_here(feed, arriving)
    purged = set(feed.articles.filter(purged=True).values_list("pk", flat=True))
    revived = {number for number, pk in here.items() if pk in purged and number in archive.saved}
    if revived or len(here) < len(arriving):
        if not writable:
            feed, writable = make_own(user, feed), True
            here = _already_here(feed, arriving)
        feed.revise()
    if writable:
        _describe(feed, record)
    return Placed(feed, here, revived & here.keys())


def _feed_for(user: User, record: FormerFeed, *, may_share: bool) -> Feed:
    """The feed that the reader has at this address, or else a new or shared one. It is locked."""
    addresses = list(filter(None, [record.url, record.moved_from]))
    feeds = Feed.objects.select_for_update(no_key=True).filter(
        Q(url__in=addresses) | Q(moved_from__in=addresses)
    )
    feeds = feeds.order_by("pk")
    return (
        feeds.filter(pk__in=user.subscriptions.values("feed")).first()
        or feeds.filter(owner=user).first()
        or feeds.filter(Exists(Article.objects.visible_to(user).filter(feed=OuterRef("pk")))).first()
        or Feed.objects.select_for_update(no_key=True).get_or_create(
            url=record.url,
            moved_from=record.moved_from,
            owner=None if may_share else user,
            defaults={"next_fetch_at": timezone.now() if record.on_the_web else None},
        )[0]
    )


def _describe(feed: Feed, record: FormerFeed) -> None:
    """Fill in what no fetch has told yet."""
    told = {
        "title": record.publisher_title,
        "site": record.site,
        "icon": record.icon,
        "language": record.language,
    }
    Feed.objects.filter(pk=feed.pk).update(
        **{name: getattr(feed, name) or value for name, value in told.items()}
    )


def _already_here(feed: Feed, arriving: dict[int, Marks]) -> dict[int, int]:
    """The stored article that each arriving one is, by the rules that a refresh uses."""
    rows = feed.articles.order_by("-pk").values_list(
        "pk", "guid", "link", "title", "published", "fingerprint"
    )
    stored = {row[0]: marks(*row[1:]) for row in rows}
    numbers = list(arriving)
    # Either side may have come from another reader, without the publisher's GUIDs.
    paired = pairs(list(arriving.values()), stored, unchanged=set(), imported=set(stored))
    return {numbers[place]: pk for place, pk in paired.items()}
