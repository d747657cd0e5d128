"""One article, to read."""

from django.http import HttpResponse
from django.shortcuts import get_object_or_404, render
from django.views.decorators.http import require_POST, require_safe

from reader.ingest.copies import Version, versions_for
from reader.ingest.fulltext import drop_full_text, request_full_text
from reader.models import Article, TextRequest
from reader.shelf.items import items_of
from reader.tasks.feeds import fetch_full_texts
from reader.tasks.wake import wake
from reader.web.content import for_browser
from reader.web.notices import done
from reader.web.request import Request, ids, text


def visible(request: Request, pk: int) -> Article:
    return get_object_or_404(Article.objects.visible_to(request.user).only("feed", "link"), pk=pk)


@require_safe
def read(request: Request, pk: int) -> HttpResponse:
    """The page itself reports that it was read, by POST: a prefetch or a foreign link must not teach."""
    visible(request, pk)
    around = ids(request.GET, "in")
    at = around.index(pk) if pk in around else None
    [item], versions = items_of(request.user, [pk]), versions_for(request.user, [pk])[pk]
    asked = text(request.GET, "version")
    shown = asked if asked in versions else next(iter(versions), "")
    version = versions.get(shown, Version(item.title))
    context = {
        "item": item,
        "versions": versions,
        "shown": shown,
        "version": version,
        "content": version.content and for_browser(request.user.pk, version.content),
        "enclosures": [
            each for each in version.enclosures if each["url"].replace("&", "&amp;") not in version.content
        ],
        "fetching": TextRequest.objects.filter(user=request.user, article=pk).first(),
        "around": around,
        "previous": around[at - 1] if at else None,
        "following": around[at + 1] if at is not None and at + 1 < len(around) else None,
    }
    return render(request, "article.html", context)


@require_POST
def full_text(request: Request, pk: int) -> HttpResponse:
    if text(request.POST, "drop"):
        drop_full_text(request.user, visible(request, pk))
        return done(request, "The fetched text is dropped.")
    request_full_text(request.user, visible(request, pk))
    wake(fetch_full_texts)
    return done(request)
