"""Mutes, and everything else that keeps an article off the shelf."""

from datetime import timedelta

from django.http import HttpResponse
from django.shortcuts import get_object_or_404, render
from django.utils import timezone
from django.views.decorators.http import require_POST, require_safe

from reader.articles.previews import previews_of
from reader.errors import Refusal
from reader.kinds import kind_of
from reader.models import Mute
from reader.ranking import teaching
from reader.ranking.shelf import CurrentShelf
from reader.ranking.teaching import checked
from reader.ranking.wording import Wording
from reader.subscriptions.following import folders_of
from reader.web.notices import done, undoing
from reader.web.request import Request, address, number, origin, text

LENGTHS = {0: "For ever", 1: "For a day", 7: "For a week", 30: "For a month"}
PREVIEW = 10


def mute(request: Request) -> HttpResponse:
    """Shows what a mute would hide, and then makes it."""
    fields = request.POST if request.method == "POST" else request.GET
    snapshot = CurrentShelf(request.user).snapshot
    folder, days = text(fields, "folder"), number(fields, "days") or 0
    key, folders = checked(snapshot, text(fields, "key")), folders_of(request.user)
    if not kind_of(key).feature or days not in LENGTHS or folder not in ["", *folders]:
        raise Refusal(f"Only {teaching.FEATURES} can be muted, as this page offers.")
    if request.method == "POST" and "preview" not in fields:
        until = timezone.now() + timedelta(days=days) if days else None
        taught = teaching.teach(request.user, key, "mute", folder=folder, until=until)
        return done(request, taught.message, undoing(taught.changes), to=origin(request, "/hidden/"))
    hidden = snapshot.hidden_by(Mute(key=key, folder=folder)) & snapshot.unread
    context = {
        "key": key,
        "what": Wording(snapshot).articles(key),
        "folder": folder,
        "folders": folders,
        "days": days,
        "lengths": LENGTHS,
        "total": int(hidden.sum()),
        "articles": previews_of(request.user, snapshot.page(hidden)[0][:PREVIEW]),
        "back": text(fields, "next"),
        "here": address("/mute/", key=key, next=text(fields, "next")),
    }
    return render(request, "mute.html", context)


@require_safe
def overview(request: Request) -> HttpResponse:
    current = CurrentShelf(request.user)
    snapshot, wording = current.snapshot, Wording(current.snapshot)
    context = {
        "mutes": [
            (m, wording.articles(m.key), int((snapshot.hidden_by(m) & snapshot.unread).sum()))
            for m in snapshot.mutes
        ],
        "grouped": int(current.ranking.behind.sum()),
        "lowered": int(snapshot.marked("lowered").sum()),
        "disliked": int(snapshot.marked("disliked").sum()),
    }
    return render(request, "hidden.html", context)


@require_safe
def by_mute(request: Request, pk: int) -> HttpResponse:
    mute, snapshot = get_object_or_404(Mute, user=request.user, pk=pk), CurrentShelf(request.user).snapshot
    shown, after = snapshot.page(snapshot.hidden_by(mute) & snapshot.unread, number(request.GET, "after"))
    context = {
        "title": f"Hidden: articles {Wording(snapshot).articles(mute.key)}",
        "empty": "This mute hides nothing that is unread.",
        "articles": previews_of(request.user, shown),
        "feeds": snapshot.feeds,
        "older": after and address(request.path, after=after),
    }
    return render(request, "list.html", context)


@require_POST
def end_mute(request: Request, pk: int) -> HttpResponse:
    changes = teaching.unmute(request.user, get_object_or_404(Mute, user=request.user, pk=pk))
    return done(request, "Unmuted.", undoing(changes))


@require_safe
def stories(request: Request) -> HttpResponse:
    current = CurrentShelf(request.user)
    corpus, ranking = current.snapshot.corpus, current.ranking
    shown, after = current.snapshot.page(ranking.behind, number(request.GET, "after"))
    leads = corpus.ids[ranking.lead[corpus.rows(shown)]].tolist()
    context = {
        "pairs": list(zip(previews_of(request.user, shown), previews_of(request.user, leads), strict=True)),
        "older": after and address(request.path, after=after),
    }
    return render(request, "stories.html", context)
