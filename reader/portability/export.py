"""Everything a reader has, as JSON Lines."""

from collections.abc import Iterator
from typing import Any

import msgspec
from django.db.models import F, Q

from reader.models import Article, Feed, Subscription, User
from reader.portability.records import (
    VERSION,
    AdjustmentRecord,
    End,
    EventRecord,
    FollowedFeed,
    FormerFeed,
    Header,
    MuteRecord,
    PurgedArticle,
    Record,
    WholeArticle,
)
from reader.similarity import vectors

BATCH = 500
_COLUMNS = [name for name in PurgedArticle.__struct_fields__ if name not in ("feed", "listed", "embedding")]
_BODY = {name: F(f"body__{name}") for name in ("content", "full_content", "enclosures")}


def records(user: User) -> Iterator[bytes]:
    count = 0
    for record in _records(user):
        yield _line(record)
        count += 1
    yield _line(End(count))


def _line(record: Record) -> bytes:
    line = msgspec.json.encode(record)
    for separator in "\x85\u2028\u2029":  # JSON allows these as they are, but many programs end a line there
        line = line.replace(separator.encode(), b"\\u%04x" % ord(separator))
    return line + b"\n"


def _records(user: User) -> Iterator[Record]:
    """No lock is held, so that a slow download stops nobody. A record refers only to ones before it."""
    yield Header(VERSION, user.time_zone, user.show_counts, user.learning)

    visible = Article.objects.visible_to(user)
    followed = {each.feed_id: each for each in user.subscriptions.all()}
    feeds = Feed.objects.filter(Q(pk__in=list(followed)) | Q(pk__in=visible.values("feed"))).order_by("pk")
    urls, listed = {}, set()
    for feed in list(feeds):
        urls[feed.pk] = feed.url
        listed.update(feed.listed)
        yield _feed(feed, followed.get(feed.pk))

    ids = list(visible.filter(feed__in=list(urls)).order_by("pk").values_list("pk", flat=True))
    exported = set()
    for start in range(0, len(ids), BATCH):
        embeddings = vectors.dump(batch := ids[start : start + BATCH])
        for row in (
            Article.objects.filter(pk__in=batch).order_by("pk").values(*_COLUMNS, "summary", "image", **_BODY)
        ):
            exported.add(pk := row["id"])
            yield _article(
                dict(row, feed=urls[row["feed_id"]], listed=pk in listed, embedding=embeddings.get(pk))
            )

    for event in user.events.order_by("pk").values_list(*EventRecord.__struct_fields__):
        if event[0] in exported:
            yield EventRecord(*event)
    yield from (AdjustmentRecord(each.key, each.value) for each in user.adjustments.order_by("pk"))
    yield from (MuteRecord(each.key, each.folder, each.until) for each in user.mutes.order_by("pk"))


def _feed(feed: Feed, subscription: Subscription | None) -> FormerFeed:
    facts: dict[str, Any] = {
        name: getattr(feed, name) for name in ("id", "url", "site", "icon", "language", "moved_from")
    }
    facts |= {
        "publisher_title": feed.title,
        "own": bool(feed.owner_id),
        "on_the_web": bool(feed.next_fetch_at or feed.error),
    }
    if not subscription:
        return FormerFeed(**facts)
    return FollowedFeed(
        **facts,
        title=subscription.title or str(feed),
        renamed=bool(subscription.title),
        folder=subscription.folder,
        paused=subscription.paused,
        full_text=subscription.full_text,
    )


def _article(row: dict[str, Any]) -> PurgedArticle:
    row["features"] = row["features"].split("\n") if row["features"] else []
    kind = PurgedArticle if row["content"] is None else WholeArticle
    return kind(**{name: row[name] for name in kind.__struct_fields__})
