"""Which of a feed's items are new, and which are articles already stored."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from datetime import datetime
from typing import NamedTuple

from reader.feeds.entries import Entry, Item
from reader.feeds.parse import clean


class Known(NamedTuple):
    """A stored article. All but `id` are its entry's fields, as last returned by `reconcile`."""

    id: int
    guid: str
    link: str
    title: str
    published: datetime
    digest: int  # 0 for an article that came from elsewhere, such as an import
    fingerprint: int  # likewise


class Changes(NamedTuple):
    new: list[Entry]  # in the feed's order; here and in `edited`, `published` is never None
    edited: list[tuple[int, Entry]]
    listed: set[int]  # the known articles that the feed still lists


def reconcile(items: Sequence[Item], known: Iterable[Known], now: datetime) -> Changes:
    known = list(known)
    by_digest = {article.digest: article for article in known}
    by_key = {(article.link, article.title): article for article in known}
    changes = Changes([], [], set())
    for digest, item in {item.digest: item for item in items}.items():
        if digest in by_digest:
            changes.listed.add(by_digest[digest].id)
            continue
        entry = clean(item)
        if article := by_key.get((entry.link, entry.title)):
            changes.listed.add(article.id)
            changes.edited.append((article.id, replace(entry, published=article.published)))
        else:
            changes.new.append(replace(entry, published=min(entry.published or now, now)))
    return changes
