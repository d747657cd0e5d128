"""Everything learned, the controls over it, and Insight."""

from django.http import HttpResponse
from django.shortcuts import render
from django.utils import timezone
from django.views.decorators.http import require_http_methods, require_POST, require_safe

from reader.errors import Refusal
from reader.kinds import LARGEST_FACTOR
from reader.models import User
from reader.ranking import insight, teaching
from reader.ranking.profile import adjusted, learned, lessons_behind
from reader.ranking.shelf import CurrentShelf
from reader.ranking.snapshot import Snapshot
from reader.ranking.subjects import choose, on_offer
from reader.ranking.teaching import key_for
from reader.similarity.model import chosen, why_off
from reader.similarity.vectors import current
from reader.text.numbers import count
from reader.web.notices import done, undoing
from reader.web.request import Request, address, number, text

PAGE, SUBJECTS = 40, 8
FRESHNESS = {
    0.0: "Not at all",
    0.5: "A little",
    1.0: "The usual amount",
    2.0: "A lot",
    4.0: "More than anything",
}


@require_safe
def profile(request: Request) -> HttpResponse:
    snapshot, start = CurrentShelf(request.user).snapshot, number(request.GET, "start") or 0
    query, kind, against = (text(request.GET, name) for name in ("q", "kind", "against"))
    lines, total = learned(snapshot, query=query, kind=kind, against=bool(against), start=start, size=PAGE)
    freshness = snapshot.adjustments.get("freshness", 1.0)
    context = {
        "subjects": [] if query or kind or start else learned(snapshot, kind="subject", size=SUBJECTS)[0],
        "lines": lines,
        "total": total,
        "weaker": start + PAGE < total
        and address("/profile/", q=query, kind=kind, against=against, start=start + PAGE),
        "adjusted": [line for line in adjusted(snapshot) if query.lower() in line.name.lower()],
        "muted": {mute.key for mute in snapshot.mutes},
        "q": query,
        "kind": kind,
        "against": against,
        "freshness": freshness,
        "amounts": sorted(({freshness: f"{freshness:.3g} times the usual"} | FRESHNESS).items()),
        "similarity": model_progress(snapshot),
    }
    return render(request, "profile.html", context)


@require_http_methods(["GET", "HEAD", "POST"])
def subjects(request: Request) -> HttpResponse:
    snapshot = CurrentShelf(request.user).snapshot
    if request.method != "POST":
        return render(
            request, "subjects.html", {"offers": on_offer(snapshot), "similarity": model_progress(snapshot)}
        )
    changes = choose(snapshot, request.POST.getlist("subject"), request.POST.getlist("offered"))
    if not changes:
        return done(request, "Nothing has changed. Tick or untick a subject first.")
    added = sum(change.after is not None for change in changes)
    message = f"You chose {count(added, 'subject')}, and your shelf is ranked anew." if added else "Saved."
    return done(request, message, undoing(changes), to="/")


@require_safe
def lessons(request: Request) -> HttpResponse:
    key = text(request.GET, "key")
    context = {"lessons": lessons_behind(CurrentShelf(request.user).snapshot, [key], 20)[key]}
    return render(request, "evidence.html", context)


@require_POST
def add(request: Request) -> HttpResponse:
    key, action = (
        key_for(CurrentShelf(request.user).snapshot, text(request.POST, "words")),
        text(request.POST, "action"),
    )
    if action == "mute":
        return done(request, to=address("/mute/", key=key))
    taught = teaching.teach(request.user, key, action, press=text(request.POST, "press"))
    return done(request, taught.message, undoing(taught.changes))


@require_POST
def freshness(request: Request) -> HttpResponse:
    try:
        factor = float(text(request.POST, "factor"))
    except ValueError:
        factor = -1
    if not 0 <= factor <= LARGEST_FACTOR:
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


@require_safe
def insight_page(request: Request) -> HttpResponse:
    snapshot = CurrentShelf(request.user).snapshot
    context = {
        "period": insight.DAYS,
        "days": insight.opened_by_day(snapshot),
        "subjects": insight.opened_by_subject(snapshot),
        "feeds": insight.opened_by_feed(snapshot),
        "interests": insight.moved_interests(snapshot),
        "places": insight.opened_by_place(snapshot),
        "idle": insight.never_opened(snapshot),
    }
    return render(request, "insight.html", context)


def model_progress(snapshot: Snapshot) -> str:
    if not (name := chosen()):
        return why_off()
    encoder = current()
    if encoder and encoder.error:
        return f"The similarity model is unavailable and will be tried again: {encoder.error}"
    if not encoder or not encoder.digest:
        if encoder and encoder.due_at > timezone.now():
            return f"The similarity model, {name}, is downloading."
        return f"The similarity model, {name}, will be downloaded in the background once there are articles."
    read, total = snapshot.reusable.similar.count_embedded(snapshot.corpus), snapshot.corpus.followed.sum()
    if read < total:
        return f"The similarity model has read {read:,} of your {total:,} articles so far."
    return f"The similarity model, {name}, is ready and has read all your articles."
