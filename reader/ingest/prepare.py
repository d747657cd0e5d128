"""From a feed's bytes to the rows to store. This runs in child processes, without Django.

The parsers are imported inside the functions, so that the parent, which only names them, never loads them.
"""

from datetime import datetime
from typing import Any, NamedTuple

from reader.feeds.entries import Entry
from reader.feeds.schedule import RECENT

KNOWN = ("id", "guid", "link", "title", "published", "digest", "fingerprint")  # as in identity.Known


class Rows(NamedTuple):
    """The columns that an entry decides."""

    article: dict[str, Any]
    body: dict[str, Any]


class Prepared(NamedTuple):
    feed: dict[str, Any]  # columns of the feed
    new: list[Rows]
    edited: dict[int, Rows]
    listed: set[int]


def prepare(
    body: bytes, content_type: str, url: str, language: str, known: list[tuple[Any, ...]], now: datetime
) -> Prepared:
    """`language` is the feed's, if an earlier fetch has settled it."""
    from reader.feeds.identity import Known, reconcile
    from reader.feeds.parse import parse
    from reader.text.language import language_of

    document = parse(body, content_type, url)
    stored = [Known(*row) for row in known]
    new, edited, listed = reconcile(document.items, stored, now)
    if new and not language:
        language = language_of(document.language, sample_of(new))
    dates = [article.published for article in stored] + [entry.published or now for entry in new]
    feed = {"title": document.title, "site": document.site, "icon": document.icon, "language": language}
    return Prepared(
        feed | {"ttl": document.ttl or 0, "recent_since": min(sorted(dates)[-RECENT:], default=None)},
        [rows_of(entry, language, document.title) for entry in new],
        {pk: rows_of(entry, language, document.title) for pk, entry in edited},
        listed,
    )


def sample_of(entries: list[Entry]) -> str:
    """Enough text to tell a feed's language by."""
    return "\n".join(f"{entry.title}\n{entry.text[:300]}" for entry in entries[:20])


def rows_of(entry: Entry, language: str, feed_title: str) -> Rows:
    from reader.text.features import features
    from reader.text.reading import minutes

    found = features(
        title=entry.title,
        text=entry.text,
        link=entry.link,
        author=entry.author,
        categories=entry.categories,
        language=language,
        feed_title=feed_title,
    )
    article = {name: getattr(entry, name) for name in (*KNOWN[1:], "summary", "author", "image")}
    return Rows(
        article | {"minutes": minutes(entry.text), "features": "\n".join(found)},
        {
            "title": entry.title,
            "text": entry.text,
            "content": entry.content,
            "enclosures": list(entry.enclosures),
        },
    )


def title_of(body: bytes, content_type: str, url: str) -> str:
    from reader.feeds.parse import parse

    return parse(body, content_type, url).title
