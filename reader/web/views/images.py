"""Publishers' images, fetched by the server so that publishers never see the reader's browser."""

import re
import time
from functools import lru_cache

from django.conf import settings
from django.http import HttpResponse, HttpResponseNotFound
from django.views.decorators.http import require_safe

from reader.errors import Refusal
from reader.fetch.client import Declined, Response, fetch
from reader.parse.drawings import type_of
from reader.web.request import Request
from reader.web.signed import signed_path, signed_value

LARGEST_IMAGE = 15_000_000
SECONDS = 10
ORIGIN = re.compile(r"(https?://)(?:[^/?#]*@)?([\w.:\[\]-]+)(?:[/?#]|$)", re.A | re.I)


@lru_cache(1024)  # every card has its feed's icon, and a list is drawn again after each mark
def proxied(user_id: int, url: str, page: str = "") -> str:
    """An address that serves this image to this reader alone. `page` is the link of its article."""
    site = _origin(page)
    return signed_path("image", user_id, f"{url}\n{site}" if site not in ("", _origin(url)) else url)


@require_safe
def image(request: Request, token: str) -> HttpResponse:
    url, _, site = signed_value("image", request.user.pk, token).partition("\n")
    if not url:
        return HttpResponseNotFound()
    try:
        found = _fetch(url, site or _origin(url))
    except Refusal:
        return _nothing()
    # Of "image/png, text/html", a browser would believe the last.
    kind = type_of(found.body) or re.split("[;,]", found.content_type)[0].strip().lower()
    if not re.fullmatch("image/[a-z0-9.+_-]+", kind):
        return _nothing()
    headers = {
        "Cache-Control": "private, max-age=2592000, immutable",
        # An SVG opened in a tab of its own could otherwise run script.
        "Content-Security-Policy": "sandbox; default-src 'none'; style-src 'unsafe-inline'",
    }
    return HttpResponse(found.body, content_type=kind, headers=headers)


def _fetch(url: str, site: str) -> Response:
    """Some servers want their publisher's site as the Referer, and others refuse any site but their own."""
    deadline = time.monotonic() + SECONDS

    def referred_by(referer: str) -> Response:
        headers = {"Accept": "image/*"} | ({"Referer": referer} if referer else {})
        left = deadline - time.monotonic()
        return fetch(url, settings.FETCH_NETWORKS, headers=headers, max_bytes=LARGEST_IMAGE, seconds=left)

    try:
        return referred_by(site)
    except Declined as refusal:
        if refusal.status != 403:
            raise
        return referred_by("" if site == _origin(url) else _origin(url))


def _origin(url: str) -> str:
    return f"{found[1]}{found[2]}/" if (found := ORIGIN.match(url)) else ""


def _nothing() -> HttpResponse:
    # Not an error status: a publisher's missing image is nothing to log, and the page hides it either way.
    return HttpResponse(status=204, headers={"Cache-Control": "private, max-age=3600"})
