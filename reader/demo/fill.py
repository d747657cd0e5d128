"""Fills a reader's shelf from the sample feeds, without the network."""

from datetime import timedelta

from django.db import transaction
from django.utils import timezone

from reader.demo.samples import FEEDS
from reader.ingest.store import ingest
from reader.ingest.stories import group_stories
from reader.ingest.subscriptions import subscribe
from reader.models import Feed, User
from reader.shelf.events import record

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
