"""One article, to read."""

import lxml.etree
import lxml.html
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, render
from django.utils.safestring import SafeString
from django.views.decorators.http import require_POST, require_safe

from reader.articles.copies import Version, versions_for
from reader.articles.previews import previews_of
from reader.ingest.fulltext import drop_full_text, request_full_text
from reader.models import Article, TextRequest
from reader.parse.html import candidates
from reader.runtime.worker import wake
from reader.tasks import fetch_full_texts
from reader.web.notices import done
from reader.web.request import Request, ids, text
from reader.web.views.images import proxied


def visible(request: Request, pk: int) -> Article:
    return get_object_or_404(Article.objects.visible_to(request.user).only("feed", "link"), pk=pk)


@require_safe
def read(request: Request, pk: int) -> HttpResponse:
    """The page itself reports that it was read, by POST: a prefetch or a foreign link must not teach."""
    visible(request, pk)
    around = ids(request.GET, "in")
    at = around.index(pk) if pk in around else None
    [preview], versions = previews_of(request.user, [pk]), versions_for(request.user, [pk])[pk]
    asked = text(request.GET, "version")
    shown = asked if asked in versions else next(iter(versions), "")
    version = versions.get(shown, Version(preview.title))
    context = {
        "article": preview,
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


def for_browser(user_id: int, content: str) -> SafeString:
    """Images go through the proxy, and players load nothing until they are pressed."""
    parser = lxml.html.HTMLParser(huge_tree=True)
    root = lxml.html.fragment_fromstring(f"<div>{content}</div>", create_parent="div", parser=parser)
    # Should the sanitiser ever fail, no content policy could stop htmx, autoplay, prefetching or a redirect.
    root.set("hx-disable", "")
    lxml.etree.strip_attributes(root, "autoplay")
    lxml.etree.strip_elements(root, "link", "meta", with_tail=False)
    for element in root.iter("img", "source", "video"):
        if "srcset" in element.attrib:
            choices = candidates(element.get("srcset"))
            element.set("srcset", ", ".join(f"{proxied(user_id, url)} {size}" for url, size in choices))
        if address := element.get(name := "src" if element.tag == "img" else "poster"):
            element.set(name, proxied(user_id, address))
    for image in root.iter("img"):
        image.attrib.update({"loading": "lazy", "alt": image.get("alt", "")})
    for player in root.iter("audio", "video"):
        player.attrib.update({"preload": "none", "controls": ""})
    for scroller in root.iter("pre", "table"):
        scroller.set("tabindex", "0")
    for link in root.iter("a"):
        link.attrib.update({"target": "_blank", "rel": "noopener noreferrer"})
    return SafeString(lxml.html.tostring(root, encoding="unicode"))
