"""The feeds that a reader follows: their health, names and folders."""

from itertools import groupby

from django.db.models import QuerySet
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, render
from django.utils import timezone
from django.views.decorators.http import require_POST, require_safe

from reader.ingest import subscriptions
from reader.models import Feed, Subscription
from reader.shelf.build import Edition
from reader.shelf.lists import unread_counts
from reader.tasks.feeds import refresh_due
from reader.tasks.wake import wake
from reader.web.notices import done
from reader.web.request import Request, number, text
from reader.web.scope import folders_of


@require_safe
def overview(request: Request) -> HttpResponse:
    followed = sorted(
        _followed(request), key=lambda each: (each.folder.casefold(), each.folder, str(each).casefold())
    )
    context = {
        "folders": [
            (folder, list(members)) for folder, members in groupby(followed, lambda each: each.folder)
        ],
        "total": len(followed),
        "failing": [each for each in followed if each.feed.error and not each.paused],
        "unread": unread_counts(Edition(request.user).state) if request.user.show_counts else {},
        "due": _due(request).count(),
    }
    return render(request, "feeds.html", context)


def one(request: Request, pk: int) -> HttpResponse:
    subscription = get_object_or_404(_followed(request), feed=pk)
    if request.method != "POST":
        context = {"subscription": subscription, "folders": folders_of(request.user)}
        return render(request, "feed.html", context | {"due": _due(request).filter(feed=pk).count()})
    names = {name: text(request.POST, name) for name in ("title", "folder")}
    subscriptions.edit(
        subscription, **names, **{name: name in request.POST for name in ("paused", "full_text")}
    )
    return done(request, "Saved.")


@require_POST
def leave(request: Request, pk: int) -> HttpResponse:
    subscription = get_object_or_404(_followed(request), feed=pk)
    message = f"You no longer follow {subscription}. What you saved from it is still in Saved."
    subscriptions.unsubscribe(subscription)
    return done(request, message, to="/feeds/")


@require_POST
def folder(request: Request) -> HttpResponse:
    subscriptions.rename_folder(request.user, text(request.POST, "old"), text(request.POST, "new"))
    return done(request, "Renamed.")


@require_POST
def refresh(request: Request) -> HttpResponse:
    feeds = Feed.objects.filter(subscriptions__user=request.user)
    chosen = number(request.POST, "feed")
    subscriptions.make_due(feeds.filter(pk=chosen) if chosen else feeds.exclude(next_fetch_at=None))
    wake(refresh_due)
    return done(request)


@require_safe
def progress(request: Request) -> HttpResponse:
    left, total = _due(request).count(), number(request.GET, "total") or 0
    context = {"left": left, "total": max(total, left), "reload": "reload" in request.GET}
    response = render(request, "parts/progress.html", context)
    if not left and context["reload"]:
        response["HX-Trigger"] = "redraw"
    return response


def _followed(request: Request) -> QuerySet[Subscription]:
    return Subscription.objects.filter(user=request.user).select_related("feed")


def _due(request: Request) -> QuerySet[Subscription]:
    return Subscription.objects.filter(
        user=request.user, paused=False, feed__next_fetch_at__lte=timezone.now()
    )
