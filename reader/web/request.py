"""Reading a request, of which nothing is trusted to be well-formed."""

import re
from collections.abc import Iterable

from django.core.files.uploadedfile import UploadedFile
from django.http import HttpRequest, QueryDict
from django.shortcuts import get_object_or_404
from django.utils.http import int_to_base36, url_has_allowed_host_and_scheme

from reader.articles.query import Scope
from reader.errors import Refusal
from reader.models import User

LARGEST_UPLOAD = 1_000_000_000  # an export of 100,000 articles is about half of this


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


def scope_of(fields: QueryDict) -> Scope:
    return Scope(text(fields, "folder"), number(fields, "feed"))


def scope_title(user: User, scope: Scope) -> str:
    """Raises Http404 for a feed that the reader does not follow."""
    return (
        str(get_object_or_404(user.subscriptions.select_related("feed"), feed=scope.feed))
        if scope.feed
        else scope.folder
    )


def origin(request: HttpRequest, default: str = "/") -> str:
    """The page that a form was on."""
    path = text(request.POST, "next")
    return path if path.startswith("/") and url_has_allowed_host_and_scheme(path, None) else default


def uploaded(request: HttpRequest, largest: int = LARGEST_UPLOAD) -> UploadedFile:
    if not (file := request.FILES.get("file")):
        raise Refusal("Choose a file first.")
    if (file.size or 0) > largest:
        raise Refusal(f"The file is larger than the limit of {largest / 1e6:g} MB.")
    return file
