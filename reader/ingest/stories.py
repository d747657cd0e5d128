"""Gives each new article its story."""

from collections.abc import Collection, Iterator
from datetime import UTC, datetime
from typing import Any

from django.db import transaction
from django.db.models import QuerySet

from reader.models import Article, Feed
from reader.models.functions import Epoch
from reader.text.headlines import WINDOW, Headline
from reader.text.stories import ALONE, regroup

RECENT = 7 * 24 * 3600  # seconds: a feed's archive is not compared with everything stored since
BATCH = 10_000  # values a query


def group_stories() -> None:
    """Matches outside any transaction, and starts again if another worker got there first."""
    while new := _headlines(Article.objects.filter(story=None)):
        headlines = new | _neighbours(new.values())
        if _save(headlines, regroup(list(headlines.values()))):
            return


def _headlines(articles: QuerySet[Article]) -> dict[int, Headline]:
    rows = articles.values_list("id", "feed", Epoch("published"), "link", "title", "feed__language", "story")
    return {row[0]: Headline(*row) for row in rows}


def _neighbours(new: Collection[Headline]) -> dict[int, Headline]:
    """The grouped articles that are near in time or have the same link, and the rest of their stories."""
    grouped, times = Article.objects.filter(story__isnull=False), [headline.published for headline in new]
    span = max(min(times), max(times) - RECENT) - WINDOW, max(times) + WINDOW
    found = _headlines(grouped.filter(published__range=[datetime.fromtimestamp(end, UTC) for end in span]))
    for links in _batches({headline.link for headline in new} - {""}):
        found |= _headlines(grouped.filter(link__in=links))
    for stories in _batches({headline.story for headline in found.values()} - {ALONE}):
        found |= _headlines(grouped.filter(story__in=stories))
    return found


@transaction.atomic
def _save(headlines: dict[int, Headline], stories: dict[int, int]) -> bool:
    # Two workers always have a new article in common, so locking the feeds makes them take turns.
    # All are locked before `revise` touches a shelf, or this could deadlock with a worker storing a feed.
    feeds = Feed.objects.filter(pk__in={headlines[pk].feed for pk in stories}).only("revision")
    locked = {feed.pk: feed for feed in feeds.order_by("pk").select_for_update(no_key=True)}
    new = {pk for pk in stories if headlines[pk].story is None}
    if not new.issubset(Article.objects.filter(story=None).values_list("pk", flat=True)):
        return False
    alone = {pk for pk in new if stories[pk] == ALONE}  # these rank as they did, so need no revision
    for batch in _batches(alone):
        Article.objects.filter(pk__in=batch).update(story=ALONE)
    moved = {pk: headlines[pk].feed for pk in stories.keys() - alone if headlines[pk].feed in locked}
    revisions = {feed: locked[feed].revise() for feed in sorted(set(moved.values()))}
    articles = [Article(pk=pk, story=stories[pk], revision=revisions[feed]) for pk, feed in moved.items()]
    Article.objects.bulk_update(articles, ["story", "revision"], batch_size=200)
    return True


def _batches(values: set[Any]) -> Iterator[list[Any]]:
    ordered = sorted(values)
    return (ordered[start : start + BATCH] for start in range(0, len(ordered), BATCH))
