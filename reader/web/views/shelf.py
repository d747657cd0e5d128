"""The ranked shelf, and the buttons on its reasons."""

from collections.abc import Sequence
from datetime import datetime
from hashlib import blake2b
from urllib.parse import urlsplit

from django.core.cache import cache
from django.http import HttpResponse, QueryDict
from django.shortcuts import render
from django.template.loader import render_to_string
from django.views.decorators.http import require_POST, require_safe

from reader.articles.previews import previews_of
from reader.articles.query import Scope
from reader.ingest.health import condition
from reader.models import Card
from reader.ranking.shelf import CurrentShelf, page_of
from reader.ranking.snapshot import LIFE
from reader.ranking.subjects import is_new, on_offer
from reader.ranking.teaching import teach
from reader.runtime.worker import wake
from reader.subscriptions.following import folders_of
from reader.tasks import explain_shelf
from reader.web.notices import done, say, undoing
from reader.web.request import Request, ids, number, origin, scope_of, scope_title, text
from reader.web.views.feeds import STARTERS

POLLS = 40
FIRST_OFFERS = 8


@require_safe
def shelf(request: Request) -> HttpResponse:
    response = draw(request, current := CurrentShelf(request.user), request.GET)
    if not current.stored:
        wake(explain_shelf, request.user.pk)
    return response


def draw(
    request: Request, current: CurrentShelf, query: QueryDict, staying: Sequence[int] = ()
) -> HttpResponse:
    scope, seen = scope_of(query), ids(query, "seen")
    feeds = condition(current.user)
    # Whatever changes these cards changes the version. The forms, with their CSRF token, are drawn outside.
    drawn_from = (current.user.pk, current.version, current.scored_at, scope, seen, staying, feeds.unfetched)
    key = blake2b(repr(drawn_from).encode()).hexdigest()
    cards = cache.get(key) if current.stored else None
    if cards is None:
        cards = _cards(current, scope, seen, staying, feeds.unfetched)
        if current.stored:
            cache.set(key, cards, LIFE.total_seconds())
    here = f"/?{query.urlencode()}".removesuffix("?")
    if cards:
        return render(request, "shelf.html", {"cards": cards, "feeds": feeds, "here": here})
    return render(request, "add_feed.html", {"starters": STARTERS, "first": True, "here": here})


@require_safe
def reasons(request: Request) -> HttpResponse:
    """Polled by an open page until the task has explained its version of the shelf."""
    version, polls = number(request.GET, "version") or 0, number(request.GET, "polls") or 0
    shown = ids(request.GET, "ids")
    current = CurrentShelf(request.user)
    same = current.version == version
    stored = Card.objects.filter(user=request.user, article__in=shown) if same and current.stored else []
    # The task may have stored another ranking since the versions were read.
    explained = [
        card for card in stored if datetime.fromisoformat(card.why["scored_at"]) == current.scored_at
    ]
    waiting = same and not current.stored and polls < POLLS
    if waiting:  # rather than at the press itself, so that a run of presses is explained once
        wake(explain_shelf, request.user.pk)
    context = {"cards": explained, "waiting": waiting, "version": version, "shown": shown, "polls": polls + 1}
    return render(request, "parts/reasons.html", context)


def _cards(
    current: CurrentShelf, scope: Scope, seen: list[int], staying: Sequence[int], unfetched: int
) -> str:
    """Empty for a reader who follows nothing."""
    user, title = current.user, scope_title(current.user, scope)
    page = page_of(current, scope, seen=set(seen), staying=staying)
    if not page.cards and not user.subscriptions.exists():
        return ""
    shown = [card.article_id for card in page.cards]
    previews = previews_of(user, shown + [other for card in page.cards for other in card.others])
    context = {
        "user": user,
        "cards": page.cards,
        "more": page.more,
        "articles": {preview.id: preview for preview in previews},
        "shown": shown,
        "seen": seen,
        "scope": scope,
        "title": title,
        "folders": folders_of(user),
        "version": current.version,
        "offers": on_offer(current.snapshot, FIRST_OFFERS)
        if not title and not seen and is_new(user)
        else None,
        "unfetched": unfetched,
    }
    return render_to_string("parts/shelf.html", context)


@require_POST
def press(request: Request) -> HttpResponse:
    key, action, click = (text(request.POST, name) for name in ("key", "action", "press"))
    # A button carries one value, so it names its card in the form's address.
    article, page = (
        number(request.POST, "article") or number(request.GET, "article"),
        urlsplit(origin(request)),
    )
    scope = scope_of(QueryDict(page.query if page.path == "/" else ""))
    taught = teach(request.user, key, action, press=click, article=article, scope=scope)
    undo = undoing(taught.changes, taught.lowered)
    if request.htmx and page.path == "/":
        say(request, taught.message, undo)
        return draw(request, CurrentShelf(request.user), QueryDict(page.query), ids(request.POST, "staying"))
    return done(request, taught.message, undo)
