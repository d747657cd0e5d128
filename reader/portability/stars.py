"""Google Reader's JSON for starred items, as FreshRSS, Inoreader and Google Takeout write it."""

import json
import re
from datetime import UTC, datetime

import msgspec
from msgspec import Struct

from reader.errors import Refusal
from reader.feeds.entries import Draft
from reader.feeds.links import first
from reader.feeds.markup import unescape

MAX_BYTES = 200_000_000
MAX_ITEMS = 100_000

Stamp = float | str | None


class Link(Struct):
    href: str | None = None
    type: str | None = None


class Text(Struct):
    content: str | None = None


class Origin(Struct, rename="camel"):
    stream_id: str | None = None  # "feed/" and the address, but FreshRSS puts its own number there
    feed_url: str | None = None
    html_url: str | None = None
    title: str | None = None


class Star(Struct, rename="camel"):
    """A `reader.feeds.entries.Item`."""

    guid: str | None = None  # the publisher's, which only FreshRSS keeps
    title: str | None = None
    author: str | None = None
    categories: list[str] | None = None
    canonical: list[Link] | None = None
    alternate: list[Link] | None = None
    enclosure: list[Link] | None = None
    content: Text | None = None
    summary: Text | None = None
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
