"""The feeds that a reader follows: adding them, and their health, names and folders."""

from itertools import groupby

from django.db import transaction
from django.db.models import Count, Q, QuerySet
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, render
from django.utils import timezone
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST, require_safe

from reader.errors import Refusal
from reader.fetch.address import credentials, tidy, with_credentials_of, without_credentials
from reader.ingest.health import UNFETCHED
from reader.ingest.visit import find_feeds
from reader.models import Feed, Subscription
from reader.ranking.cache import holdings_of
from reader.runtime.worker import wake
from reader.subscriptions import following
from reader.subscriptions.following import export_opml, folders_of, subscribe
from reader.subscriptions.readdressing import change_address
from reader.tasks import refresh_due
from reader.text.numbers import count
from reader.web.notices import done
from reader.web.request import Request, number, text
from reader.web.sidebar import list_counts

STARTERS = [
    ("BBC News", "World news", "https://feeds.bbci.co.uk/news/world/rss.xml"),
    ("The Guardian", "World news", "https://www.theguardian.com/world/rss"),
    ("NPR", "News from the United States", "https://feeds.npr.org/1001/rss.xml"),
    ("Ars Technica", "Technology", "https://feeds.arstechnica.com/arstechnica/index"),
    ("Hacker News", "Links for programmers", "https://news.ycombinator.com/rss"),
    ("Quanta Magazine", "Science and mathematics", "https://www.quantamagazine.org/feed/"),
    ("Aeon", "Essays", "https://aeon.co/feed.rss"),
    ("xkcd", "A comic", "https://xkcd.com/atom.xml"),
]


@require_safe
def overview(request: Request) -> HttpResponse:
    due = _due(request).count()  # first, or a feed fetched meanwhile would be neither awaited nor shown
    followed = sorted(
        _followed(request), key=lambda each: (each.folder.casefold(), each.folder, str(each).casefold())
    )
    holdings = holdings_of(request.user)
    context = {
        "folders": [
            (folder, list(members)) for folder, members in groupby(followed, lambda each: each.folder)
        ],
        "total": len(followed),
        "failing": [each for each in followed if each.feed.error and not each.paused],
        "named": holdings.feeds,
        "unread": list_counts(holdings) if request.user.show_counts else {},
        "due": due,
    }
    return render(request, "feeds.html", context)


def one(request: Request, pk: int) -> HttpResponse:
    due = _due(request).filter(feed=pk).count()  # first, as in `overview`
    subscription = get_object_or_404(_followed(request), feed=pk)
    if request.method != "POST":
        context = {"subscription": subscription, "folders": folders_of(request.user)}
        return render(request, "feed.html", context | {"due": due})
    url = _new_address(subscription.feed, text(request.POST, "address"))
    names = {name: text(request.POST, name) for name in ("title", "folder", "selector")}
    ticks = {name: name in request.POST for name in ("paused", "full_text")}
    with transaction.atomic():  # so that a refusal of either changes nothing
        if url:
            subscription = change_address(subscription, url)
        following.edit(subscription, **names, **ticks)
    if not url:
        return done(request, "Saved.")
    wake(refresh_due)
    message = f"Saved. Its address is now {without_credentials(url)}"
    return done(request, message, to=f"/feeds/{subscription.feed_id}/")


def _new_address(feed: Feed, typed: str) -> str:
    """Of the working feed that was typed, or nothing if the field was left alone."""
    if typed in ("", feed.address, feed.url):
        return ""
    if credentials(feed.url) and not credentials(tidy(typed)):  # the field cannot show the password
        typed = with_credentials_of(feed.url, tidy(typed))
    url = find_feeds(typed)[0].url
    return "" if url == feed.url else url


@require_POST
def leave(request: Request, pk: int) -> HttpResponse:
    subscription = get_object_or_404(_followed(request), feed=pk)
    message = f"You no longer follow {subscription}. What you saved from it is still in Saved."
    following.unsubscribe(subscription)
    return done(request, message, to="/feeds/")


@require_POST
def folder(request: Request) -> HttpResponse:
    following.rename_folder(request.user, text(request.POST, "old"), text(request.POST, "new"))
    return done(request, "Renamed.")


@require_POST
def refresh(request: Request) -> HttpResponse:
    feeds = Feed.objects.filter(subscriptions__user=request.user)
    chosen = number(request.POST, "feed")
    following.make_due(feeds.filter(pk=chosen) if chosen else feeds.exclude(next_fetch_at=None))
    wake(refresh_due)
    return done(request)


@require_safe
def progress(request: Request) -> HttpResponse:
    left, total = _due(request).count(), number(request.GET, "total") or 0
    context = {"left": left, "total": max(total, left), "reload": "reload" in request.GET}
    if not left:
        context |= request.user.subscriptions.filter(paused=False).aggregate(
            followed=Count("pk"), failed=Count("pk", filter=~Q(feed__error=""))
        )
    response = render(request, "parts/progress.html", context)
    if not left and context["reload"]:
        response["HX-Trigger"] = "redraw"
    return response


def _followed(request: Request) -> QuerySet[Subscription]:
    return Subscription.objects.filter(user=request.user).select_related("feed")


def _due(request: Request) -> QuerySet[Subscription]:
    due = Q(feed__next_fetch_at__lte=timezone.now()) | UNFETCHED
    return request.user.subscriptions.filter(due, paused=False)


def add(request: Request) -> HttpResponse:
    context = {"starters": STARTERS, "folders": folders_of(request.user)}
    if request.method != "POST":
        return render(request, "add_feed.html", context)
    # The choices wait in the session, since an address may hold a password that no page may show.
    offered = {without_credentials(url): url for url in request.session.get("offered", [])}
    folder, chosen = (
        text(request.POST, "folder"),
        [offered.get(url, url) for url in request.POST.getlist("url")],
    )
    if address := text(request.POST, "address"):
        choices = find_feeds(address)
        if len(choices) > 1:
            request.session["offered"] = [choice.url for choice in choices]
            shown = [(choice.title, without_credentials(choice.url)) for choice in choices]
            return render(request, "choose_feed.html", {"choices": shown, "folder": folder})
        subscription, message = following.add(request.user, *choices[0], folder)
        following.make_due(Feed.objects.filter(pk=subscription.feed_id).exclude(error=""))  # it works again
        wake(refresh_due)
        return done(request, message, to="/")
    if not chosen:
        raise Refusal("Paste an address, or tick at least one feed.")
    before = request.user.subscriptions.count()
    feeds = {subscribe(request.user, url, folder=folder).feed_id for url in chosen}
    added = request.user.subscriptions.count() - before
    wake(refresh_due)
    said = [f"Added {count(added, 'feed')}."] if added else []
    if had := len(feeds) - added:
        said.append(
            f"You already follow {count(had, 'feed')} that you ticked{folder and f', now in {folder}'}."
        )
    return done(request, " ".join(said), to="/")


@require_safe
@never_cache
def download_opml(request: Request) -> HttpResponse:
    headers = {"Content-Disposition": 'attachment; filename="whyshelf.opml"'}
    return HttpResponse(export_opml(request.user), content_type="text/x-opml; charset=utf-8", headers=headers)
