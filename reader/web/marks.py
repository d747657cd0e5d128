"""Save, like, share, dislike and read: for one article, or for many."""

from datetime import date, datetime, time

from django.http import HttpResponse
from django.shortcuts import render
from django.utils import timezone
from django.views.decorators.http import require_POST, require_safe

from reader.errors import Refusal
from reader.models import Article, Event
from reader.shelf import bulk, events
from reader.shelf.build import Edition
from reader.shelf.items import items_of
from reader.shelf.wording import count
from reader.tasks.shelf import explain_shelf
from reader.tasks.wake import wake
from reader.web.notices import done, say
from reader.web.request import Request, ids, number, origin, text
from reader.web.scope import Scope

Kind = Event.Kind
_TAKEN_BACK: dict[str, str] = {
    Kind.READ: "Marked unread.",
    Kind.SKIPPED: "Marked unread.",
    Kind.SAVED: "No longer saved.",
    Kind.LIKED: "No longer liked.",
    Kind.SHARED: "No longer shared.",
    Kind.DISLIKED: "No longer disliked.",
    Kind.SEPARATED: "It is part of its story again.",
}


@require_POST
def mark(request: Request) -> HttpResponse:
    """A button names the state that it wants ("812 saved on"), so a repeated request changes nothing."""
    match text(request.POST, "mark").split():
        case [digits, kind, "on" | "off" as wanted] if (
            digits.isdecimal() and len(digits) < 18 and kind in Kind.values
        ):
            pk = int(digits)
        case _:
            raise Refusal("That is not something that can be done with an article.")
    message, undo = "", None
    if wanted == "off":
        if at := events.take_back(request.user, pk, kind):
            message, undo = _TAKEN_BACK[kind], {"withdrawn": at.isoformat()}
    elif kind == Kind.SKIPPED:
        events.require(request.user, pk)
        bulk.skip_story(request.user, pk)
    else:
        events.record(request.user, pk, kind)
    wake(explain_shelf, request.user.pk)  # so that the next page finds the shelf ranked
    if (kind, wanted) == (Kind.SEPARATED, "on"):
        return done(request, "It now has a card of its own.", {"separated": pk})
    if not request.htmx:
        return done(request, message, undo, to=f"{origin(request)}#card-{pk}")
    say(request, message, undo)
    context = {"items": items_of(request.user, [pk]), "here": message and origin(request)}
    return render(request, "parts/marked.html", context)


@require_safe
def current(request: Request) -> HttpResponse:
    """The buttons as they are now, for a page that the browser has kept."""
    shown = Article.objects.visible_to(request.user).filter(pk__in=ids(request.GET, "ids")[:1000])
    items = items_of(request.user, list(shown.values_list("pk", flat=True)))
    return render(request, "parts/marked.html", {"items": items})


@require_POST
def skip(request: Request) -> HttpResponse:
    chosen = ids(request.POST, "ids") if "ids" in request.POST else _in_scope(request)
    if text(request.POST, "unread"):
        marked, at = bulk.mark_unread(request.user, chosen)
        return done(request, f"Marked {count(marked, 'article')} unread.", {"withdrawn": at.isoformat()})
    marked, at = bulk.skip(request.user, chosen)
    if not marked:
        return done(request, "There was nothing unread to mark.")
    return done(request, f"Marked {count(marked, 'article')} read.", {"skipped": at.isoformat()})


def _in_scope(request: Request) -> list[int]:
    scope, day = Scope.of(request.POST), text(request.POST, "before")
    try:
        before = timezone.make_aware(datetime.combine(date.fromisoformat(day), time())) if day else None
    except ValueError:
        raise Refusal("Write the date as year-month-day, such as 2027-01-31.") from None
    return bulk.listed(
        Edition(request.user).state, scope.folder, scope.feed, before, number(request.POST, "last")
    )
