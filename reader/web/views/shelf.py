"""The shelf's editions, and the buttons on its reasons."""

from typing import Any, NamedTuple

from django.dispatch import receiver
from django.http import HttpResponse
from django.shortcuts import render
from django.template.loader import render_to_string
from django.utils import timezone
from django.views.decorators.http import require_POST, require_safe

from reader.articles.previews import previews_of
from reader.articles.query import EVERYTHING, Scope
from reader.articles.visits import note_shown
from reader.errors import Refusal
from reader.ingest.health import Condition, any_unfetched_in, condition, failing_in
from reader.models import User
from reader.ranking.edition import Edition
from reader.ranking.shelf import CurrentShelf
from reader.ranking.subjects import is_new, on_offer
from reader.ranking.teaching import teach
from reader.similarity.pending import progress
from reader.tasks import shelf_explained
from reader.web.kept import kept
from reader.web.notices import done, in_place, notice, stays_on_screen, then_explain, undoing
from reader.web.request import Request, ShelfPage, ids, number, origin, scope_title, text
from reader.web.sidebar import sidebar
from reader.web.views.feeds import STARTERS

FIRST_OFFERS = 8
MOST_CARDS = 1000  # that one request may name or ask for


class Drawn(NamedTuple):
    line: str
    cards: str
    back: str  # the address at which these cards stay as they are
    empty: bool


@require_safe
def shelf(request: Request) -> HttpResponse:
    page, feeds = ShelfPage.named_by(request.GET), condition(request.user)
    current, awaited = _awaiting(request.user, page.scope, feeds)
    drawn = _kept(current, page, awaited)
    context = {"current": current, "here": page._replace(shown=[]).path}
    if drawn:
        context |= {"feeds": feeds, "failing": failing_in(request.user, page.scope)}
        context["backlog"] = progress(request.user, exact=False)
        response = render(request, "shelf.html", context | drawn._asdict())
    else:
        response = render(request, "add_feed.html", context | {"starters": STARTERS, "first": True})
    return response if current.stored else then_explain(request, response)


@require_POST
def further(request: Request) -> HttpResponse:
    """The next `size` cards of an edition on screen, and its end. It is a POST only for its length."""
    if not (page := ShelfPage.pressed_on(request)):
        raise Refusal("Only the shelf has editions.")
    size = min(number(request.POST, "size") or 0, MOST_CARDS)
    current, awaited = _awaiting(request.user, page.scope, condition(request.user))
    context = _edition(current, page, size, []) | {"awaited": awaited}
    return render(request, "parts/further.html", context)


@require_POST
def shown(request: Request) -> HttpResponse:
    note_shown(request.user, ids(request.POST, "ids")[:MOST_CARDS])
    return HttpResponse(status=204)


@require_safe
def backlog(request: Request) -> HttpResponse:
    return render(request, "parts/backlog.html", {"backlog": progress(request.user)})


@receiver(shelf_explained)
def draw_ahead(user_id: int, **signal: object) -> None:
    """While the reader is on an article, so that the front page is ready when they return."""
    for user in User.objects.filter(pk=user_id):  # anew, as their settings may have changed meanwhile
        if (current := CurrentShelf(user)).stored:
            with timezone.override(user.time_zone or None):
                _kept(current, ShelfPage(EVERYTHING, [], []), condition(user).unfetched > 0)
                sidebar(user, "/", current)


def _awaiting(user: User, scope: Scope, feeds: Condition) -> tuple[CurrentShelf, bool]:
    """The shelf, and whether this scope of it is incomplete until fetching ends.

    Feeds are read first, or one stored meanwhile would be neither awaited nor shown.
    """
    if scope.has_every_feed:
        return CurrentShelf(user), feeds.unfetched > 0
    unfetched, current = feeds.unfetched > 0 and any_unfetched_in(user, scope), CurrentShelf(user)
    return current, unfetched or current.holds_back(scope)


def _kept(current: CurrentShelf, page: ShelfPage, awaited: bool) -> Drawn | None:
    return kept(current, (page, awaited), lambda: _draw(current, page, awaited))


def _draw(current: CurrentShelf, page: ShelfPage, awaited: bool) -> Drawn | None:
    """None for a reader who follows nothing."""
    if not current.snapshot.feeds:
        return None
    page = page._replace(shown=page.shown[:MOST_CARDS])
    context = _edition(current, page, max(current.user.edition_size - len(page.shown), 0), page.shown)
    context |= {"title": scope_title(current.user, page.scope), "awaited": awaited}
    if context["untaught"] and page.scope == EVERYTHING and not page.seen:
        context["offers"] = on_offer(current.snapshot, FIRST_OFFERS)
    parts = (render_to_string(f"parts/{name}.html", context) for name in ("edition_line", "shelf"))
    return Drawn(next(parts), next(parts), context["page"].path, not context["listed"])


def _edition(current: CurrentShelf, page: ShelfPage, size: int, again: list[int]) -> dict[str, Any]:
    """For the templates. `again` are shown cards to draw again, whether or not they are still candidates."""
    snapshot, ranking = current.snapshot, current.ranking
    edition, rows = Edition(current, page.scope, page.seen + page.shown, size), snapshot.corpus.rows(again)
    cards = {card.article_id: card for card in current.cards(rows[ranking.ranks[rows] > 0]) + edition.cards}
    added = [card.article_id for card in edition.cards]
    listed = snapshot.corpus.ids[rows].tolist() + added
    previews = previews_of(current.user, listed + [pk for card in cards.values() for pk in card.others])
    articles = {preview.id: preview for preview in previews}
    return {
        "user": current.user,
        "edition": edition,
        "page": page._replace(shown=page.shown + added),
        "first": len(page.seen) + len(page.shown) - len(rows) + 1,
        "listed": listed,
        "cards": cards,
        "again": again,
        "articles": articles,
        "others": {
            pk: [articles[other] for other in card.others if other in articles] for pk, card in cards.items()
        },
        "muted": set(snapshot.corpus.ids[rows[snapshot.muted[rows]]].tolist()),
        "untaught": is_new(snapshot),
    }


@require_POST
def press(request: Request) -> HttpResponse:
    key, action, click = (text(request.POST, name) for name in ("key", "action", "press"))
    # A button carries one value, so it names its card in the form's address.
    article = number(request.POST, "article") or number(request.GET, "article")
    page = ShelfPage.pressed_on(request) or ShelfPage(EVERYTHING, [], [])
    front = (page.seen + page.shown)[: request.user.edition_size]
    on_page = front if article in front else []
    taught = teach(request.user, key, action, press=click, article=article, scope=page.scope, on_page=on_page)
    undo = undoing(taught.changes, taught.lowered)
    if not stays_on_screen(request):
        return done(request, taught.message, undo, to=origin(request, card=article))
    said = notice(request, taught.message, undo) if undo else None  # a double click leaves the first notice
    return in_place(request, said, taught.lowered if article in page.shown else None)
