"""Save, like, share, dislike and read, for one article or for many. Also Undo."""

from datetime import date, datetime, time

from django.core.signing import BadSignature
from django.http import HttpResponse
from django.shortcuts import render
from django.utils import timezone
from django.views.decorators.http import require_POST, require_safe

from reader.articles import events
from reader.articles.previews import previews_of
from reader.errors import Refusal
from reader.kinds import EVENTS
from reader.models import Article
from reader.ranking import teaching
from reader.ranking.profile import own_features
from reader.ranking.shelf import CurrentShelf
from reader.runtime.worker import wake
from reader.tasks import explain_shelf
from reader.text.numbers import count
from reader.web.notices import done, say, signer
from reader.web.request import Request, ids, number, origin, scope_of, text


@require_POST
def mark(request: Request) -> HttpResponse:
    """A button names the state that it wants ("812 saved on"), so a repeated request changes nothing.

    "812 read glance" opens an article without teaching anything.
    """
    match text(request.POST, "mark").split():
        case [digits, kind, "on" | "off" | "glance" as wanted] if (
            digits.isdecimal() and len(digits) < 18 and kind in EVENTS
        ):
            pk = int(digits)
        case _:
            raise Refusal("That is not something that can be done with an article.")
    message, undo = "", None
    if wanted == "off":
        if at := events.take_back(request.user, pk, kind):
            message, undo = EVENTS[kind].taken_back, {"withdrawn": at.isoformat()}
    else:
        events.record(request.user, pk, kind, teaches=wanted == "on")
    wake(explain_shelf, request.user.pk)  # so that the next page finds the shelf ranked
    if (kind, wanted) == ("separated", "on"):
        return done(request, "It now has a card of its own.", {"event": [pk, kind]})
    if kind == "lowered":
        return done(request, message, undo)
    disliked = (kind, wanted) == ("disliked", "on")
    if not request.htmx and disliked:  # its Why? has the offers
        return done(request, "It has left your shelf.", {"event": [pk, kind]}, to=f"/articles/{pk}/why/")
    if not request.htmx:
        return done(request, message, undo, to=f"{origin(request)}#card-{pk}")
    say(request, message, undo)
    context: dict[str, object] = {
        "articles": previews_of(request.user, [pk]),
        "here": message and origin(request),
    }
    if disliked:
        context["turn_down"] = own_features(CurrentShelf(request.user).snapshot, pk)
    return render(request, "parts/marked.html", context)


@require_safe
def current(request: Request) -> HttpResponse:
    """The buttons as they are now, for a page that the browser has kept."""
    shown = Article.objects.visible_to(request.user).filter(pk__in=ids(request.GET, "ids")[:1000])
    previews = previews_of(request.user, list(shown.values_list("pk", flat=True)))
    return render(request, "parts/marked.html", {"articles": previews})


@require_POST
def skip(request: Request) -> HttpResponse:
    chosen = ids(request.POST, "ids") if "ids" in request.POST else _in_scope(request)
    if text(request.POST, "unread"):
        marked, at = events.take_back_all(request.user, chosen, "read")
        return done(request, f"Marked {count(marked, 'article')} unread.", {"withdrawn": at.isoformat()})
    marked, at = events.record_all(request.user, chosen, "skipped")
    if not marked:
        return done(request, "There was nothing unread to mark.")
    return done(request, f"Marked {count(marked, 'article')} read.", {"skipped": at.isoformat()})


def _in_scope(request: Request) -> list[int]:
    scope, day = scope_of(request.POST), text(request.POST, "before")
    try:
        before = timezone.make_aware(datetime.combine(date.fromisoformat(day), time())) if day else None
    except ValueError:
        raise Refusal("Write the date as year-month-day, such as 2027-01-31.") from None
    snapshot = CurrentShelf(request.user).snapshot
    corpus, wanted = snapshot.corpus, snapshot.latest(scope)
    if before:
        wanted &= corpus.articles["published"] < before.timestamp()
    if last := number(request.POST, "last"):  # the highest id when the page was drawn
        wanted &= corpus.ids <= last
    return corpus.ids[wanted].tolist()


@require_POST
def undo(request: Request) -> HttpResponse:
    try:
        action = signer(request).unsign_object(text(request.POST, "undo"))
    except BadSignature:
        action = None
    match action:
        case {"changes": changes}:
            undone: object = teaching.undo(request.user, [teaching.Change(*change) for change in changes])
            lowered = action.get("lowered")
            if lowered and events.take_back(request.user, lowered, "lowered") and not undone:
                return done(request, "The card is back, but the reason has been changed since.")
        case {"event": [article, kind]}:
            undone = events.take_back(request.user, article, kind)
        case {"skipped": at}:
            undone = events.take_back_recorded(request.user, "skipped", at)
        case {"withdrawn": at}:
            undone = events.put_back(request.user, at)
        case _:
            raise Refusal("That can no longer be undone.")
    return done(request, "Undone." if undone else "That has been changed since, so it is left as it is now.")
