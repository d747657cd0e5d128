"""Saved and its archive, and saving any address."""

import json
from typing import Any
from urllib.parse import quote

from django.http import HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from reader.articles import saved, tags
from reader.articles.previews import previews_of
from reader.articles.query import PAGE, Holdings
from reader.articles.search import as_meant, highlighted, search
from reader.errors import Refusal
from reader.ingest.addresses import address_in, save_address
from reader.ranking.cache import holdings_of
from reader.runtime.worker import wake
from reader.sync.requests import home
from reader.tasks import fetch_full_texts
from reader.web.notices import done
from reader.web.request import Request, address, cursor, number, tag_names, text


@require_safe
def listing(request: Request, archive: bool = False) -> HttpResponse:
    user, asked, query = request.user, text(request.GET, "tag"), text(request.GET, "q")
    holdings, tag = holdings_of(user), asked and (tags.spelling(user, asked) or asked)
    context: dict[str, Any] = {"archive": archive, "tag": tag, "q": query, "times": {}}
    if query:
        context |= _found(request, holdings, query, archive, tag)
    else:
        times, after = saved.page(user, cursor(request.GET), archive=archive, tag=tag)
        older = after and address(request.path, tag=tag, at=after[0].isoformat(), after=after[1])
        context |= {"articles": previews_of(user, list(times)), "times": times, "older": older}
    shown = [article.id for article in context["articles"]]
    context |= {
        "feeds": holdings.feeds,
        "counts": saved.counts(holdings),
        "tagged": tags.on(user, shown),
    }
    return render(request, "saved.html", context)


def _found(request: Request, holdings: Holdings, query: str, archive: bool, tag: str) -> dict[str, Any]:
    wanted, start = saved.listed(holdings, archive=archive), number(request.GET, "start") or 0
    if tag:
        wanted &= saved.tagged(holdings, tag)
    try:
        hits = search(holdings, as_meant(holdings, query), wanted, offset=start, limit=PAGE + 1)
    except Refusal as refusal:
        return {"problem": refusal, "articles": [], "older": ""}
    return {
        "articles": highlighted(request.user, hits[:PAGE]),
        "older": len(hits) > PAGE and address(request.path, tag=tag, q=query, start=start + PAGE),
    }


def add(request: Request) -> HttpResponse:
    """The bookmarklet and the share sheet only fill in the form, as any site can send a reader here."""
    if request.method != "POST":
        url, shared, title = (text(request.GET, name) for name in ("url", "text", "title"))
        url = url or address_in(shared) or address_in(title)  # Android has no field for it
        return _form(request, url=url, title="" if address_in(title) else title)
    typed = {name: text(request.POST, name) for name in ("url", "title", "tags")}
    try:
        pk = save_address(request.user, typed["url"], typed["title"], tag_names(request.POST))
    except Refusal as refusal:
        return _form(request, 400, problem=str(refusal), **typed)
    wake(fetch_full_texts)
    return done(request, "Saved.", to=f"/articles/{pk}/tags/")


def _form(request: Request, status: int = 200, **fields: str) -> HttpResponse:
    script = (
        f"void(location.href={json.dumps(f'{home(request)}saved/add/?')}"
        "+new URLSearchParams({url:location.href,title:document.title}))"
    )
    context = {"bookmarklet": f"javascript:{quote(script)}", "all_tags": tags.counts(request.user)}
    return render(request, "save.html", context | fields, status=status)
