"""Adding feeds: by address, from a list, or from OPML."""

from django.http import HttpResponse
from django.shortcuts import render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST, require_safe

from reader.errors import Refusal
from reader.feeds import opml
from reader.feeds.address import without_credentials
from reader.ingest.subscriptions import export_opml, find_feeds, import_opml, subscribe
from reader.shelf.wording import count
from reader.tasks.feeds import refresh_due
from reader.tasks.wake import wake
from reader.web.notices import done
from reader.web.request import Request, text
from reader.web.scope import folders_of
from reader.web.starters import STARTERS
from reader.web.uploads import uploaded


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
        subscription = subscribe(request.user, choices[0].url, folder=folder)
        wake(refresh_due)
        return done(
            request, f"You now follow {subscription.title or choices[0].title or subscription}.", to="/"
        )
    if not chosen:
        raise Refusal("Paste an address, or tick at least one feed.")
    for url in chosen:
        subscribe(request.user, url, folder=folder)
    wake(refresh_due)
    return done(request, f"Added {count(len(chosen), 'feed')}.", to="/")


@require_POST
def upload(request: Request) -> HttpResponse:
    report = import_opml(request.user, uploaded(request, opml.MAX_BYTES).read())
    wake(refresh_due)
    return render(request, "imported.html", {"report": report, "here": "/feeds/"})


@require_safe
@never_cache
def download(request: Request) -> HttpResponse:
    headers = {"Content-Disposition": 'attachment; filename="whyshelf.opml"'}
    return HttpResponse(export_opml(request.user), content_type="text/x-opml; charset=utf-8", headers=headers)
