"""Lets go of old articles and abandoned feeds, but not of what they taught or what a reader kept."""

from datetime import datetime, timedelta

from django.conf import settings
from django.db.models import Exists, F, OuterRef

from reader.articles import copies, visits
from reader.models import Article, Body, Copy, Feed, TextRequest
from reader.models.outdating import revise
from reader.models.writing import turn
from reader.subscriptions.ownership import drop_if_abandoned

GRACE = timedelta(days=7)  # for a feed to list an article again


def purge(now: datetime) -> int:
    """Returns the number of articles purged."""
    for pk in Feed.objects.filter(subscriptions=None).values_list("pk", flat=True):
        drop_if_abandoned(pk)
    retention = timedelta(days=settings.RETENTION_DAYS)
    old = Article.objects.filter(
        purged=False, first_seen__lt=now - retention, unlisted_at__lt=now - min(GRACE, retention)
    ).exclude(feed__downloaded_at__lte=F("unlisted_at"))  # one answer may be empty or cut short
    purged = 0
    for feed in Feed.objects.filter(pk__in=old.values("feed")).only("pk"):
        for portion in old.filter(feed=feed).in_portions():
            with turn():
                if Feed.objects.select_for_update(no_key=True).filter(pk=feed.pk).exists():
                    revision = revise(feed.pk)  # which waits for any reader who is saving just now
                    purged += _purge(list(old.filter(pk__in=portion).values_list("pk", flat=True)), revision)
    visits.prune()
    return purged


def _purge(ids: list[int], revision: int) -> int:
    """The shared text always goes, so that what one reader keeps shows on nobody else's shelf."""
    copies.copy_before_change(dict.fromkeys(ids))
    Copy.objects.filter(article__in=ids, versions=[]).delete()
    kept = Exists(Copy.objects.filter(article=OuterRef("article"), user=OuterRef("user")))
    TextRequest.objects.filter(~kept, article__in=ids).delete()
    Body.objects.filter(pk__in=ids).delete()
    articles = Article.objects.filter(pk__in=ids)
    # An article that someone has a copy of keeps its summary, as a new similarity model must read it again.
    articles.filter(copies=None).update(summary="", image="")
    return articles.update(purged=True, revision=revision)
