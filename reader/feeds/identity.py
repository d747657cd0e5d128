"""Which of a feed's items are new, and which are articles already stored."""

import time
from collections.abc import Iterable, Sequence
from dataclasses import replace
from datetime import datetime
from typing import NamedTuple

from reader.feeds import limits
from reader.feeds.entries import Entry, Item
from reader.feeds.evidence import pairs
from reader.feeds.marks import Marks, marks, repeats
from reader.feeds.parse import UNTITLED, clean


class Known(NamedTuple):
    """A stored article. All but `id` are its entry's fields, as last returned by `reconcile`."""

    id: int
    guid: str
    link: str
    title: str
    published: datetime
    digest: int  # 0 for an article that came from elsewhere, such as an import
    fingerprint: int  # likewise
    purged: bool = False  # if so, it is returned as edited whenever it is listed, to get its text back


class Changes(NamedTuple):
    new: list[Entry]  # in the feed's order; here and in `edited`, `published` is never None
    edited: list[tuple[int, Entry]]
    listed: set[int]  # the known articles that the feed still lists


def reconcile(items: Sequence[Item], known: Iterable[Known], now: datetime) -> Changes:
    """Raises OverLimit. An article's date never moves forward, and is never after it was first seen."""
    stored = {article.id: article for article in known}
    by_digest = {article.digest: article for article in stored.values()}
    distinct = {item.digest: item for item in items}
    unchanged = [by_digest[digest] for digest in distinct if digest in by_digest]
    changes = Changes([], [], {article.id for article in unchanged})
    for entry in _cleaned(distinct[article.digest] for article in unchanged if article.purged):
        article = by_digest[entry.digest]
        changes.edited.append((article.id, replace(entry, published=article.published)))
    entries = _cleaned(item for digest, item in distinct.items() if digest not in by_digest)
    if not entries:
        return changes

    old = {article.id: _marks(article) for article in stored.values()}
    # An unchanged item is cleaned only if it may have been listed a second time.
    titles = {entry.title for entry in entries}
    namesakes = _cleaned(distinct[article.digest] for article in unchanged if article.title in titles)
    others = [old[article.id] for article in unchanged if article.title not in titles]
    again = repeats([_marks(entry) for entry in namesakes + entries], others)
    entries = [entry for place, entry in enumerate(entries, len(namesakes)) if place not in again]

    imported = {article.id for article in stored.values() if not article.digest}
    paired = pairs([_marks(entry) for entry in entries], old, changes.listed, imported)
    for number, entry in enumerate(entries):
        latest = stored[paired[number]].published if number in paired else now
        if not entry.published or entry.published > latest:
            entry = replace(entry, published=latest)
        if number in paired:
            changes.edited.append((paired[number], entry))
        else:
            changes.new.append(entry)
    changes.listed.update(paired.values())
    return changes


def among_uploads(new: list[Entry], shared: list[Known], uploads: list[Known]) -> dict[int, int]:
    """The id of the article that one reader has uploaded already, by the new entry's place."""
    if not new:
        return {}
    known = {article.id: _marks(article) for article in shared + uploads}
    return pairs([_marks(entry) for entry in new], known, {article.id for article in shared}, set(known))


def _cleaned(items: Iterable[Item]) -> list[Entry]:
    start, size, entries = time.thread_time(), 0, []
    for item in items:
        entries.append(clean(item))
        limits.CLEAN_CHARACTERS.check(size := size + len(entries[-1].content))
        limits.SECONDS.check(time.thread_time() - start)
    return [entry for entry in entries if not _blank(entry)]


def _marks(article: Entry | Known) -> Marks:
    return marks(article.guid, article.link, article.title, article.published, article.fingerprint)


def _blank(entry: Entry) -> bool:
    return not (entry.guid or entry.link or entry.published or entry.fingerprint) and entry.title == UNTITLED
