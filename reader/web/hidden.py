"""Mutes, and everything else that keeps an article off the shelf."""

from datetime import timedelta

from django.http import HttpResponse
from django.shortcuts import get_object_or_404, render
from django.utils import timezone
from django.views.decorators.http import require_POST, require_safe

from reader.errors import Refusal
from reader.models import Mute
from reader.shelf import teaching
from reader.shelf.build import Edition
from reader.shelf.items import items_of
from reader.shelf.keys import checked, is_feature
from reader.shelf.labels import Labels
from reader.shelf.lists import newest
from reader.web.jinja import address
from reader.web.notices import done
from reader.web.request import Request, number, origin, text
from reader.web.scope import folders_of
from reader.web.teach import undoing

LENGTHS = {0: "For ever", 1: "For a day", 7: "For a week", 30: "For a month"}
PREVIEW = 10


def mute(request: Request) -> HttpResponse:
    """Shows what a mute would hide, and then makes it."""
    fields = request.POST if request.method == "POST" else request.GET
    state, folder, days = Edition(request.user).state, text(fields, "folder"), number(fields, "days") or 0
    key, folders = checked(state, text(fields, "key")), folders_of(request.user)
    if not is_feature(key) or days not in LENGTHS or folder not in ["", *folders]:
        raise Refusal(
            "Only a feed, outlet, author, topic, keyword or phrase can be muted, as this page offers."
        )
    if request.method == "POST" and "preview" not in fields:
        until = timezone.now() + timedelta(days=days) if days else None
        lesson = teaching.teach(request.user, key, "mute", folder=folder, until=until)
        return done(request, lesson.message, undoing(lesson.changes), to=origin(request, "/hidden/"))
    hidden = state.hidden_by(Mute(key=key, folder=folder)) & state.unread
    context = {
        "key": key,
        "what": Labels(state).articles(key),
        "folder": folder,
        "folders": folders,
        "days": days,
        "lengths": LENGTHS,
        "total": int(hidden.sum()),
        "items": items_of(request.user, newest(state, hidden)[0][:PREVIEW]),
        "back": text(fields, "next"),
        "here": address("/mute/", key=key, next=text(fields, "next")),
    }
    return render(request, "mute.html", context)


@require_safe
def overview(request: Request) -> HttpResponse:
    edition = Edition(request.user)
    state, labels = edition.state, Labels(edition.state)
    context = {
        "mutes": [
            (m, labels.articles(m.key), int((state.hidden_by(m) & state.unread).sum())) for m in state.mutes
        ],
        "grouped": int(edition.ranking.behind.sum()),
        "disliked": int(state.marked("disliked").sum()),
    }
    return render(request, "hidden.html", context)


@require_safe
def by_mute(request: Request, pk: int) -> HttpResponse:
    mute, state = get_object_or_404(Mute, user=request.user, pk=pk), Edition(request.user).state
    shown, after = newest(state, state.hidden_by(mute) & state.unread, number(request.GET, "after"))
    context = {
        "title": f"Hidden: articles {Labels(state).articles(mute.key)}",
        "empty": "This mute hides nothing that is unread.",
        "items": items_of(request.user, shown),
        "older": after and address(request.path, after=after),
    }
    return render(request, "list.html", context)


@require_POST
def end_mute(request: Request, pk: int) -> HttpResponse:
    changes = teaching.unmute(request.user, get_object_or_404(Mute, user=request.user, pk=pk))
    return done(request, "Unmuted.", undoing(changes))


@require_safe
def stories(request: Request) -> HttpResponse:
    edition = Edition(request.user)
    corpus, ranking = edition.state.corpus, edition.ranking
    shown, after = newest(edition.state, ranking.behind, number(request.GET, "after"))
    leads = corpus.ids[ranking.lead[corpus.rows(shown)]].tolist()
    context = {
        "pairs": list(zip(items_of(request.user, shown), items_of(request.user, leads), strict=True)),
        "older": after and address(request.path, after=after),
    }
    return render(request, "stories.html", context)
