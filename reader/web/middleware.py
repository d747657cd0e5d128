import logging
from collections.abc import Callable
from typing import Any

from django.contrib.auth import get_user
from django.contrib.auth.models import AnonymousUser
from django.db import DataError, OperationalError
from django.http import Http404, HttpResponse
from django.shortcuts import render
from django.utils import timezone

from reader.errors import Refusal
from reader.web.request import Request

log = logging.getLogger(__name__)

LARGEST_ANONYMOUS_FORM = 64_000
CHECKED_BY_HEADER = ("/reader/api/", "/api/greader.php/reader/api/")


class PageMiddleware:
    """What may be parsed, the reader's time zone, private caching, and refusals as pages."""

    def __init__(self, get_response: Callable[[Request], HttpResponse]) -> None:
        self.get_response = get_response

    def __call__(self, request: Request) -> HttpResponse:
        try:
            # The request's first query. Django's lazy user is slow to read, and a page reads it often.
            request.user = get_user(request)  # type: ignore[assignment]
        except OperationalError as error:
            request.user = AnonymousUser()  # type: ignore[assignment]
            return _unavailable(request, error)
        if _too_long(request):
            return _refused(request, "That is too much to send without signing in.", 413)
        with timezone.override(getattr(request.user, "time_zone", "") or None):
            response = self.get_response(request)
        # Not no-store: the Back button should find the cards where they were. The session adds Vary: Cookie,
        # which keeps this copy from any other sign-in.
        response.headers.setdefault("Cache-Control", "private, no-cache")
        response.headers.setdefault("Vary", "HX-Request")
        response["X-DNS-Prefetch-Control"] = "off"  # or the browser looks up the hosts that articles link to
        return response

    def process_view(self, request: Request, view: Any, args: Any, parameters: dict[str, Any]) -> None:
        if parameters.get("pk", 0) >= 2**63:  # SQLite cannot even look for it
            raise Http404

    def process_exception(self, request: Request, error: Exception) -> HttpResponse | None:
        if isinstance(error, Refusal):
            return _refused(request, str(error), 400)
        if request.path.startswith("/admin/") and isinstance(error, DataError | OverflowError | ValueError):
            # Django's admin hands ids and filters to the database unchecked.
            log.warning("The admin could not use a value on %r: %r", request.path, error)
            return _refused(request, "That request holds a value that the database cannot use.", 400)
        if isinstance(error, OperationalError):
            return _unavailable(request, error)
        return None


def _unavailable(request: Request, error: OperationalError) -> HttpResponse:
    log.error("The database failed on %r: %s", request.path, str(error).partition("\n")[0])
    message = "The database is full, busy or away, so nothing was changed. Try again shortly."
    return _refused(request, message, 503)


def _too_long(request: Request) -> bool:
    """The CSRF check parses a form before the login check. A Google Reader call checks its caller first."""
    length = request.headers.get("Content-Length", "")
    return (
        length.isdecimal()
        and float(length) > LARGEST_ANONYMOUS_FORM
        and not (request.user.is_authenticated or request.path.startswith(CHECKED_BY_HEADER))
    )


def _refused(request: Request, message: str, status: int) -> HttpResponse:
    response = render(request, "refused.html", {"problem": message}, status=status)
    response["HX-Reswap"] = "none"  # only the notice changes, so a form keeps what was typed
    return response
