"""One article, to read."""

from django.http import Http404, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST, require_safe

from reader.articles.copies import Version, versions_for
from reader.articles.previews import previews_of
from reader.ingest.addresses import led_to
from reader.ingest.fulltext import drop_full_text, request_full_text
from reader.models import Article, Playback, TextRequest
from reader.models.articles import visible_article
from reader.models.prepared import Prepared
from reader.ranking.shelf import CurrentShelf
from reader.runtime.worker import wake
from reader.tasks import fetch_full_texts
from reader.web.notices import done
from reader.web.reading import Reading
from reader.web.request import Request, ids, number, own_path, packed, text

_text_requests = Prepared(lambda user, pk: TextRequest.objects.filter(user=user, article=pk))
_playbacks = Prepared(lambda user, pk: Playback.objects.filter(user=user, article=pk))


def visible(request: Request, pk: int) -> Article:
    if not (article := visible_article(request.user, pk)):
        raise Http404
    return article


@require_safe
def read(request: Request, pk: int) -> HttpResponse:
    """The page itself reports that it was read, by POST: a prefetch or a foreign link must not teach."""
    article = visible(request, pk)
    if article.stands_for and (other := led_to(request.user, pk)) != pk:
        return redirect(f"/articles/{other}/")
    fetching = next(iter(_text_requests(request.user.pk, pk)), None)
    if request.headers.get("HX-Trigger") == f"fetching-{pk}" and fetching and not fetching.error:
        return HttpResponse(status=204, headers={"HX-Reswap": "none", "Cache-Control": "private, no-store"})
    around = ids(request.GET, "in")
    at = around.index(pk) if pk in around else None
    [preview], versions = previews_of(request.user, [pk]), versions_for(request.user, [pk])[pk]
    asked = text(request.GET, "version")
    shown = asked if asked in versions else next(iter(versions), "")
    version = versions.get(shown, Version(preview.title))
    current = CurrentShelf(request.user)
    tags = sorted(current.snapshot.tags, key=str.casefold)
    context = {
        "current": current,
        "article": preview,
        "versions": versions,
        "shown": shown,
        "version": version,
        "reading": Reading(request.user.pk, preview, version, versions),
        "comments": article.comments,
        "played": {each.file: each for each in _playbacks(request.user.pk, pk)},
        "fetching": fetching,
        "tags": [name for name in tags if pk in current.snapshot.tags[name]],
        "all_tags": tags,
        # Of the list that it was opened from: its articles, the place of the first, and its next page.
        "list": {
            "in": packed(around),
            "first": number(request.GET, "first"),
            "then": own_path(request.GET, "then"),
        },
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
