"""A reader's tags: on one article, and all of them."""

from django.db import transaction
from django.http import HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_POST, require_safe

from reader.articles import saved, tags
from reader.articles.previews import previews_of
from reader.ingest.addresses import led_to
from reader.models import TextRequest
from reader.ranking.cache import holdings_of
from reader.text.numbers import count
from reader.web.notices import done
from reader.web.request import Request, tag_names, text
from reader.web.views.article import visible


def of_article(request: Request, pk: int) -> HttpResponse:
    visible(request, pk := led_to(request.user, pk))
    if request.method == "POST":
        return _change(request, pk)
    context = {
        "article": previews_of(request.user, [pk])[0],
        "fetching": TextRequest.objects.filter(user=request.user, article=pk).first(),
        "tags": tags.on(request.user, [pk]).get(pk, []),
        "all_tags": tags.counts(request.user),
    }
    return render(request, "article_tags.html", context)


@transaction.atomic
def _change(request: Request, pk: int) -> HttpResponse:
    if name := text(request.POST, "remove"):
        tags.remove(request.user, [pk], name)
        return done(request, f"No longer tagged “{name}”.")
    whole = tags.spelling(request.user, text(request.POST, "tags"))  # an imported name may have a comma
    for name in [whole] if whole else tag_names(request.POST) or [""]:
        tags.add(request.user, [pk], name)
    return done(request, "Tagged and saved.")


@require_safe
def overview(request: Request) -> HttpResponse:
    context = {"tags": tags.counts(request.user), "counts": saved.counts(holdings_of(request.user))}
    return render(request, "tags.html", context)


@require_POST
def rename(request: Request) -> HttpResponse:
    name = tags.rename(request.user, text(request.POST, "old"), text(request.POST, "new"))
    return done(request, f"The tag is now “{name}”.")


@require_POST
def delete(request: Request) -> HttpResponse:
    had = tags.delete(request.user, text(request.POST, "old"))
    return done(request, f"The tag is taken off {count(had, 'article')}.")
