"""Everything learned, and the controls over it."""

from django.http import HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_POST, require_safe

from reader.errors import Refusal
from reader.models import User
from reader.shelf import teaching
from reader.shelf.build import Edition
from reader.shelf.keys import key_for
from reader.shelf.model_progress import describe
from reader.shelf.profile import adjusted, evidence, learned
from reader.web.jinja import address
from reader.web.notices import done
from reader.web.request import Request, number, text
from reader.web.teach import undoing

PAGE = 40
FRESHNESS = {
    0.0: "Not at all",
    0.5: "A little",
    1.0: "The usual amount",
    2.0: "A lot",
    4.0: "More than anything",
}


@require_safe
def profile(request: Request) -> HttpResponse:
    state, start = Edition(request.user).state, number(request.GET, "start") or 0
    query, kind, against = (text(request.GET, name) for name in ("q", "kind", "against"))
    lines, total = learned(state, query=query, kind=kind, against=bool(against), start=start, size=PAGE)
    freshness = state.adjustments.get("freshness", 1.0)
    context = {
        "lines": lines,
        "total": total,
        "weaker": start + PAGE < total
        and address("/profile/", q=query, kind=kind, against=against, start=start + PAGE),
        "adjusted": [line for line in adjusted(state) if query.lower() in line.name.lower()],
        "muted": {mute.key for mute in state.mutes},
        "q": query,
        "kind": kind,
        "against": against,
        "freshness": freshness,
        "amounts": sorted(({freshness: f"{freshness:.3g} times the usual"} | FRESHNESS).items()),
        "similarity": describe(request.user),
    }
    return render(request, "profile.html", context)


@require_safe
def lessons(request: Request) -> HttpResponse:
    key = text(request.GET, "key")
    context = {"lessons": evidence(Edition(request.user).state, [key], 20)[key]}
    return render(request, "evidence.html", context)


@require_POST
def add(request: Request) -> HttpResponse:
    key, action = (
        key_for(Edition(request.user).state, text(request.POST, "words")),
        text(request.POST, "action"),
    )
    if action == "mute":
        return done(request, to=address("/mute/", key=key))
    lesson = teaching.teach(request.user, key, action, press=text(request.POST, "press"))
    return done(request, lesson.message, undoing(lesson.changes))


@require_POST
def freshness(request: Request) -> HttpResponse:
    try:
        factor = float(text(request.POST, "factor"))
    except ValueError:
        factor = -1
    if not 0 <= factor <= teaching.LARGEST_FACTOR:
        raise Refusal("Choose one of the amounts in the list.")
    both = dict.fromkeys(("freshness", "age"), None if factor == 1 else factor)
    return done(request, "Saved.", undoing(teaching.adjust(request.user, both)))


@require_POST
def learning(request: Request) -> HttpResponse:
    on = text(request.POST, "learning") == "on"
    User.objects.filter(pk=request.user.pk).update(learning=on)
    return done(request, "Learning again." if on else "Paused. What you read and save now teaches nothing.")


@require_POST
def forget(request: Request) -> HttpResponse:
    teaching.forget_everything(request.user)
    return done(request, "Forgotten. Your saved articles, history and mutes are as they were.")
