"""Save, like, share, dislike and read: for one article, or for many."""

from datetime import UTC, date, datetime, time

from django.db.models import QuerySet
from django.http import HttpResponse
from django.shortcuts import render
from django.utils import timezone
from django.views.decorators.http import require_POST

from reader.errors import Refusal
from reader.models import Article, Event
from reader.shelf import events
from reader.shelf.items import items_of
from reader.shelf.wording import count
from reader.tasks.shelf import explain_shelf
from reader.tasks.wake import wake
from reader.web.notices import done
from reader.web.request import Request, ids, text
from reader.web.scope import Scope


@require_POST
def mark(request: Request) -> HttpResponse:
    """A button names the state that it wants ("812 saved on"), so a double click cannot toggle twice."""
    match text(request.POST, "mark").split():
        case [pk, kind, "on" | "off" as wanted] if (
            pk.isdecimal() and len(pk) < 18 and kind in events.ONE_BY_ONE
        ):
            (events.record if wanted == "on" else events.take_back)(request.user, int(pk), kind)
        case _:
            raise Refusal("That is not something that can be done with an article.")
    wake(explain_shelf, request.user.pk)  # so that the next page finds the shelf ranked
    if request.htmx and kind in events.MARKS:
        return render(request, "parts/marked.html", {"item": items_of(request.user, [int(pk)])[0]})
    return done(request, "It now has a card of its own." if (kind, wanted) == ("separated", "on") else "")


@require_POST
def skip(request: Request) -> HttpResponse:
    """Mark many articles read, or unread. Marking in bulk teaches nothing."""
    articles = _chosen(request)
    if text(request.POST, "unread"):
        removed = events.mark_unread(request.user, articles)
        return done(request, f"Marked {count(len(removed), 'article')} unread.", {"read": removed})
    marked, at = events.record_all(request.user, articles, Event.Kind.SKIPPED)
    if not marked:
        return done(request, "There was nothing unread to mark.")
    return done(request, f"Marked {count(marked, 'article')} read.", {"skipped": at.isoformat()})


def _chosen(request: Request) -> QuerySet[Article]:
    articles, scope = Article.objects.followed_by(request.user), Scope.of(request.POST)
    if "ids" in request.POST:
        return articles.filter(pk__in=ids(request.POST, "ids"))
    if scope.feed:
        articles = articles.filter(feed=scope.feed)
    elif scope.folder:
        articles = articles.filter(
            feed__in=request.user.subscriptions.filter(folder=scope.folder).values("feed")
        )
    try:
        if drawn := text(request.POST, "drawn"):  # what has arrived since was never on the page
            articles = articles.filter(first_seen__lte=datetime.fromtimestamp(float(drawn), UTC))
        if before := text(request.POST, "before"):
            midnight = timezone.make_aware(datetime.combine(date.fromisoformat(before), time()))
            articles = articles.filter(published__lt=midnight.astimezone(UTC))
    except (ValueError, OverflowError):
        raise Refusal("Write the date as year-month-day, such as 2027-01-31.") from None
    return articles
