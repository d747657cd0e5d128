"""One article, to read."""

from django.http import HttpResponse
from django.shortcuts import get_object_or_404, render
from django.views.decorators.http import require_POST, require_safe

from reader.ingest.fulltext import request_full_text
from reader.models import Article, Body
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
    body = Body.objects.filter(article=pk).defer("text").first() or Body()
    around = ids(request.GET, "in")
    at = around.index(pk) if pk in around else None
    whole = bool(body.full_content) and not text(request.GET, "excerpt")
    content = body.full_content if whole else body.content
    context = {
        "item": items_of(request.user, [pk])[0],
        "body": body,
        "whole": whole,
        "content": content and for_browser(request.user.pk, content),
        "enclosures": [each for each in body.enclosures if each["url"].replace("&", "&amp;") not in content],
        "around": around,
        "previous": around[at - 1] if at else None,
        "following": around[at + 1] if at is not None and at + 1 < len(around) else None,
    }
    return render(request, "article.html", context)


@require_POST
def full_text(request: Request, pk: int) -> HttpResponse:
    request_full_text(visible(request, pk))
    wake(fetch_full_texts)
    return done(request)
