"""Lets go of old articles and abandoned feeds, but not of what they taught or what a reader kept."""

from collections.abc import Iterator
from datetime import datetime, timedelta

from django.conf import settings
from django.db.models import Exists, F, OuterRef, QuerySet
from django.db.models.functions import Length

from reader.ingest import copies
from reader.models import Article, Body, Copy, Event, Feed, TextRequest
from reader.writing import portions, turn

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
        for portion in _in_portions(old.filter(feed=feed)):
            with turn():
                if Feed.objects.select_for_update(no_key=True).filter(pk=feed.pk).exists():
                    revision = feed.revise()  # which waits for any of its readers who is saving one just now
                    purged += _purge(list(old.filter(pk__in=portion).values_list("pk", flat=True)), revision)
    return purged


def drop_if_abandoned(pk: int) -> None:
    """Delete a feed that nobody follows, unless someone has acted on one of its articles."""
    feed = Feed.objects.filter(pk=pk)
    if not _is_abandoned(feed):
        return
    for portion in [*_in_portions(Article.objects.filter(feed=pk)), None]:
        with turn():
            if not (feed.select_for_update().exists() and _is_abandoned(feed)):
                return
            if portion:
                Article.objects.filter(pk__in=portion).delete()
                feed.update(digest=0, downloaded_at=None)  # whoever follows it now needs its whole file
            else:
                feed.delete()


def _is_abandoned(feed: QuerySet[Feed]) -> bool:
    acted = Event.ever.filter(article__feed=OuterRef("pk")).exclude(kind=Event.Kind.SKIPPED)
    return feed.filter(~Exists(acted), subscriptions=None).exists()


def _in_portions(articles: QuerySet[Article]) -> Iterator[list[int]]:
    sizes = list(articles.values_list("pk", Length("body__content")))
    return ([pk for pk, _ in portion] for portion in portions(sizes, lambda row: row[1] or 0))


def _purge(ids: list[int], revision: int) -> int:
    """The shared text always goes, so that what one reader keeps shows on nobody else's shelf."""
    copies.keep(dict.fromkeys(ids))
    kept = Exists(Copy.objects.filter(article=OuterRef("article"), user=OuterRef("user"), kept=True))
    TextRequest.objects.filter(~kept, article__in=ids).delete()
    Copy.objects.filter(article__in=ids, kept=False).delete()
    Body.objects.filter(pk__in=ids).delete()
    articles = Article.objects.filter(pk__in=ids)
    articles.filter(copies=None).update(summary="", image="")  # a new model needs a kept one's summary
    return articles.update(purged=True, revision=revision)
