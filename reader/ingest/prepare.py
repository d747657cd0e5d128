"""From a feed's bytes to the rows to store. This runs in child processes, without Django.

The parsers are imported inside the functions, so that the parent, which only names them, never loads them.
"""

from collections import defaultdict
from dataclasses import replace
from datetime import datetime
from typing import Any, NamedTuple

from reader.fetch.schedule import RECENT
from reader.parse.entries import Entry

COMPARED = ("guid", "link", "title", "published", "digest", "fingerprint")  # as in identity.Known
SHOWN = ("summary", "author", "image", "duration", "comments")


class Stored(NamedTuple):
    """One of the feed's articles, as a file is compared with it."""

    id: int
    compared: tuple[Any, ...]
    purged: bool
    listed: bool
    owner: int | None
    stands_for: int | None


class Rows(NamedTuple):
    """The columns that an entry decides."""

    article: dict[str, Any]
    body: dict[str, Any]
    uploads: list[int]  # readers' own articles that are this entry too


class Prepared(NamedTuple):
    feed: dict[str, Any]  # columns of the feed
    new: list[Rows]
    edited: dict[int, Rows]
    unlisted: list[int]  # in the last file and not in this one
    relisted: list[int]

    @property
    def changes_articles(self) -> bool:
        return bool(self.new or self.edited or self.unlisted or self.relisted)


def prepare(
    body: bytes, content_type: str, url: str, language: str, stored: list[Stored], now: datetime
) -> Prepared:
    """`language` is the feed's, if an earlier fetch has settled it."""
    from reader.parse.feed import parse
    from reader.parse.identity import Known, among_uploads, reconcile
    from reader.text.language import language_of

    document = parse(body, content_type, url)
    known: dict[int | None, list[Known]] = defaultdict(list)  # by owner
    standing: dict[int, list[int]] = defaultdict(list)
    for article in stored:
        if article.stands_for:
            standing[article.stands_for].append(article.id)
        else:
            known[article.owner].append(Known._make([article.id, *article.compared, article.purged]))
    shared = known.pop(None, [])
    new, edited, listed = reconcile(document.items, shared, now)
    # An entry without a date has just been given `now`, which says nothing of whether it was uploaded.
    as_listed = [replace(entry, published=None) if entry.published == now else entry for entry in new]
    uploaded = [among_uploads(as_listed, shared, uploads) for uploads in known.values()]
    if new and not language:
        language = language_of(document.language, sample_of(new))

    def rows(entry: Entry, uploads: list[int]) -> Rows:
        return rows_of(entry, language, document.title)._replace(uploads=uploads)

    listed |= {upload for pk in listed for upload in standing.get(pk, [])}
    listed |= {upload for found in uploaded for upload in found.values()}
    dates = [article.published for article in shared] + [entry.published or now for entry in new]
    feed = {"title": document.title, "site": document.site, "icon": document.icon, "language": language}
    return Prepared(
        feed | {"ttl": document.ttl or 0, "recent_since": min(sorted(dates)[-RECENT:], default=None)},
        [rows(entry, [found[n] for found in uploaded if n in found]) for n, entry in enumerate(new)],
        {pk: rows(entry, standing[pk]) for pk, entry in edited},
        unlisted=[article.id for article in stored if article.listed and article.id not in listed],
        relisted=[article.id for article in stored if not article.listed and article.id in listed],
    )


def sample_of(entries: list[Entry]) -> str:
    """Enough text to tell a feed's language by."""
    return "\n".join(f"{entry.title}\n{entry.text[:300]}" for entry in entries[:20])


def rows_of(entry: Entry, language: str, feed_title: str) -> Rows:
    from reader.text.features import features
    from reader.text.plain import minutes

    found = features(
        title=entry.title,
        text=entry.text,
        link=entry.link,
        author=entry.author,
        categories=entry.categories,
        language=language,
        feed_title=feed_title,
    )
    article = {name: getattr(entry, name) for name in (*COMPARED, *SHOWN)}
    return Rows(
        article | {"minutes": minutes(entry.text), "features": "\n".join(found)},
        {
            "title": entry.title,
            "text": entry.text,
            "content": entry.content,
            "enclosures": list(entry.enclosures),
        },
        [],
    )


def title_of(body: bytes, content_type: str, url: str) -> str:
    from reader.parse.feed import parse

    return parse(body, content_type, url).title
