"""Writes a feed's articles."""

from datetime import datetime
from typing import Any

from django.db import transaction
from django.utils import timezone

from reader.ingest import sql
from reader.ingest.prepare import KNOWN, Prepared, Rows, prepare
from reader.models import Article, Body, Feed, Subscription


class Overtaken(Exception):
    """The feed's articles changed after they were read, so what was prepared from them may double some."""


def known(feed: Feed) -> list[tuple[Any, ...]]:
    """What `prepare` compares a file with. Read `feed.revision` first."""
    return list(Article.objects.filter(feed=feed).order_by("pk").values_list(*KNOWN))


@transaction.atomic
def store(feed: Feed, prepared: Prepared, now: datetime, **columns: Any) -> int:
    """Store all of it, with the feed's other `columns`, or nothing. Returns the number of new articles."""
    if not sql.update(Feed, prepared.feed | columns, id=feed.pk, revision=feed.revision):  # and so locks it
        raise Overtaken
    added = []
    if prepared.new or prepared.edited:
        feed.revise()
        added = _insert(feed, prepared.new[::-1], now)  # so that the newest gets the highest id
        for pk, rows in prepared.edited.items():
            _edit(feed, pk, rows)
    sql.update(Feed, {"listed": sorted(prepared.listed) + added}, id=feed.pk)
    return len(added)


@transaction.atomic
def ingest(
    feed: Feed, body: bytes, content_type: str = "application/xml", now: datetime | None = None
) -> int:
    """Store a feed's file that did not come over HTTP. The feed is never fetched afterwards."""
    now = now or timezone.now()
    feed.refresh_from_db()
    prepared = prepare(body, content_type, feed.address, feed.language, known(feed), now)
    added = store(feed, prepared, now, fetched_at=now, next_fetch_at=None, failures=0, error="")
    feed.refresh_from_db()
    return added


def _insert(feed: Feed, new: list[Rows], now: datetime) -> list[int]:
    full_text = Subscription.objects.filter(feed=feed.pk, full_text=True).exists()
    stamp = {"feed_id": feed.pk, "revision": feed.revision, "first_seen": now}
    added = sql.insert(Article, [stamp | article for article, _ in new])
    bodies = [
        body | {"article_id": pk, "full_text_due": full_text and bool(article["link"])}
        for pk, (article, body) in zip(added, new, strict=True)
    ]
    sql.insert(Body, bodies)
    return added


def _edit(feed: Feed, pk: int, rows: Rows) -> None:
    if sql.update(Body, rows.body, article_id=pk, full_content=""):
        columns = rows.article
    elif sql.update(Body, _without(rows.body, "text"), article_id=pk):
        columns = _without(rows.article, "minutes")  # the text and its length stay those of the full page
    else:
        columns = _without(rows.article, "summary", "image")  # purged, and it stays so
    sql.update(Article, columns | {"revision": feed.revision}, id=pk)


def _without(columns: dict[str, Any], *names: str) -> dict[str, Any]:
    return {name: value for name, value in columns.items() if name not in names}
