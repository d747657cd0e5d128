"""How each reader writes an article in JSON, in its exports and its API."""

import re
from base64 import urlsafe_b64decode
from contextlib import suppress
from datetime import UTC, datetime
from html import escape
from typing import Any

import msgspec
from msgspec import Struct

from reader.parse.dates import read_date
from reader.parse.links import first
from reader.parse.markup import unescape
from reader.portability.moving.items import Item, Origin

Stamp = float | str | bool | None
Flag = bool | int | str | None

_PROXIED = re.compile(r"""https?://[^\s"'<>]{1,300}?/proxy/[\w-]{43}=/([\w-]+=*)""", re.ASCII)


def moment(stamp: Stamp) -> datetime | None:
    """From a written date, or from seconds, milliseconds or microseconds."""
    if digits := re.match(r"[1-9][0-9]{8,15}\b", str(stamp)):
        seconds = int(digits[0])
        while seconds > 10**10:
            seconds //= 1000
        return datetime.fromtimestamp(seconds, UTC)
    return read_date(stamp) if isinstance(stamp, str) else None


def _is_set(flag: Flag) -> bool:
    return str(flag).lower() in ("1", "t", "true")


def _unproxied(text: str, *, html: bool = False) -> str:
    """Miniflux points pictures and files at itself, where they would be lost when it is shut down."""

    def original(proxied: re.Match[str]) -> str:
        with suppress(ValueError):
            address = urlsafe_b64decode(proxied[1]).decode()
            return escape(address) if html else address
        return proxied[0]

    return _PROXIED.sub(original, text) if "/proxy/" in text else text


class _Link(Struct):
    href: str | None = None
    url: str | None = None  # Miniflux's name for it
    type: str | None = None
    mime_type: str | None = None

    def as_enclosure(self) -> tuple[str, str]:
        return _unproxied(self.href or self.url or ""), self.type or self.mime_type or ""


class _Content(Struct):
    content: str | None = None


class _Stream(Struct, rename="camel"):
    stream_id: str | None = None  # "feed/" and the address, or a number of the server's own
    feed_url: str | None = None
    html_url: str | None = None
    title: str | None = None


class GoogleItem(Struct, rename="camel"):
    """FreshRSS, Inoreader, Google Takeout and the Google Reader API."""

    id: str | int | None = None
    guid: str | None = None
    title: str | None = None
    author: str | None = None
    categories: list[str] | None = None
    canonical: list[_Link] | None = None
    alternate: list[_Link] | None = None
    enclosure: list[_Link] | None = None
    content: _Content | None = None
    summary: _Content | None = None
    origin: _Stream | None = None
    published: Stamp = None
    timestamp_usec: Stamp = None
    starred: Stamp = None
    annotations: list[Any] | None = None

    @property
    def stream(self) -> str:
        return (self.origin and self.origin.stream_id) or ""

    def item(self, listed_in: str = "") -> Item:
        """`listed_in` is the id of the list that holds it."""
        marks = [name.split("/", 2)[-1] for name in self.categories or [] if name.startswith("user/")]
        states = {name.removeprefix("state/com.google/") for name in marks}
        starred = (
            bool(self.starred)
            or "starred" in states
            or listed_in.endswith("/com.google/starred")
            or (listed_in.endswith("starred") and not marks)  # FreshRSS lists labelled items there too
        )
        origin = self.origin or _Stream()
        content, summary = ((each and each.content) or "" for each in (self.content, self.summary))
        links = (self.canonical or []) + (self.alternate or [])
        return Item(
            origin=Origin(
                origin.feed_url or self.stream.removeprefix("feed/"),
                origin.title or "",
                origin.html_url or "",
            ),
            guid=unescape(self.guid or ""),
            link=first([unescape(each.href or "") for each in links], ""),
            title=self.title or "",
            authors=re.split(r";\s", self.author or ""),
            categories=[name for name in self.categories or [] if not name.startswith("user/")],
            published=moment(self.published),
            content=_unproxied(content or summary, html=True),
            summary=summary if content and summary != content else "",
            enclosures=[each.as_enclosure() for each in self.enclosure or []],
            is_read="read" in states or (starred and not states & {"unread", "kept-unread"}),
            starred=starred,
            marked_at=moment(self.starred) or moment(self.timestamp_usec),
            labels=[name.removeprefix("label/") for name in marks if name.startswith("label/")],
            may_be_folders=self.guid is None,  # FreshRSS's export alone has GUIDs, and leaves folders out
            has_note=bool(self.annotations),
        )


class FeedbinItem(Struct):
    url: str | None
    title: str | None = None
    author: str | None = None
    content: str | None = None
    published: Stamp = None
    created_at: Stamp = None

    def item(self) -> Item:
        return Item(
            link=self.url or "",
            title=self.title or "",
            authors=[self.author or ""],
            published=moment(self.published),
            content=self.content or "",
            is_read=True,
            starred=True,
            marked_at=moment(self.created_at),
        )


class TinyTinyItem(Struct):
    """Its `guid` is a hash of its own, and its `published` is a flag."""

    link: str | None
    title: str | None = None
    author: str | None = None
    content: str | None = None
    updated: Stamp = None
    feed_url: str | None = None
    feed_title: str | None = None
    label_cache: Any = None  # JSON in a string: [[id, name, colour, colour]], or {"no-labels": 1}
    tag_cache: str | None = None
    note: str | None = None
    marked: Flag = None
    unread: Flag = None

    def item(self) -> Item:
        labels = self.label_cache
        if labels and isinstance(labels, str):
            labels = msgspec.json.decode(labels)
        rows = msgspec.convert(labels, list[tuple[Any, ...]]) if isinstance(labels, list) else []
        return Item(
            origin=Origin(self.feed_url or "", self.feed_title or ""),
            link=self.link or "",
            title=self.title or "",
            authors=[self.author or ""],
            categories=(self.tag_cache or "").split(","),
            published=moment(self.updated),
            content=self.content or "",
            is_read=not _is_set(self.unread),
            starred=_is_set(self.marked),
            labels=[str(name) for row in rows for name in row[1:2]],
            has_note=bool(self.note),
        )


class NewsBlurFeed(Struct):
    id: int | str | None = None
    feed_address: str | None = None
    feed_title: str | None = None
    feed_link: str | None = None


NewsBlurFeeds = dict[str, NewsBlurFeed] | list[NewsBlurFeed] | None


class NewsBlurItem(Struct):
    story_permalink: str | None
    story_title: str | None = None
    story_authors: str | None = None
    story_content: str | None = None
    story_tags: list[str] | None = None
    story_timestamp: Stamp = None
    story_feed_id: int | str | None = None
    starred_timestamp: Stamp = None
    user_tags: list[str] | None = None
    user_notes: str | None = None

    def item(self, feeds: dict[str, NewsBlurFeed]) -> Item:
        feed = feeds.get(str(self.story_feed_id), NewsBlurFeed())
        return Item(
            origin=Origin(feed.feed_address or "", feed.feed_title or "", feed.feed_link or ""),
            link=self.story_permalink or "",
            title=self.story_title or "",
            authors=[self.story_authors or ""],
            categories=self.story_tags or [],
            published=moment(self.story_timestamp),
            content=self.story_content or "",
            is_read=True,
            starred=True,
            marked_at=moment(self.starred_timestamp),
            labels=self.user_tags or [],
            has_note=bool(self.user_notes),
        )


class _Category(Struct):
    title: str = ""


class MinifluxFeed(Struct):
    id: int = 0
    feed_url: str = ""
    site_url: str = ""
    title: str = ""
    category: _Category | None = None
    username: str = ""
    password: str = ""
    disabled: bool = False
    crawler: bool = False
    cookie: str = ""
    blocklist_rules: str = ""
    keeplist_rules: str = ""
    block_filter_entry_rules: str = ""
    keep_filter_entry_rules: str = ""
    rewrite_rules: str = ""
    urlrewrite_rules: str = ""


class MinifluxItem(Struct):
    url: str | None
    id: int = 0
    title: str | None = None
    author: str | None = None
    content: str | None = None
    published_at: Stamp = None
    starred: bool = False
    status: str = "read"  # "removed" is a read entry that was cleared away
    tags: list[str] | None = None  # the publisher's categories: Miniflux has no labels
    enclosures: list[_Link] | None = None
    feed: MinifluxFeed = msgspec.field(default_factory=MinifluxFeed)

    def item(self) -> Item:
        return Item(
            origin=Origin(self.feed.feed_url, self.feed.title, self.feed.site_url),
            link=self.url or "",
            title=self.title or "",
            authors=[self.author or ""],
            categories=self.tags or [],
            published=moment(self.published_at),
            content=_unproxied(self.content or "", html=True),
            enclosures=[each.as_enclosure() for each in self.enclosures or []],
            is_read=self.status != "unread",
            starred=self.starred,
        )
