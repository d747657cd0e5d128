"""Tying each page to the sign-in that it was drawn for, since browsers keep pages in tabs and for Back.

A page names its sign-in, and a cookie names the current one. static/signin.js drops a page when they differ.
"""

import secrets
from collections.abc import Callable
from datetime import timedelta

from axes.helpers import get_client_ip_address
from axes.models import AccessAttempt
from django.conf import settings
from django.contrib.auth.views import redirect_to_login
from django.contrib.messages import get_messages
from django.http import HttpRequest, HttpResponse
from django.utils import timezone
from django.utils.cache import add_never_cache_headers
from django_htmx.http import HttpResponseClientRedirect

from reader.web.request import Request, origin

COOKIE = "signin"
DOORS = ("/login/", "/admin/login/")

MOST_NAMES = 20


def begin(request: HttpRequest, *, scripted: bool) -> None:
    """Call this after Django's `login`."""
    request.session.update({"sign_in": secrets.token_hex(8), "scripted": scripted})
    list(get_messages(request))  # discards any notice that was waiting for the previous reader


class SignInMiddleware:
    def __init__(self, get_response: Callable[[Request], HttpResponse]) -> None:
        self.get_response = get_response

    def __call__(self, request: Request) -> HttpResponse:
        request.sign_in = before = _current(request)  # type: ignore[attr-defined]
        response = self.get_response(request)
        if not before and response.get("Location", "").startswith(DOORS):
            response = _to_sign_in(request, response)
        if before and not request.session.get("scripted", True):
            add_never_cache_headers(response)  # no script will drop this page, so Back must not keep it
        now = _current(request)
        if not now and COOKIE in request.COOKIES:
            response.delete_cookie(COOKIE)
            response["Clear-Site-Data"] = '"cache"'  # takes the pages off the disk; plain http ignores it
        elif now and now != request.COOKIES.get(COOKIE):
            age, secure = settings.SESSION_COOKIE_AGE, settings.SESSION_COOKIE_SECURE
            response.set_cookie(COOKIE, now, max_age=age, secure=secure, samesite="Lax")
        return response


def _current(request: Request) -> str:
    """It grants nothing, so scripts may read it."""
    return request.session.get("sign_in", "unnamed") if request.user.is_authenticated else ""


def _to_sign_in(request: Request, redirect: HttpResponse) -> HttpResponse:
    """Signing in must lead on to a page, and the address of a form or a fragment is not one."""
    if request.htmx:
        return HttpResponseClientRedirect(settings.LOGIN_URL)
    if request.method == "POST":
        return redirect_to_login(origin(request))
    return redirect


def counted_by(request: HttpRequest, credentials: object = None) -> list[list[str]]:
    """A name at an address, as households share one; but the whole address, once it tries name after name."""
    since = timezone.now() - timedelta(hours=settings.AXES_COOLOFF_TIME)
    recent = AccessAttempt.objects.filter(ip_address=get_client_ip_address(request), attempt_time__gte=since)
    if recent.values("username").distinct().count() >= MOST_NAMES:
        return [["ip_address"]]
    return [["username", "ip_address"]]


def forget_failures(request: HttpRequest, name: str) -> None:
    """Only this name's, from this address: a guesser must gain nothing from anyone else's sign-in."""
    AccessAttempt.objects.filter(username=name, ip_address=get_client_ip_address(request)).delete()
