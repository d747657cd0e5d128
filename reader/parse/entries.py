"""What a feed becomes: a document of raw items, each read into a draft and cleaned into an entry."""

from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime
from hashlib import sha256
from typing import Protocol

from reader.parse.limits import Limit


@dataclass(frozen=True, slots=True)
class Entry:
    """An item's cleaned form, which is safe to store and show."""

    guid: str
    link: str
    title: str  # plain text, never empty
    author: str
    categories: tuple[str, ...]
    published: datetime | None  # UTC
    content: str  # clean HTML
    text: str
    summary: str
    image: str
    enclosures: tuple[dict[str, str], ...]  # {"url", "type"}, and a "role" for a spare
    duration: int  # of its sound or video, in seconds; 0 if unknown
    comments: str  # the address of its discussion
    digest: int  # of the raw item
    fingerprint: int  # of what the article says, whatever its GUID, link and date; 0 if it says nothing
    oversized: bool = False  # the body was past a limit; `content`, but not `text`, ends with a note of that


@dataclass(frozen=True, slots=True)
class Draft:
    """An item's fields as the publisher wrote them, whatever the format. Only the link is safe yet."""

    guid: str
    link: str  # already absolute
    title: str  # may hold markup and entities
    authors: list[str]
    categories: list[str]
    dates: list[str]  # best first, like the images
    content: str | Limit  # HTML, or the limit that kept it from being read
    summary: str | Limit
    images: list[str]
    enclosures: list[tuple[str, str]]  # address and media type
    base: str
    language: str
    spares: Collection[str] = ()  # enclosures that are another one again, in a lesser size or format
    duration: str = ""
    comments: str = ""


class Item(Protocol):
    """One raw element of a feed file, not yet read."""

    @property
    def digest(self) -> int: ...

    def read(self) -> Draft: ...


@dataclass(frozen=True, slots=True)
class Document:
    title: str
    site: str
    icon: str
    language: str
    ttl: int | None  # minutes
    items: list[Item]


def hash64(data: bytes) -> int:
    """A hash that fits a database's signed 64-bit column."""
    return int.from_bytes(sha256(data).digest()[:8], signed=True)
