"""Latest, Saved, History and Disliked."""

from datetime import datetime

from django.http import HttpResponse
from django.shortcuts import render
from django.utils.dateparse import parse_datetime
from django.views.decorators.http import require_safe

from reader.shelf import lists
from reader.shelf.build import Edition
from reader.shelf.items import items_of
from reader.web.jinja import address
from reader.web.request import Request, number, text
from reader.web.scope import Scope, folders_of

_TITLES = {
    "saved": ("Saved", "Nothing is saved yet. Press Save on a card to keep it here for good."),
    "read": ("History", "The articles that you open will be listed here."),
    "disliked": (
        "Disliked",
        "You have not disliked anything. A disliked article leaves the shelf and is listed here.",
    ),
}


@require_safe
def latest(request: Request) -> HttpResponse:
    state, scope, everything = Edition(request.user).state, Scope.of(request.GET), "all" in request.GET
    listed = state.within(scope.folder, scope.feed) & ~state.muted
    shown, after = lists.newest(
        state, listed if everything else listed & state.unread, number(request.GET, "after")
    )
    context = {
        "items": items_of(request.user, shown),
        "older": after
        and address("/latest/", folder=scope.folder, feed=scope.feed, all=int(everything), after=after),
        "scope": scope,
        "title": scope.title(request.user),
        "folders": folders_of(request.user),
        "everything": everything,
        "unread": int((listed & state.unread).sum()),
        "last": int(state.corpus.ids.max(initial=0)),
    }
    return render(request, "latest.html", context)


@require_safe
def marked(request: Request, kind: str) -> HttpResponse:
    at, article = _moment(text(request.GET, "at")), number(request.GET, "after")
    shown, after = lists.marked(request.user, kind, (at, article) if at and article else None)
    context = {
        "items": items_of(request.user, shown),
        "older": after and address(request.path, at=after[0].isoformat(), after=after[1]),
    }
    return render(request, "list.html", context | dict(zip(("title", "empty"), _TITLES[kind], strict=True)))


def _moment(value: str) -> datetime | None:
    try:
        return parse_datetime(value) if value.endswith("+00:00") else None
    except ValueError:
        return None
