"""Follows a feed to its new address, without ever showing its articles to readers of another feed."""

from contextlib import suppress

from django.db import IntegrityError, transaction
from django.db.models import Exists, OuterRef, Q

from reader.models import Adjustment, Feed, Mute, Subscription
from reader.models.outdating import outdate
from reader.subscriptions.following import make_due
from reader.subscriptions.ownership import can_give_way


def is_empty(feed: Feed) -> bool:
    return not feed.articles.filter(owner=None).exists()


def follow_move(feed: Feed, url: str, was_empty: bool) -> None:
    """`was_empty`: all of the feed's articles came from `url`. Where it cannot move, it keeps its address."""
    with suppress(IntegrityError), transaction.atomic():
        feed = Feed.objects.select_for_update().get(pk=feed.pk, url=feed.url)  # unless it was edited since
        readers = feed.subscriptions.values("user")
        twin = Feed.objects.select_for_update().filter(url=url, moved_from="", owner=None).first()
        if twin and was_empty and can_give_way(feed):
            _join(feed, twin)
        elif not Subscription.objects.filter(user__in=readers, feed__url=url).exists():
            moved_from = feed.moved_from or ("" if was_empty else feed.url)
            Feed.objects.filter(pk=feed.pk).update(url=url, moved_from=moved_from)


def _join(feed: Feed, twin: Feed) -> None:
    """Where a reader has both feeds, or has set something for both, the twin's stands."""
    outdate(Q(user__subscriptions__feed=feed))
    feed.subscriptions.exclude(user__in=twin.subscriptions.values("user")).update(feed=twin, grouped=0)
    for prefix in "source:", "pin:source:":
        old, new = f"{prefix}{feed.pk}", f"{prefix}{twin.pk}"
        adjustments, mutes = (
            Adjustment.objects.filter(user=OuterRef("user")),
            Mute.objects.filter(user=OuterRef("user")),
        )
        Adjustment.objects.filter(~Exists(adjustments.filter(key=new)), key=old).update(key=new)
        Mute.objects.filter(~Exists(mutes.filter(key=new, folder=OuterRef("folder"))), key=old).update(
            key=new
        )
        Adjustment.objects.filter(key=old).delete()
        Mute.objects.filter(key=old).delete()
    feed.delete()
    make_due(Feed.objects.filter(pk=twin.pk))
