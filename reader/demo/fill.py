"""Fills a reader's shelf from the sample feeds, without the network."""

from datetime import timedelta

from django.db import transaction
from django.db.models import F, Max
from django.utils import timezone

from reader.articles.events import record
from reader.demo.samples import FEEDS
from reader.ingest.store import ingest
from reader.ingest.stories import group_stories
from reader.models import Article, Feed, User
from reader.models.feeds import NOT_ON_THE_WEB
from reader.models.outdating import revise
from reader.subscriptions.following import subscribe

READ_AFTER = timedelta(hours=5)


@transaction.atomic
def fill(user: User) -> None:
    now = timezone.now()
    for source in FEEDS:
        feed, _ = Feed.objects.get_or_create(url=f"{source.site}feed.xml", owner=user)
        subscribe(user, feed.url, folder=source.folder)
        ingest(feed, source.rss(now), now=now)
        articles = dict(feed.articles.values_list("link", "pk"))
        for sample in source.samples(now):
            for kind in sample.events.split():
                record(user, articles[sample.link], kind, at=sample.published + READ_AFTER)
    group_stories()


@transaction.atomic
def prepare_demo() -> None:
    """Fill the demo on its first start. On later ones, move its dates forward so that it is news again."""
    if not User.objects.exists():
        fill(User.objects.create_superuser("demo"))
        return
    for feed in Feed.objects.filter(NOT_ON_THE_WEB).annotate(filled=Max("articles__first_seen")):
        if feed.filled and (elapsed := timezone.now() - feed.filled) > timedelta(hours=1):
            moved = {name: F(name) + elapsed for name in ("published", "first_seen")}
            Article.objects.filter(feed=feed).update(**moved, revision=revise(feed.pk))
