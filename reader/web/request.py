"""Reading a request. Nothing in one is trusted to be well-formed."""

import re
from collections.abc import Iterable

from django.http import HttpRequest, QueryDict
from django.utils.http import int_to_base36, url_has_allowed_host_and_scheme

from reader.models import User


class Request(HttpRequest):
    """One that the login middleware has let through."""

    user: User
    htmx: bool


def text(fields: QueryDict, name: str) -> str:
    return fields.get(name, "").replace("\0", "").strip()


def number(fields: QueryDict, name: str) -> int | None:
    value = text(fields, name)
    return int(value) if re.fullmatch("[0-9]{1,17}", value) else None


def ids(fields: QueryDict, name: str) -> list[int]:
    return [int(part, 36) for part in text(fields, name).split("-") if re.fullmatch("[0-9a-z]{1,12}", part)]


def packed(numbers: Iterable[int]) -> str:
    """Ids, short enough for an address. `ids` reads them back."""
    return "-".join(map(int_to_base36, numbers))


def origin(request: HttpRequest, default: str = "/") -> str:
    """The page that a form was on."""
    path = text(request.POST, "next")
    return path if path.startswith("/") and url_has_allowed_host_and_scheme(path, None) else default
