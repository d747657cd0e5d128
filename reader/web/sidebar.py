"""A reader's kept searches, tags, folders and feeds with their counts, as every page lists them."""

import re
from collections import Counter, defaultdict
from functools import lru_cache
from html import unescape

from django.template.loader import render_to_string
from django.utils.safestring import SafeString

from reader.articles import saved
from reader.articles.query import Followed, Holdings
from reader.models import User
from reader.ranking.cache import READERS
from reader.ranking.shelf import CurrentShelf
from reader.web.kept import kept

COUNT = re.compile(r'(?<= data-count=")([^"]*)">')  # a name cannot fake this, as its quotes are escaped


def list_counts(holdings: Holdings) -> Counter[str]:
    """By the names that `data-count` has in the templates. Those at zero are left out."""
    counts, listed = Counter[str](), holdings.unread & ~holdings.muted
    for pk, unread in holdings.count_by_feed(listed).items():
        for name in "all", f"folder:{holdings.feeds[pk].folder}", f"feed:{pk}":
            counts[name] += unread
    for query in holdings.searches:
        counts[f"query:{query}"] = int(listed[holdings.rows_with(f"query:{query}")].sum())
    return counts + saved.counts(holdings)


def sidebar(user: User, page: str, current: CurrentShelf | None = None) -> SafeString:
    """Its links keep to the order that the reader is in: by date in Latest, and otherwise ranked."""
    shelf, path = current or CurrentShelf(user), "/latest/" if page == "/latest/" else "/"

    def draw() -> str:
        snapshot, counts = shelf.snapshot, list_counts(shelf.snapshot)
        tags = tuple(tag for tag in snapshot.tags if counts[f"saved:{tag}"] or counts[f"done:{tag}"])
        feeds, searches = tuple(snapshot.feeds.items()), tuple(snapshot.searches)
        parts = _without_counts(user, user.show_counts, path, feeds, searches, tags)
        return "".join(f"{html}{counts[name]:,}" if counts[name] else html for html, name in parts)

    return SafeString(kept(shelf, ("sidebar", path), draw))


@lru_cache(2 * READERS)
def _without_counts(
    user: User,
    show_counts: bool,
    path: str,
    feeds: tuple[tuple[int, Followed], ...],
    searches: tuple[str, ...],
    tags: tuple[str, ...],
) -> list[tuple[str, str]]:
    """Pieces of HTML, each with the name of the count that follows it. Only counts change with each mark."""
    folders = defaultdict(list)
    for pk, feed in sorted(feeds, key=lambda pair: pair[1].title.casefold()):
        folders[feed.folder].append((pk, feed))
    context = {"user": user, "show_counts": show_counts, "path": path, "folders": folders}
    context |= {"total": len(feeds), "searches": searches, "tags": sorted(tags, key=str.casefold)}
    *pieces, end = COUNT.split(render_to_string("parts/sidebar.html", context))
    pairs = zip(pieces[::2], pieces[1::2], strict=True)
    return [*((f'{html}{name}">', unescape(name)) for html, name in pairs), (end, "")]
