"""Another reader's starred items become saved articles, each in the feed that it came from."""

from collections import defaultdict
from datetime import datetime, timedelta
from typing import NamedTuple

from django.utils import timezone

from reader.errors import Refusal
from reader.feeds.address import tidy
from reader.feeds.entries import Entry
from reader.feeds.markup import title as line
from reader.feeds.parse import clean
from reader.ingest.prepare import rows_of, sample_of
from reader.models import Event, User
from reader.portability import stars
from reader.portability.archive import Archive
from reader.portability.merge import merge
from reader.portability.records import EventRecord, FormerFeed, WholeArticle
from reader.text.language import language_of

NO_FEED = "https://starred.invalid/"  # for items that name none


class _Found(NamedTuple):
    star: stars.Star
    entry: Entry
    at: datetime


def import_starred(user: User, data: bytes) -> str:
    items, others = stars.read(data)
    now = timezone.now()
    by_feed: dict[str, list[_Found]] = defaultdict(list)
    seen = set()
    # Evidence fades within months, so stars count from today, in the order that they were given.
    for number, star in enumerate(sorted(items, key=lambda star: star.starred_at or now)):
        url, entry = _feed_url(star), clean(star)
        if (identity := (url, entry.link, entry.title, entry.published, entry.fingerprint)) not in seen:
            seen.add(identity)
            by_feed[url].append(_Found(star, entry, now - timedelta(microseconds=len(items) - number)))

    with Archive() as archive:
        for url, found in by_feed.items():
            _add_feed(archive, url, found, user)
        new = merge(user, archive)["save"]
    oversized = sum(each.entry.oversized for found in by_feed.values() for each in found)
    return (
        f"Saved {new:,} starred article{'s' * (new != 1)}."
        + (f" Already saved: {len(items) - new:,}." if new < len(items) else "")
        + (f" Left out, as not starred: {others:,}." if others else "")
        + (f" Kept without their text, which is too large: {oversized:,}." if oversized else "")
    )


def _feed_url(star: stars.Star) -> str:
    origin = star.origin or stars.Origin()
    try:
        return tidy(origin.feed_url or (origin.stream_id or "").removeprefix("feed/"))
    except Refusal:
        return NO_FEED


def _add_feed(archive: Archive, url: str, found: list[_Found], user: User) -> None:
    origin = (url != NO_FEED and found[0].star.origin) or stars.Origin(title="Starred elsewhere")
    feed = FormerFeed(
        id=len(archive.feeds),
        url=url,
        publisher_title=line(origin.title or "", 300),
        site=origin.html_url or "",
        on_the_web=url != NO_FEED,
    )
    archive.add(feed)
    language = language_of("", sample_of([each.entry for each in found]))
    for _, entry, at in found:
        columns = rows_of(entry, language, feed.publisher_title).article
        columns |= {"features": columns["features"].splitlines(), "published": entry.published or at}
        number = len(archive.events)
        archive.add(
            WholeArticle(
                id=number,
                feed_id=feed.id,
                first_seen=at,
                content=entry.content,
                enclosures=list(entry.enclosures),
                **columns,
            )
        )
        for kind in Event.Kind.SAVED, Event.Kind.SKIPPED:  # so that it is not unread, yet teaches only once
            archive.add(EventRecord(number, kind.value, at, user.learning))
