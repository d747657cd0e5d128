"""A reader's kept searches, tags, folders and feeds with their counts, as every page lists them."""

from collections import Counter, defaultdict

from django.template.loader import render_to_string
from django.utils.safestring import SafeString

from reader.articles import saved
from reader.articles.query import Holdings
from reader.ranking.shelf import CurrentShelf
from reader.web.kept import kept
from reader.web.request import Request


def list_counts(holdings: Holdings) -> Counter[str]:
    """By the names that `data-count` has in the templates. Those at zero are left out."""
    counts, listed = Counter[str](), holdings.unread & ~holdings.muted
    for pk, unread in holdings.count_by_feed(listed).items():
        for name in "all", f"folder:{holdings.feeds[pk].folder}", f"feed:{pk}":
            counts[name] += unread
    for query in holdings.searches:
        counts[f"query:{query}"] = int(listed[holdings.rows_with(f"query:{query}")].sum())
    return counts + saved.counts(holdings)


def sidebar(request: Request, current: CurrentShelf | None = None) -> SafeString:
    """Its links keep to the order that the reader is in: by date in Latest, and otherwise ranked."""
    user, path = request.user, "/latest/" if request.path == "/latest/" else "/"
    shelf = current or CurrentShelf(user)

    def draw() -> str:
        folders = defaultdict(list)
        for pk, feed in sorted(shelf.snapshot.feeds.items(), key=lambda pair: pair[1].title.casefold()):
            folders[feed.folder].append((pk, feed))
        counts = list_counts(shelf.snapshot)
        context = {"user": user, "path": path, "folders": folders, "counts": counts}
        context |= {"total": len(shelf.snapshot.feeds), "searches": shelf.snapshot.searches}
        tags = [tag for tag in shelf.snapshot.tags if counts[f"saved:{tag}"] or counts[f"done:{tag}"]]
        context["tags"] = sorted(tags, key=str.casefold)
        return render_to_string("parts/sidebar.html", context)

    return SafeString(kept(shelf, ("sidebar", path), draw))
