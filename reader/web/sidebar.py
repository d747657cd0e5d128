"""A reader's folders and feeds with their unread counts, as every page lists them."""

from collections import Counter, defaultdict

from django.template.loader import render_to_string
from django.utils.safestring import SafeString

from reader.articles.query import Holdings
from reader.ranking.shelf import CurrentShelf
from reader.web.kept import kept
from reader.web.request import Request


def unread_counts(holdings: Holdings) -> Counter[str]:
    """By the names that `data-count` has in the templates. Those at zero are left out."""
    counts = Counter[str]()
    for pk, unread in holdings.count_by_feed(holdings.unread & ~holdings.muted).items():
        for name in "all", f"folder:{holdings.feeds[pk].folder}", f"feed:{pk}":
            counts[name] += unread
    return counts


def sidebar(request: Request, current: CurrentShelf | None = None) -> SafeString:
    """Its links keep to the order that the reader is in: by date in Latest, and otherwise ranked."""
    user, path = request.user, "/latest/" if request.path == "/latest/" else "/"
    shelf = current or CurrentShelf(user)

    def draw() -> str:
        folders = defaultdict(list)
        for pk, feed in sorted(shelf.snapshot.feeds.items(), key=lambda pair: pair[1].title.casefold()):
            folders[feed.folder].append((pk, feed))
        counts = unread_counts(shelf.snapshot)
        context = {"user": user, "path": path, "folders": folders, "counts": counts}
        return render_to_string("parts/sidebar.html", context | {"total": len(shelf.snapshot.feeds)})

    return SafeString(kept(shelf, ("sidebar", path), draw))
