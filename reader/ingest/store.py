"""Writes a feed's articles."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from datetime import UTC, datetime
from typing import Any

from django.db import connection
from django.utils import timezone

from reader.ingest.prepare import Prepared, Rows, Stored, prepare
from reader.models import Article, Body, Feed, TextRequest, writing
from reader.models.outdating import revise
from reader.models.writing import portions, turn

BATCH = 10_000  # ids a query


class Overtaken(Exception):
    """The feed's articles changed after they were read, so what was prepared from them may double some."""


@contextmanager
def without_waiting_for_disk() -> Iterator[None]:
    """For this thread's commits, on SQLite, where each would hold the write lock until the disk has it.

    A power cut may undo the last of them, each whole. That is safe for what can be fetched again.
    """
    with ExitStack() as stack:
        if connection.vendor == "sqlite" and not connection.in_atomic_block:
            with connection.cursor() as cursor:
                [usual] = cursor.execute("PRAGMA synchronous").fetchone()
                cursor.execute("PRAGMA synchronous = NORMAL")
            stack.callback(connection.connection.execute, f"PRAGMA synchronous = {usual}")
        yield


def known(feed: Feed) -> list[Stored]:
    """What `prepare` compares a file with. Read `feed.revision` first.

    Through the ORM, this would cost more than parsing a file that has nothing new.
    """
    with connection.cursor() as cursor:
        cursor.execute(
            "SELECT id, guid, link, title, published, digest, fingerprint,"
            " purged, unlisted_at IS NULL, owner_id, stands_for"
            " FROM reader_article WHERE feed_id = %s ORDER BY id",
            [feed.pk],
        )
        return [
            Stored(pk, (guid, link, title, published.replace(tzinfo=UTC), digest, fingerprint), *state)
            for pk, guid, link, title, published, digest, fingerprint, *state in cursor.fetchall()
        ]


def store(feed: Feed, prepared: Prepared, now: datetime, **columns: Any) -> int:
    """Returns the number of new articles.

    A long file takes several transactions. The feed's other `columns` go in the last, so that after an
    interruption the file is read again.
    """
    # The newest is added last, and so gets the highest id.
    changes = [*prepared.edited.items(), *((0, rows) for rows in reversed(prepared.new))]
    edited, old = list(prepared.edited), dict[int, int]()
    for start in range(0, len(edited), BATCH):
        old |= Article.objects.filter(pk__in=edited[start : start + BATCH]).sizes()
    sized = portions(changes, lambda change: old.get(change[0], 0) + len(change[1].body["content"]))
    *earlier, last = list(sized) or [[]]
    for portion in earlier:
        with turn():
            _write(feed, prepared.feed, portion, now)
    with turn():
        _write(feed, prepared.feed | columns, last, now)
        for ids, since in (prepared.unlisted, now), (prepared.relisted, None):
            for start in range(0, len(ids), BATCH):
                Article.objects.filter(pk__in=ids[start : start + BATCH]).update(unlisted_at=since)
    return len(prepared.new)


def ingest(
    feed: Feed, body: bytes, content_type: str = "application/xml", now: datetime | None = None
) -> int:
    """Store a feed's file that did not come over HTTP. The feed is never fetched afterwards."""
    now = now or timezone.now()
    feed.refresh_from_db()
    prepared = prepare(body, content_type, feed.address, feed.language, known(feed), now)
    added = store(
        feed, prepared, now, fetched_at=now, downloaded_at=now, next_fetch_at=None, failures=0, error=""
    )
    feed.refresh_from_db()
    return added


def _write(feed: Feed, columns: dict[str, Any], changes: list[tuple[int, Rows]], now: datetime) -> None:
    """Each change has its article's id, or 0 for a new one."""
    renamed = not changes and Feed.objects.filter(pk=feed.pk).exclude(title=columns["title"]).exists()
    if not writing.update(Feed, columns, id=feed.pk, revision=feed.revision):  # and so locks it
        raise Overtaken
    if changes or renamed:
        feed.revision = revise(feed.pk)
        edited, new = {pk: rows for pk, rows in changes if pk}, [rows for pk, rows in changes if not pk]
        added = dict(zip(_insert(feed, new, now), new, strict=True))
        for pk, rows in (edited | added).items():
            for upload in rows.uploads:  # which gets the publisher's edits, but keeps its own date
                article = {name: value for name, value in rows.article.items() if name != "published"}
                edited[upload] = rows._replace(article=article | {"stands_for": pk})
        _edit(feed, edited)
        _request_full_texts(feed, added)


def _insert(feed: Feed, new: list[Rows], now: datetime) -> list[int]:
    stamp = {"feed_id": feed.pk, "revision": feed.revision, "first_seen": now}
    added = writing.insert(Article, [stamp | rows.article for rows in new])
    writing.insert(Body, [rows.body | {"article_id": pk} for pk, rows in zip(added, new, strict=True)])
    return added


def _edit(feed: Feed, edited: dict[int, Rows]) -> None:
    if edited:
        _copy_before_change(edited)
    for pk, rows in edited.items():
        if not writing.update(Body, rows.body, article_id=pk):  # purged, and now listed again
            writing.insert(Body, [rows.body | {"article_id": pk}])
        writing.update(Article, rows.article | {"revision": feed.revision, "purged": False}, id=pk)


def _copy_before_change(edited: dict[int, Rows]) -> None:
    from reader.articles.copies import Version, copy_before_change  # which loads the parsers

    columns = {pk: rows.article | rows.body for pk, rows in edited.items()}
    copy_before_change({pk: Version(*(row[name] for name in Version._fields)) for pk, row in columns.items()})


def _request_full_texts(feed: Feed, added: dict[int, Rows]) -> None:
    with connection.cursor() as cursor:  # asked for every changed feed, and seldom true
        cursor.execute(
            "SELECT user_id FROM reader_subscription WHERE feed_id = %s AND full_text AND NOT paused",
            [feed.pk],
        )
        wanting = [user for (user,) in cursor.fetchall()]
    writing.insert(
        TextRequest,
        [
            {"user_id": user, "article_id": pk}
            for user in wanting
            for pk, rows in added.items()
            if rows.article["link"]
        ],
    )
