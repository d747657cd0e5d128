"""Search, and keeping a search in the sidebar."""

from contextlib import suppress
from functools import lru_cache
from typing import Any

import numpy as np
from django.http import HttpResponse
from django.shortcuts import render
from django.utils.html import format_html_join
from django.utils.safestring import SafeString
from django.views.decorators.http import require_POST, require_safe

from reader.articles.query import Followed, Scope
from reader.articles.search import Order, as_meant, highlighted, search
from reader.articles.syntax import Either, Mistake, key_of_query, parse, without_quotes
from reader.errors import Refusal
from reader.models.outdating import changing
from reader.ranking.cache import READERS, holdings_of
from reader.ranking.shelf import CurrentShelf
from reader.web.notices import done
from reader.web.request import Request, address, number, text

HITS = 25
ORDERS = {"": "Newest first", "relevance": "Best match", "score": "Your score"}


@require_safe
def results(request: Request) -> HttpResponse:
    query, start = text(request.GET, "q"), number(request.GET, "start") or 0
    feed, saved, unread = number(request.GET, "feed"), "saved" in request.GET, "unread" in request.GET
    chosen = text(request.GET, "order")
    order: Order = "relevance" if chosen == "relevance" else "date"
    current = CurrentShelf(request.user, wait_for_refresh=chosen != "score")
    holdings = current.snapshot if chosen == "score" else current.holdings
    if chosen == "score":
        order = current.ranking.scores
    wanted = holdings.within(Scope(feed=feed)) if feed else np.ones(len(holdings.corpus.ids), bool)
    if saved:
        wanted &= holdings.marked("saved")
    if unread:
        wanted &= ~holdings.read  # also in feeds that the reader has left
    filters = {"feed": feed, "saved": int(saved), "unread": int(unread), "order": chosen}
    context: dict[str, Any] = {"q": query, "filters": filters, "orders": ORDERS, "feeds": holdings.feeds}
    context |= {"current": current, "feed_options": _options(tuple(holdings.feeds.items()), feed)}
    try:
        meant = parse(as_meant(holdings, query))
        hits = search(holdings, meant.text, wanted, order=order, offset=start, limit=HITS + 1)
    except Refusal as refusal:
        context |= {"problem": refusal, "mistake": isinstance(refusal, Mistake), "articles": [], "older": ""}
        return render(request, "search.html", context)
    context |= {
        "problem": meant.doubt,
        "mistake": bool(meant.doubt),
        "articles": highlighted(request.user, hits[:HITS]),
        "older": len(hits) > HITS and address("/search/", q=query, start=start + HITS, **filters),
    }
    if meant.tree and not meant.doubt and (not feed or feed in holdings.feeds):
        narrowing = [f'feed:"{without_quotes(holdings.feeds[feed].title)}"'] if feed else []
        narrowing += ["is:saved"] * saved + ["is:unread"] * unread
        whole = f"({meant.text})" if narrowing and isinstance(meant.tree, Either) else meant.text
        context["key"] = ""
        with suppress(Refusal):  # too long for a key
            context["key"] = key = key_of_query(" ".join([*narrowing, whole]))
            context["is_kept"] = key.removeprefix("query:") in holdings.searches
    return render(request, "search.html", context)


@lru_cache(READERS)
def _options(feeds: tuple[tuple[int, Followed], ...], chosen: int | None) -> SafeString:
    """Kept, as drawing 200 of them takes about as long as the search."""
    by_name = sorted(feeds, key=lambda pair: pair[1].title.casefold())
    options = ((pk, " selected" * (pk == chosen), feed.title) for pk, feed in by_name)
    return format_html_join("", '<option value="{}"{}>{}</option>', options)


@require_POST
def keep(request: Request) -> HttpResponse:
    query = key_of_query(text(request.POST, "q")).removeprefix("query:")
    search(holdings_of(request.user), query, limit=0)  # which refuses a pattern that is too slow
    with changing(request.user.pk):
        request.user.searches.get_or_create(query=query)
    return done(request, "This search is now in your sidebar.")


@require_POST
def remove(request: Request) -> HttpResponse:
    with changing(request.user.pk):
        request.user.searches.filter(query=text(request.POST, "q")).delete()
    return done(request, "This search is no longer in your sidebar.")
