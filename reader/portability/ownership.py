"""Makes a shared feed one reader's own, so that it can take articles that others must not get."""

import re

from reader.models import Article, Body, Event, Feed, User

BATCH = 500
_WITH_ID = re.compile(r"(?:pin:)?(source|similar|unlike):(\d+)")


def make_own(user: User, feed: Feed) -> Feed:
    """If others use the feed too, the reader moves to a copy, and takes their events and settings along."""
    own = Feed.objects.filter(url=feed.url, owner=user).first()
    others = (
        feed.subscriptions.exclude(user=user),
        Event.objects.filter(article__feed=feed).exclude(user=user),
    )
    if not own and not any(each.exists() for each in others):
        feed.owner = user
        feed.save(update_fields=["owner"])
        return feed

    kept = ("url", "moved_from", "title", "site", "icon", "language", "next_fetch_at", "error")
    own = own or Feed.objects.create(owner=user, **{name: getattr(feed, name) for name in kept})
    copies = _copy_articles(user, feed, own)
    own.listed += [copies[pk] for pk in feed.listed if pk in copies]
    own.save(update_fields=["listed"])

    events = user.events.filter(article__feed=feed)
    moved = [event for event in events if event.article_id in copies]
    events.delete()
    for event in moved:
        event.article_id = copies[event.article_id]
    Event.objects.bulk_create(moved)
    for rows in user.adjustments.all(), user.mutes.all():
        keys = set(rows.values_list("key", flat=True))
        for key in keys:
            if (new := rekeyed(key, {feed.pk: own.pk}, copies)) and new not in keys:
                rows.filter(key=key).update(key=new)
    user.subscriptions.filter(feed=feed).update(feed=own)
    return own


def rekeyed(key: str, feeds: dict[int, int], articles: dict[int, int]) -> str | None:
    """The key with the new id of the feed or article that it names, or None if that has no new id."""
    if not (match := _WITH_ID.fullmatch(key)):
        return key
    new = (feeds if match[1] == "source" else articles).get(int(match[2]))
    return f"{key[: match.start(2)]}{new}" if new else None


def _copy_articles(user: User, feed: Feed, own: Feed) -> dict[int, int]:
    ids = list(Article.objects.visible_to(user).filter(feed=feed).order_by("pk").values_list("pk", flat=True))
    copies: dict[int, int] = {}
    revision = own.revise()
    for start in range(0, len(ids), BATCH):
        batch = ids[start : start + BATCH]
        articles = list(Article.objects.filter(pk__in=batch).order_by("pk"))
        for article in articles:
            article.pk, article.feed, article.revision, article.story = None, own, revision, None
        copies |= zip(batch, (article.pk for article in Article.objects.bulk_create(articles)), strict=True)
        bodies = list(Body.objects.filter(pk__in=batch))
        for body in bodies:
            body.article_id = copies[body.article_id]
        Body.objects.bulk_create(bodies)
    return copies
