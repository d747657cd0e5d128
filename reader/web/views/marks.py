"""Save, like, share, dislike and read, for one article or for many. Also Undo."""

from datetime import date, datetime, time, timedelta

from django.core.signing import BadSignature
from django.http import HttpResponse
from django.shortcuts import render
from django.utils import timezone
from django.views.decorators.http import require_POST

from reader.articles import events
from reader.errors import Refusal
from reader.kinds import EVENTS
from reader.ranking import teaching
from reader.ranking.edition import Edition
from reader.ranking.profile import own_features
from reader.ranking.shelf import CurrentShelf
from reader.runtime.worker import wake
from reader.tasks import explain_shelf
from reader.text.numbers import count
from reader.web.notices import done, done_in_bulk, in_place, last_bulk_mark, notice, signer
from reader.web.request import Request, ShelfPage, ids, number, origin, scope_of, text

AGES = {"day": timedelta(days=1), "week": timedelta(days=7)}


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
    wake(explain_shelf, request.user.pk)  # so that the next page finds the shelf ranked
    disliked = (kind, wanted) == ("disliked", "on")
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


@require_POST
def skip(request: Request) -> HttpResponse:
    if unread := text(request.POST, "unread"):
        return _mark_unread(request, _chosen(request), unread)
    marked, at = events.record_all(request.user, _chosen(request), "skipped")
    if "quiet" in request.POST:
        return in_place(request, None)
    if not marked:
        return done(request, "There was nothing unread to mark.")
    undo = {"recorded": ["skipped", at.isoformat()]}
    return done_in_bulk(request, f"Marked {count(marked, 'article')} read.", undo)


def _mark_unread(request: Request, chosen: list[int], which: str) -> HttpResponse:
    """If that would take any out of History, the reader first chooses "all" or "unopened"."""
    snapshot = CurrentShelf(request.user).snapshot
    opened = set(snapshot.corpus.ids[snapshot.marked("read")].tolist()).intersection(chosen)
    if opened and which not in ("all", "unopened"):
        fields = {
            name: text(request.POST, name)
            for name in ("ids", "folder", "feed", "subject", "older", "before", "last")
        }
        return render(
            request, "mark_unread.html", {"opened": len(opened), "fields": fields, "here": origin(request)}
        )
    spared = opened if which == "unopened" else set()
    marked, at = events.take_back_all(request.user, [pk for pk in chosen if pk not in spared], "read")
    if not marked:
        return done(request, "There was nothing read to mark.")
    return done_in_bulk(request, f"Marked {count(marked, 'article')} unread.", {"withdrawn": at.isoformat()})


def _chosen(request: Request) -> list[int]:
    page, current = ShelfPage.pressed_on(request), CurrentShelf(request.user)
    if "ids" in request.POST:
        chosen = ids(request.POST, "ids")
        return events.with_stories(request.user, chosen[: events.BATCH]) if page else chosen
    corpus = current.snapshot.corpus
    if "rest" in request.POST and page:
        wanted = Edition(current, page.scope, page.seen + page.shown, 0).rest
    else:
        wanted = current.snapshot.latest(scope_of(request.POST))
    if before := _before(request):
        wanted &= corpus.articles["published"] < before.timestamp()
    # The highest id when the page was drawn: what has arrived since is spared.
    if last := number(request.POST, "last") or number(request.POST, "rest"):
        wanted &= corpus.ids <= last
    return corpus.ids[wanted].tolist()


def _before(request: Request) -> datetime | None:
    day, age = text(request.POST, "before"), AGES.get(text(request.POST, "older"))
    if not day:
        return timezone.now() - age if age else None
    try:
        return timezone.make_aware(datetime.combine(date.fromisoformat(day), time()))
    except ValueError:
        raise Refusal("Write the date as year-month-day, such as 2027-01-31.") from None


@require_POST
def undo(request: Request) -> HttpResponse:
    token = text(request.POST, "undo")
    try:
        action = signer(request).unsign_object(token)
    except BadSignature:
        action = None
    said = "Undone."
    if (bulk := last_bulk_mark(request)) and bulk.undo == token:
        said = f"Undone: {bulk.message[0].lower()}{bulk.message[1:]}"
        del request.session["bulk"]
    match action:
        case {"changes": changes}:
            undone: object = teaching.undo(request.user, [teaching.Change(*change) for change in changes])
            lowered = action.get("lowered")
            if lowered and events.take_back(request.user, lowered, "lowered") and not undone:
                return done(request, "The card is back, but the reason has been changed since.")
        case {"recorded": [kind, at]}:
            undone = events.take_back_recorded(request.user, kind, at)
        case {"withdrawn": at}:
            undone = events.put_back(request.user, at)
        case _:
            raise Refusal("That can no longer be undone.")
    return done(request, said if undone else "That has been changed since, so it is left as it is now.")
