"""The ranked shelf."""

from hashlib import blake2b

from django.core.cache import cache
from django.http import HttpResponse, QueryDict
from django.shortcuts import render
from django.template.loader import render_to_string
from django.views.decorators.http import require_safe

from reader.models import Card, Subscription
from reader.shelf.build import Edition
from reader.shelf.cache import LIFE
from reader.shelf.items import items_of
from reader.shelf.pages import page_of
from reader.tasks.shelf import explain_shelf
from reader.tasks.wake import wake
from reader.web.request import Request, ids, number
from reader.web.scope import Scope, folders_of
from reader.web.starters import STARTERS

POLLS = 40


@require_safe
def shelf(request: Request) -> HttpResponse:
    response = draw(request, edition := Edition(request.user), request.GET)
    if not edition.stored:
        wake(explain_shelf, request.user.pk)
    return response


def draw(request: Request, edition: Edition, query: QueryDict) -> HttpResponse:
    scope, seen = Scope.of(query), ids(query, "seen")
    # Whatever changes these cards changes the version. The forms, with their CSRF token, are drawn outside.
    key = blake2b(
        repr((edition.user.pk, edition.version, edition.scored_at, scope, seen)).encode()
    ).hexdigest()
    cards = cache.get(key) if edition.stored else None
    if cards is None:
        cards = _cards(edition, scope, seen)
        if edition.stored:
            cache.set(key, cards, LIFE.total_seconds())
    here = f"/?{query.urlencode()}".removesuffix("?")
    if cards:
        return render(request, "shelf.html", {"cards": cards, "here": here})
    return render(request, "add_feed.html", {"starters": STARTERS, "first": True, "here": here})


@require_safe
def reasons(request: Request) -> HttpResponse:
    """Polled by an open page until the task has explained its version of the shelf."""
    version, polls = number(request.GET, "version") or 0, number(request.GET, "polls") or 0
    shown = ids(request.GET, "ids")
    # Read before the versions, the cards are the page's own unless those say otherwise.
    cards = list(Card.objects.filter(user=request.user, article__in=shown))
    edition = Edition(request.user)
    current = edition.version == version
    explained = cards if current and edition.stored else []
    waiting = current and not edition.stored and polls < POLLS
    if waiting:  # rather than at the press itself, so that a run of presses is explained once
        wake(explain_shelf, request.user.pk)
    context = {"cards": explained, "waiting": waiting, "version": version, "shown": shown, "polls": polls + 1}
    return render(request, "parts/reasons.html", context)


def _cards(edition: Edition, scope: Scope, seen: list[int]) -> str:
    """Empty for a reader who follows nothing."""
    user, title = edition.user, scope.title(edition.user)
    page = page_of(edition, folder=scope.folder, feed=scope.feed, seen=set(seen))
    followed = Subscription.objects.filter(user=user)
    if not page.cards and not followed.exists():
        return ""
    shown = [card.article_id for card in page.cards]
    items = items_of(user, shown + [other for card in page.cards for other in card.others])
    context = {
        "user": user,
        "cards": page.cards,
        "more": page.more,
        "items": {item.id: item for item in items},
        "shown": shown,
        "seen": seen,
        "scope": scope,
        "title": title,
        "folders": folders_of(user),
        "version": edition.version,
        "unfetched": followed.filter(
            paused=False, feed__fetched_at=None, feed__next_fetch_at__isnull=False
        ).count(),
    }
    return render_to_string("parts/shelf.html", context)
