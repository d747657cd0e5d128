import logging
from collections.abc import Callable

from django.conf import settings
from django.db import OperationalError
from django.http import HttpResponse
from django.shortcuts import render
from django.utils import timezone
from django_htmx.http import HttpResponseClientRedirect

from reader.errors import Refusal
from reader.web.request import Request

log = logging.getLogger(__name__)


class PageMiddleware:
    """The reader's time zone, private caching, and refusals as pages."""

    def __init__(self, get_response: Callable[[Request], HttpResponse]) -> None:
        self.get_response = get_response

    def __call__(self, request: Request) -> HttpResponse:
        with timezone.override(getattr(request.user, "time_zone", "") or None):
            response = self.get_response(request)
        if request.htmx and response.get("Location", "").startswith(settings.LOGIN_URL):
            response = HttpResponseClientRedirect(settings.LOGIN_URL)
        # Not no-store: the Back button should find the cards where they were.
        response.headers.setdefault("Cache-Control", "private, no-cache")
        response.headers.setdefault("Vary", "HX-Request")
        return response

    def process_exception(self, request: Request, error: Exception) -> HttpResponse | None:
        if isinstance(error, Refusal):
            message, status = str(error), 400
        elif isinstance(error, OperationalError):
            log.error("The database failed on %s: %s", request.path, error)
            message, status = (
                "The database is full, busy or away, so nothing was changed. Try again shortly.",
                503,
            )
        else:
            return None
        response = render(request, "refused.html", {"problem": message}, status=status)
        response["HX-Reswap"] = "none"  # only the notice changes, so a form keeps what was typed
        return response
