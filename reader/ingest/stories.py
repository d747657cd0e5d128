"""Sorts each reader's new articles into stories, comparing them with that reader's articles alone."""

from collections.abc import Collection, Iterator
from datetime import UTC, datetime
from typing import Any

from django.db.models import Exists, F, OuterRef, QuerySet

from reader.models import Article, Feed, Shelf, StoryMember, Subscription, User, writing
from reader.models.articles import Epoch, story_for
from reader.models.outdating import revise_for
from reader.models.writing import portions, turn
from reader.text.headlines import ALONE, WINDOW, Headline

RECENT = 7 * 24 * 3600  # seconds: a feed's archive is not compared with everything stored since
BATCH = 10_000  # values a query

_UNGROUPED = Exists(Article.objects.filter(feed=OuterRef("feed"), pk__gt=OuterRef("grouped")))


def group_stories() -> None:
    for user in User.objects.filter(pk__in=Subscription.objects.filter(_UNGROUPED).values("user")):
        group_for(user)


def group_for(user: User, also: Collection[int] = ()) -> None:
    """`also` are new articles of feeds that the reader may not follow.

    This matches outside any transaction, and starts again if another worker got there first.
    """
    while True:
        grouped = dict(user.subscriptions.filter(_UNGROUPED).values_list("feed", "grouped"))
        arrived = Article.objects.delivered_to(user).filter(
            feed__in=grouped, feed__subscriptions__user=user, pk__gt=F("feed__subscriptions__grouped")
        )
        new = _headlines(user, arrived, None)
        for ids in _batches(also):
            new |= _headlines(user, Article.objects.filter(pk__in=ids), None)
        if not new:
            return
        from reader.text.stories import regroup  # which loads numpy

        headlines = _neighbours(user, new.values()) | new
        stories = regroup(sorted(headlines.values(), key=lambda headline: headline.id))
        moved = {headlines[pk]: story for pk, story in stories.items() if story or headlines[pk].story}
        newest = {each.feed: each.id for _, each in sorted(new.items())}
        *earlier, last = [dict(each) for each in portions(moved.items(), lambda _: 0)] or [{}]
        if all(_save(user, each, grouped, {}) for each in earlier) and _save(user, last, grouped, newest):
            return


def _headlines(user: User, articles: QuerySet[Article], otherwise: int | None) -> dict[int, Headline]:
    columns = ("id", "feed", Epoch("published"), "link", "title", "feed__language", story_for(user))
    return {row[0]: Headline(*row[:-1], row[-1] or otherwise) for row in articles.values_list(*columns)}  # type: ignore[call-arg]


def _neighbours(user: User, new: Collection[Headline]) -> dict[int, Headline]:
    """The articles that are near in time or have the same link, and the rest of their stories."""
    articles, times = Article.objects.visible_to(user), [headline.published for headline in new]
    span = max(min(times), max(times) - RECENT) - WINDOW, max(times) + WINDOW
    near = articles.filter(published__range=[datetime.fromtimestamp(end, UTC) for end in span])
    found = _headlines(user, near, ALONE)
    for links in _batches({headline.link for headline in new} - {""}):
        found |= _headlines(user, articles.filter(link__in=links), ALONE)
    for stories in _batches({headline.story for headline in found.values()} - {ALONE}):
        members = StoryMember.objects.filter(user=user, story__in=stories)
        found |= _headlines(user, articles.filter(pk__in=members.values("article")), ALONE)
    return found


def _save(user: User, moved: dict[Headline, int], grouped: dict[int, int], newest: dict[int, int]) -> bool:
    """`grouped` is each feed's `Subscription.grouped` as it was read, and `newest` what it becomes."""
    feeds = Feed.objects.filter(pk__in={headline.feed for headline in moved})
    with turn():
        locked = set(feeds.order_by("pk").select_for_update(no_key=True).values_list("pk", flat=True))
        Shelf.objects.select_for_update(no_key=True).filter(user=user).exists()  # one grouping at a time
        if dict(user.subscriptions.filter(feed__in=grouped).values_list("feed", "grouped")) != grouped:
            return False
        for feed in grouped.keys() & newest.keys():
            writing.update(
                Subscription, {"grouped": max(newest[feed], grouped[feed])}, user_id=user.pk, feed_id=feed
            )
        if stories := {each.id: story for each, story in moved.items() if each.feed in locked}:
            revise_for(user.pk, locked, stories)
            StoryMember.objects.filter(user=user, article__in=stories).delete()
            members = [{"user_id": user.pk, "article_id": pk, "story": s} for pk, s in stories.items() if s]
            writing.insert(StoryMember, members)
    return True


def _batches(values: Collection[Any]) -> Iterator[list[Any]]:
    ordered = sorted(values)
    return (ordered[start : start + BATCH] for start in range(0, len(ordered), BATCH))
