"""Bytes to a document of raw items, and a raw item to a clean entry."""

import io
from dataclasses import dataclass
from datetime import UTC, datetime

import feedparser

from reader.feeds.entries import Document, Draft, Entry, Item, NotAFeed, hash64
from reader.feeds.links import first
from reader.feeds.sanitise import plain, sanitise

__all__ = ["Document", "NotAFeed", "clean", "parse"]


@dataclass(frozen=True)
class XmlItem:
    digest: int
    draft: Draft

    def read(self) -> Draft:
        return self.draft


def parse(body: bytes, content_type: str, url: str) -> Document:
    parsed = feedparser.parse(
        io.BytesIO(body), response_headers={"content-type": content_type}, sanitize_html=False
    )
    if not parsed.get("version"):
        raise NotAFeed("This address is not a feed.")
    items: list[Item] = []
    for e in parsed.entries:
        dates = (
            [datetime(*e.published_parsed[:6], tzinfo=UTC).isoformat()] if e.get("published_parsed") else []
        )
        draft = Draft(
            e.get("id", ""),
            [e.get("link", "")],
            e.get("title", ""),
            [],
            [],
            dates,
            e.get("summary", ""),
            "",
            [],
            [],
            url,
            "",
        )
        items.append(XmlItem(hash64(repr(draft).encode()), draft))
    feed = parsed.feed
    return Document(
        feed.get("title", ""), first([feed.get("link", "")], url), "", feed.get("language", ""), None, items
    )


def clean(item: Item) -> Entry:
    draft = item.read()
    content = sanitise(draft.content, draft.base)
    text = plain(content)
    published = datetime.fromisoformat(draft.dates[0]) if draft.dates else None
    title = draft.title or text[:80] or "Untitled"
    link = first(draft.links, draft.base)
    return Entry(
        draft.guid,
        link,
        title,
        "",
        (),
        published,
        content,
        text,
        text[:300],
        "",
        (),
        item.digest,
        hash64(text.encode()),
    )
