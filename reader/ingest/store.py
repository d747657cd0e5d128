"""Writes a feed's articles."""

from collections.abc import Iterable
from datetime import datetime
from typing import Any

from django.db import transaction
from django.utils import timezone

from reader.feeds.entries import Entry
from reader.ingest.prepare import KNOWN, Prepared, Rows, prepare, rows_of
from reader.models import Article, Body, Feed


class Overtaken(Exception):
    """The feed's articles changed after they were read, so what was prepared from them may double some."""


def known(feed: Feed) -> list[tuple[Any, ...]]:
    """What `prepare` compares a file with. Read `feed.revision` first."""
    return list(Article.objects.filter(feed=feed).order_by("pk").values_list(*KNOWN))


@transaction.atomic
def store(feed: Feed, prepared: Prepared, now: datetime, **columns: Any) -> int:
    """Store all of it, with the feed's other `columns`, or nothing. Returns the number of new articles."""
    row = Feed.objects.filter(pk=feed.pk)
    if not row.filter(revision=feed.revision).update(**prepared.feed, **columns):  # which also locks the feed
        raise Overtaken
    added = []
    if prepared.new or prepared.edited:
        feed.revise()
        # Feeds list the newest first, and the newest should have the highest id.
        added = _insert(feed, prepared.new[::-1], now, _wants_full_text(feed))
        for pk, rows in prepared.edited.items():
            _edit(feed, pk, rows)
    row.update(listed=sorted(prepared.listed) + [article.pk for article in added])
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


@transaction.atomic
def add_entries(feed: Feed, entries: Iterable[Entry], now: datetime) -> list[Article]:
    """An article for each entry, in order, with no check for repeats."""
    feed.revise()
    return _insert(feed, [rows_of(entry, feed.language, feed.title) for entry in entries], now, False)


def _wants_full_text(feed: Feed) -> bool:
    return feed.subscriptions.filter(full_text=True, paused=False).exists()


def _insert(feed: Feed, new: list[Rows], now: datetime, full_text: bool) -> list[Article]:
    articles = [
        Article(feed_id=feed.pk, revision=feed.revision, first_seen=now, **rows.article) for rows in new
    ]
    for article in articles:
        article.published = article.published or now
    Article.objects.bulk_create(articles, batch_size=1000)
    bodies = [
        Body(article_id=article.pk, full_text_due=full_text and bool(article.link), **rows.body)
        for article, rows in zip(articles, new, strict=True)
    ]
    Body.objects.bulk_create(bodies, batch_size=1000)
    return articles


def _edit(feed: Feed, pk: int, rows: Rows) -> None:
    article, body = Article.objects.filter(pk=pk), Body.objects.filter(pk=pk)
    if body.filter(full_content="").update(**rows.body):
        article.update(revision=feed.revision, **rows.article)
    elif body.update(**_without(rows.body, "text")):  # the text and its length are those of the full page
        article.update(revision=feed.revision, **_without(rows.article, "minutes"))
    else:  # purged, and it stays so
        article.update(revision=feed.revision, **_without(rows.article, "summary", "image"))


def _without(columns: dict[str, Any], *names: str) -> dict[str, Any]:
    return {name: value for name, value in columns.items() if name not in names}
