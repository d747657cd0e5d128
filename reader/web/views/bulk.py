"""Marking many articles read or unread at once."""

from datetime import date, datetime, time, timedelta

from django.http import HttpResponse
from django.shortcuts import render
from django.utils import timezone
from django.views.decorators.http import require_POST

from reader.articles import events
from reader.errors import Refusal
from reader.ranking.edition import Edition
from reader.ranking.shelf import CurrentShelf
from reader.text.numbers import count
from reader.web.notices import done, done_in_bulk, in_place
from reader.web.request import Request, ShelfPage, ids, number, origin, scope_of, text

AGES = {"day": timedelta(days=1), "week": timedelta(days=7)}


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
