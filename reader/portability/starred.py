"""Starred items in Google Reader's JSON, as FreshRSS, Inoreader and Google Takeout write it.

Each becomes a saved article in the feed that it came from.
"""

import json
import re
from collections import defaultdict
from datetime import UTC, datetime, timedelta
from typing import NamedTuple

import msgspec
from django.utils import timezone
from msgspec import Struct

from reader.errors import Refusal
from reader.fetch.address import tidy
from reader.ingest.prepare import rows_of, sample_of
from reader.models import User
from reader.parse.entries import Draft, Entry
from reader.parse.feed import clean
from reader.parse.links import first
from reader.parse.markup import title as line
from reader.parse.markup import unescape
from reader.portability.archive import Archive
from reader.portability.merge import merge
from reader.portability.records import EventRecord, FormerFeed, WholeArticle
from reader.text.language import language_of
from reader.text.numbers import count

MAX_BYTES = 200_000_000
MAX_ITEMS = 100_000

Stamp = float | str | None

NO_FEED = "https://starred.invalid/"  # for items that name none


class Link(Struct):
    href: str | None = None
    type: str | None = None


class Content(Struct):
    content: str | None = None


class Origin(Struct, rename="camel"):
    stream_id: str | None = None  # "feed/" and the address, but FreshRSS puts its own number there
    feed_url: str | None = None
    html_url: str | None = None
    title: str | None = None


class Star(Struct, rename="camel"):
    """A `reader.parse.entries.Item`."""

    guid: str | None = None  # the publisher's, which only FreshRSS keeps
    title: str | None = None
    author: str | None = None
    categories: list[str] | None = None
    canonical: list[Link] | None = None
    alternate: list[Link] | None = None
    enclosure: list[Link] | None = None
    content: Content | None = None
    summary: Content | None = None
    origin: Origin | None = None
    published: Stamp = None
    timestamp_usec: Stamp = None
    starred: Stamp | bool = None

    @property
    def digest(self) -> int:
        return 0

    @property
    def starred_at(self) -> datetime | None:
        return _time(self.starred) or _time(self.timestamp_usec) or _time(self.published)

    def read(self) -> Draft:
        link = first(
            [unescape(each.href or "") for each in (self.canonical or []) + (self.alternate or [])], ""
        )
        dates = (_time(self.published), self.starred_at)
        return Draft(
            guid=unescape(self.guid or ""),
            link=link,
            title=self.title or "",
            authors=re.split(r";\s", self.author or ""),
            categories=[name for name in self.categories or [] if not name.startswith("user/")],
            dates=[date.isoformat() for date in dates if date],
            content=(self.content and self.content.content) or "",
            summary=(self.summary and self.summary.content) or "",
            images=[],
            enclosures=[(each.href or "", each.type or "") for each in self.enclosure or []],
            base=link,
            language="",
        )


class _File(Struct):
    items: list[Star]
    id: str = "starred"


def read(data: bytes) -> tuple[list[Star], int]:
    """The starred items, and the number of others: FreshRSS puts labelled items in the same file."""
    if len(data) > MAX_BYTES:
        raise Refusal(f"The file is larger than the limit of {MAX_BYTES // 10**6} MB.")
    if data.startswith(b"PK"):
        raise Refusal("This is a zip file; unpack it and import the file whose name starts with “starred”.")
    try:
        file = msgspec.json.decode(data.decode(json.detect_encoding(data)), type=_File)
    except msgspec.ValidationError as error:
        raise Refusal(f"This is not a Google Reader-style list of starred items: {error}.") from None
    except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
        raise Refusal(f"The file is not whole, valid JSON: {error}.") from None
    if len(file.items) > MAX_ITEMS:
        raise Refusal(f"The file has more than the limit of {MAX_ITEMS:,} items.")
    stars = [item for item in file.items if _is_starred(item, file.id)]
    if not stars:
        raise Refusal("The file has no starred items.")
    return stars, len(file.items) - len(stars)


def _is_starred(item: Star, stream: str) -> bool:
    tags = [name for name in item.categories or [] if name.startswith("user/")]
    if item.starred or any(name.endswith("/com.google/starred") for name in [stream, *tags]):
        return True
    return stream.endswith("starred") and not tags


def _time(stamp: Stamp | bool) -> datetime | None:
    """From seconds, milliseconds or microseconds."""
    digits = re.match(r"[1-9][0-9]{8,15}\b", str(stamp))
    if not digits:
        return None
    seconds = int(digits[0])
    while seconds > 10**10:
        seconds //= 1000
    return datetime.fromtimestamp(seconds, UTC)


class _Found(NamedTuple):
    star: Star
    entry: Entry
    at: datetime


def import_starred(user: User, data: bytes) -> str:
    items, others = read(data)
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
        f"Saved {count(new, 'starred article')}."
        + (f" Already saved: {len(items) - new:,}." if new < len(items) else "")
        + (f" Left out, as not starred: {others:,}." if others else "")
        + (f" Kept without their text, which is too large: {oversized:,}." if oversized else "")
    )


def _feed_url(star: Star) -> str:
    origin = star.origin or Origin()
    try:
        return tidy(origin.feed_url or (origin.stream_id or "").removeprefix("feed/"))
    except Refusal:
        return NO_FEED


def _add_feed(archive: Archive, url: str, found: list[_Found], user: User) -> None:
    origin = (url != NO_FEED and found[0].star.origin) or Origin(title="Starred elsewhere")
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
        for kind in "saved", "skipped":  # so that it is not unread, yet teaches only once
            archive.add(EventRecord(number, kind, at))
