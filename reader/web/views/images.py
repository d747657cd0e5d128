"""Publishers' images, fetched by the server so that publishers never see the reader's browser."""

import hmac
import mimetypes
import re
from base64 import urlsafe_b64decode, urlsafe_b64encode

from django.conf import settings
from django.http import HttpResponse, HttpResponseNotFound
from django.views.decorators.http import require_safe

from reader.errors import Refusal
from reader.fetch.client import fetch
from reader.web.request import Request

LARGEST_IMAGE = 15_000_000
SECONDS = 10


def proxied(user_id: int, url: str) -> str:
    """An address that serves this image to this reader alone."""
    encoded = urlsafe_b64encode(url.encode()).decode()
    return f"/image/{_signature(user_id, encoded)}.{encoded}/"


@require_safe
def image(request: Request, token: str) -> HttpResponse:
    signature, _, encoded = token.partition(".")
    if not hmac.compare_digest(signature.encode(), _signature(request.user.pk, encoded).encode()):
        return HttpResponseNotFound()
    try:
        found = fetch(
            urlsafe_b64decode(encoded).decode(),
            settings.FETCH_NETWORKS,
            headers={"Accept": "image/*"},
            max_bytes=LARGEST_IMAGE,
            seconds=SECONDS,
        )
    except Refusal:
        return _nothing()
    # Of "image/png, text/html", a browser would believe the last.
    kind = re.split("[;,]", found.content_type)[0].strip().lower()
    if kind.endswith("/octet-stream"):  # what object stores say when nobody told them
        kind = mimetypes.guess_type(found.url.partition("?")[0])[0] or ""
    if not re.fullmatch("image/[a-z0-9.+_-]+", kind):
        return _nothing()
    headers = {
        "Cache-Control": "private, max-age=2592000, immutable",
        # An SVG opened in a tab of its own could otherwise run script.
        "Content-Security-Policy": "sandbox; default-src 'none'; style-src 'unsafe-inline'",
    }
    return HttpResponse(found.body, content_type=kind, headers=headers)


def _nothing() -> HttpResponse:
    # Not an error status: a publisher's missing image is nothing to log, and the page hides it either way.
    return HttpResponse(status=204, headers={"Cache-Control": "private, max-age=3600"})


def _signature(user_id: int, encoded: str) -> str:
    return hmac.digest(settings.SECRET_KEY.encode(), f"image {user_id} {encoded}".encode(), "sha256")[
        :16
    ].hex()
