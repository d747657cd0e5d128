"""The lists that are in date order: Latest, History and Disliked."""

from django.http import HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from reader.articles.previews import previews_of
from reader.articles.query import page_of_events
from reader.ingest.health import failing_in
from reader.kinds import EVENTS
from reader.ranking.cache import holdings_of
from reader.ranking.shelf import CurrentShelf
from reader.web.request import Request, address, cursor, number, scope_of, scope_title

_TITLES = {
    "lowered": (
        "Put down",
        "No card has been put down. “Less like this” does that to the card that it is on.",
    ),
    "read": ("History", "The articles that you open will be listed here."),
    "disliked": (
        "Disliked",
        "You have not disliked anything. A disliked article leaves the shelf and is listed here.",
    ),
}


@require_safe
def latest(request: Request) -> HttpResponse:
    current, scope = CurrentShelf(request.user), scope_of(request.GET)
    snapshot = current.snapshot
    listed, everything = snapshot.latest(scope), "all" in request.GET
    shown, after = snapshot.page(
        listed if everything else listed & snapshot.unread, number(request.GET, "after")
    )
    context = {
        "articles": previews_of(request.user, shown),
        "current": current,
        "failing": failing_in(request.user, scope),
        "feeds": snapshot.feeds,
        "older": after and address("/latest/", **scope._asdict(), all=int(everything), after=after),
        "scope": scope,
        "title": scope_title(request.user, scope),
        "everything": everything,
        "unread": int((listed & snapshot.unread).sum()),
        "last": int(snapshot.corpus.ids.max(initial=0)),
    }
    return render(request, "latest.html", context)


@require_safe
def marked(request: Request, kind: str) -> HttpResponse:
    shown, after = page_of_events(request.user, kind, cursor(request.GET))
    context = {
        "articles": previews_of(request.user, list(shown)),
        "feeds": holdings_of(request.user).feeds,
        "verb": EVENTS[kind].verb,
        "times": shown,
        "older": after and address(request.path, at=after[0].isoformat(), after=after[1]),
    }
    return render(request, "list.html", context | dict(zip(("title", "empty"), _TITLES[kind], strict=True)))
