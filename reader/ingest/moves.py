"""Follows a feed to its new address, without ever showing its articles to readers of another feed."""

from contextlib import suppress

from django.db import IntegrityError, transaction

from reader.ingest.subscriptions import make_due
from reader.models import Feed, Shelf, Subscription


def is_empty(feed: Feed) -> bool:
    return not feed.articles.exists()


def follow_move(feed: Feed, url: str, was_empty: bool) -> None:
    """`was_empty`: all of the feed's articles came from `url`. Where it cannot move, it keeps its address."""
    with suppress(IntegrityError), transaction.atomic():
        feed = Feed.objects.select_for_update().get(pk=feed.pk)
        readers = feed.subscriptions.values("user")
        twin = Feed.objects.select_for_update().filter(url=url, moved_from="", owner=None).first()
        if (
            twin
            and was_empty
            and not feed.private
            and not feed.articles.filter(events__isnull=False).exists()
        ):
            Shelf.objects.filter(user__in=readers).outdate()
            feed.subscriptions.exclude(user__in=twin.subscriptions.values("user")).update(feed=twin)
            feed.delete()
            make_due(Feed.objects.filter(pk=twin.pk))
        elif not Subscription.objects.filter(user__in=readers, feed__url=url).exists():
            moved_from = feed.moved_from or ("" if was_empty else feed.url)
            Feed.objects.filter(pk=feed.pk).update(url=url, moved_from=moved_from)
