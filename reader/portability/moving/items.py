"""Another reader's article, whichever reader it was. Child processes load this, so it has no Django."""

from datetime import datetime
from typing import Any, NamedTuple

from msgspec import Struct

from reader.ingest.prepare import rows_of, sample_of
from reader.parse.entries import Draft
from reader.parse.feed import clean
from reader.parse.links import absolute
from reader.text.language import language_of


class Origin(NamedTuple):
    """The feed that an item came from. Some exports name none."""

    url: str = ""
    title: str = ""
    site: str = ""


class Item(Struct, kw_only=True):
    """A `reader.parse.entries.Item`, and what the reader had done with it."""

    origin: Origin = Origin()
    guid: str = ""  # the publisher's, which few readers keep
    link: str = ""
    title: str = ""
    authors: list[str] = []
    categories: list[str] = []  # the publisher's
    published: datetime | None = None
    content: str = ""
    summary: str = ""
    enclosures: list[tuple[str, str]] = []

    is_read: bool = False
    starred: bool = False
    marked_at: datetime | None = None
    labels: list[str] = []
    may_be_folders: bool = False  # its labels, as Google Reader's protocol writes both alike
    has_note: bool = False
    same_as: dict[str, Any] = {}  # the identifying columns of the stored article that it is known to be

    @property
    def digest(self) -> int:
        return 0

    @property
    def is_kept(self) -> bool:
        return self.starred or bool(self.labels)

    def read(self) -> Draft:
        link = absolute(self.link, "")
        return Draft(
            guid=self.guid,
            link=link,
            title=self.title,
            authors=self.authors,
            categories=self.categories,
            dates=[date.isoformat() for date in (self.published, self.marked_at) if date],
            content=self.content,
            summary=self.summary,
            images=[],
            enclosures=self.enclosures,
            base=link,
            language="",
        )


def cleaned(items: list[Item], feed_title: str) -> list[tuple[dict[str, Any], bool]]:
    """Each item's columns as a refresh would store them, and whether its text was too large."""
    entries = [clean(item) for item in items]
    language, found = language_of("", sample_of(entries)), []
    for entry in entries:
        columns = rows_of(entry, language, feed_title).article
        columns["features"] = columns["features"].splitlines()
        found.append(
            (columns | {"content": entry.content, "enclosures": [*entry.enclosures]}, entry.oversized)
        )
    return found
