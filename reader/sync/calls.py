"""What every call shares: who is calling, its parameters, and the form of its answer."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, wraps
from typing import Any

import msgspec
from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse
from django.views.decorators.cache import never_cache
from django.views.decorators.csrf import csrf_exempt

from reader.errors import Refusal
from reader.models import User
from reader.models.clients import ClientPassword
from reader.shelf.build import Edition
from reader.shelf.state import State
from reader.sync.passwords import client_with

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
    def state(self) -> State:
        return Edition(self.user).state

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
