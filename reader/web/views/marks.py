"""Save, like, share, dislike and read, for one article."""

from django.http import HttpResponse
from django.utils import timezone
from django.views.decorators.http import require_POST

from reader.articles import events
from reader.errors import Refusal
from reader.kinds import EVENTS
from reader.ranking.profile import own_features
from reader.ranking.shelf import CurrentShelf
from reader.text.numbers import count
from reader.web.notices import done, in_place, notice, then_explain
from reader.web.request import Request, ShelfPage, number, origin, text


@require_POST
def mark(request: Request) -> HttpResponse:
    """A button names the state that it wants ("812 saved on"), so a repeated request changes nothing.

    "812 read glance" opens an article without teaching anything. With `quiet` there is no notice.
    """
    match text(request.POST, "mark").split():
        case [digits, kind, "on" | "off" | "glance" as wanted] if (
            digits.isdecimal() and len(digits) < 18 and kind in EVENTS
        ):
            pk = int(digits)
        case _:
            raise Refusal("That is not something that can be done with an article.")
    message, undo = _take_back(request, pk, kind) if wanted == "off" else _record(request, pk, kind, wanted)
    response = _answer(request, pk, message, undo, disliked=(kind, wanted) == ("disliked", "on"))
    return then_explain(request, response)  # so that the next page finds the shelf ranked


def _answer(
    request: Request, pk: int, message: str, undo: dict[str, object] | None, *, disliked: bool
) -> HttpResponse:
    if "quiet" in request.POST:
        return in_place(request, None)
    if not request.htmx:  # its Why? has the offers
        return done(request, message, undo, f"/articles/{pk}/why/" if disliked else origin(request, card=pk))
    said = notice(request, message, undo) if undo else None
    if disliked:
        return in_place(request, said, pk, own_features(CurrentShelf(request.user).snapshot, pk))
    return in_place(request, said)


def _record(request: Request, pk: int, kind: str, wanted: str) -> tuple[str, dict[str, object] | None]:
    """Only on the shelf does a card stand for its whole story."""
    user, at, place = request.user, timezone.now(), number(request.POST, "place")
    alone = not ShelfPage.pressed_on(request)
    marked = events.record(
        user, pk, kind, at, teaches=wanted == "on", place=place and min(place, 10**6), alone=alone
    )
    if wanted == "glance" and not marked:
        events.reopen(user, pk)
    others = f", with {count(marked - 1, 'other article')} on the same story" if marked > 1 else ""
    return f"{EVENTS[kind].done[:-1]}{others}.", {"recorded": [kind, at.isoformat()]} if marked else None


def _take_back(request: Request, pk: int, kind: str) -> tuple[str, dict[str, object] | None]:
    at = events.take_back(request.user, pk, kind)
    return (EVENTS[kind].taken_back, {"withdrawn": at.isoformat()}) if at else ("", None)


@require_POST
def current(request: Request) -> HttpResponse:
    """For a page that the reader comes back to. It is a POST only for its length."""
    return in_place(request, None)
