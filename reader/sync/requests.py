"""What the protocols' requests have in common."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import msgspec
from django.conf import settings
from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse
from django.views.decorators.cache import never_cache
from django.views.decorators.csrf import csrf_exempt

from reader.errors import Refusal
from reader.models import User
from reader.models.clients import ClientPassword

Json = dict[str, Any]
View = Callable[..., HttpResponse]


@dataclass
class Call:
    request: HttpRequest
    client: ClientPassword

    @property
    def user(self) -> User:
        return self.client.user

    def all(self, name: str) -> list[str]:
        """Clients differ over what goes in the address and what in the body."""
        return self.request.POST.getlist(name) + self.request.GET.getlist(name)

    def one(self, name: str) -> str:
        return next(iter(self.all(name)), "")

    def number(self, name: str) -> int:
        """0 if it is absent."""
        if not re.fullmatch(r"(-?[0-9]{1,20}(\.[0-9]*)?)?", text := self.one(name)):
            raise Refusal(f"“{text[:20]}” is not a number.")
        return min(max(int(text.partition(".")[0] or 0), 0), 2**62)

    def time(self, name: str, *, end: bool = False) -> int:
        """In microseconds, from those, seconds or milliseconds. With `end`, the instant after that unit."""
        count = self.number(name)
        return count and (count + end) * (10**6 if count < 10**11 else 10**3 if count < 10**14 else 1)


def sessionless(view: View) -> View:
    """No cookie counts here, so there is no request to forge."""
    return csrf_exempt(login_not_required(never_cache(view)))


def home(request: HttpRequest) -> str:
    return f"{settings.BASE_URL}/" if settings.BASE_URL else request.build_absolute_uri("/")


def as_json(body: Json, status: int = 200) -> HttpResponse:
    return HttpResponse(msgspec.json.encode(body), content_type="application/json", status=status)
