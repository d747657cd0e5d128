"""Lets go of old articles and abandoned feeds, but not of what they taught."""

from datetime import datetime, timedelta

from django.conf import settings
from django.db import transaction
from django.db.models import Exists, OuterRef

from reader.models import Article, Body, Event, Feed

BATCH = 200  # articles a transaction


def purge(now: datetime) -> int:
    """Returns the number of articles purged."""
    for pk in Feed.objects.filter(subscriptions=None).values_list("pk", flat=True):
        drop_if_abandoned(pk)
    saved = Exists(Event.objects.filter(article=OuterRef("pk"), kind=Event.Kind.SAVED))
    cut_off = now - timedelta(days=settings.RETENTION_DAYS)
    old = Article.objects.filter(~saved, purged=False, first_seen__lt=cut_off)
    purged = 0
    for feed in Feed.objects.filter(pk__in=old.values("feed")).only("pk"):
        while True:
            with transaction.atomic():
                listed = Feed.objects.select_for_update(no_key=True).filter(pk=feed.pk).values_list("listed")
                keep = {pk for (pks,) in listed for pk in pks}
                pks = [pk for pk in old.filter(feed=feed).values_list("pk", flat=True) if pk not in keep][
                    :BATCH
                ]
                if not pks:
                    break
                revision = feed.revise()  # which waits for any of its readers who is saving one just now
                purged += old.filter(pk__in=pks).update(purged=True, summary="", image="", revision=revision)
                Body.objects.filter(pk__in=pks, article__purged=True).delete()
    return purged


@transaction.atomic
def drop_if_abandoned(pk: int) -> None:
    """Delete a feed that nobody follows, unless someone has acted on one of its articles."""
    feed = Feed.objects.select_for_update().filter(pk=pk).first()
    acted = Event.objects.filter(article__feed=pk).exclude(kind=Event.Kind.SKIPPED)
    if feed and not feed.subscriptions.exists() and not acted.exists():
        feed.delete()
