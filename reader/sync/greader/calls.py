"""What every call shares: who is calling, its parameters and the form of its answer. Also logging in."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, wraps
from typing import Any

import msgspec
from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse
from django.views.decorators.cache import never_cache
from django.views.decorators.csrf import csrf_exempt

from reader.articles.query import Holdings
from reader.errors import Refusal
from reader.models import User
from reader.models.clients import ClientPassword
from reader.ranking.cache import holdings_of
from reader.sync.clients import client_with
from reader.text import plain

Json = dict[str, Any]
View = Callable[..., HttpResponse]


@dataclass
class Call:
    request: HttpRequest
    client: ClientPassword

    @property
    def user(self) -> User:
        return self.client.user

    @cached_property
    def holdings(self) -> Holdings:
        return holdings_of(self.user)

    def all(self, name: str) -> list[str]:
        """Clients differ over what goes in the address and what in the body."""
        return self.request.POST.getlist(name) + self.request.GET.getlist(name)

    def one(self, name: str) -> str:
        return next(iter(self.all(name)), "")


def sessionless(view: View) -> View:
    """No cookie counts here, so there is no request to forge."""
    return csrf_exempt(login_not_required(never_cache(view)))


def endpoint(answer: Callable[..., Json | HttpResponse | None]) -> View:
    """`answer` takes a Call. A write returns nothing."""

    @wraps(answer)
    def view(request: HttpRequest, **path: str) -> HttpResponse:
        scheme, _, token = request.headers.get("Authorization", "").partition("auth=")
        if scheme.strip().lower() != "googlelogin" or not (client := client_with(token)):
            return text("Unauthorized", 401, {"X-Reader-Google-Bad-Token": "true"})
        try:
            result = answer(Call(request, client), **path)
        except Refusal as refusal:
            return text(str(refusal), 400)
        if isinstance(result, dict):
            return HttpResponse(msgspec.json.encode(result), content_type="application/json")
        return result or text("OK")

    return sessionless(view)


def text(body: str, status: int = 200, headers: dict[str, str] | None = None) -> HttpResponse:
    return HttpResponse(body, content_type="text/plain; charset=utf-8", status=status, headers=headers)


@sessionless
def log_in(request: HttpRequest) -> HttpResponse:
    """Not throttled: nobody guesses 120 random bits, and one app's retries would shut out the others."""
    form = request.POST or request.GET
    name, password = plain.name(form.get("Email", "")), form.get("Passwd", "").strip()
    client = client_with(password)
    if not client or client.user.username.casefold() != name.casefold():  # phones add a capital
        return text("Error=BadAuthentication\n", 401)
    return text("".join(f"{field}={password}\n" for field in ("SID", "LSID", "Auth")))


@endpoint
def token(call: Call) -> HttpResponse:
    """Clients ask for this and send it back as T, which is not checked: the header alone authenticates."""
    return text("whyshelf")


@endpoint
def user_info(call: Call) -> Json:
    user = call.user
    return {
        "userId": str(user.pk),
        "userProfileId": str(user.pk),
        "userName": user.username,
        "userEmail": user.email,
    }
