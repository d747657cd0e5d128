"""Reading a request, of which nothing is trusted to be well-formed."""

import re
from collections.abc import Iterable
from datetime import datetime
from typing import NamedTuple, Self
from urllib.parse import urlencode, urlsplit

from django.core.files.uploadedfile import UploadedFile
from django.http import HttpRequest, QueryDict
from django.shortcuts import get_object_or_404
from django.utils.dateparse import parse_datetime
from django.utils.http import int_to_base36, url_has_allowed_host_and_scheme

from reader.articles.query import Scope
from reader.errors import Refusal
from reader.models import User

LARGEST_UPLOAD = 1_000_000_000  # an export of 100,000 articles is about half of this
MOST_TAGS = 50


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


def cursor(fields: QueryDict) -> tuple[datetime, int] | None:
    """The time and article after which a list of events goes on."""
    value, article = text(fields, "at"), number(fields, "after")
    try:
        at = parse_datetime(value) if value.endswith("+00:00") else None
    except ValueError:
        return None
    return (at, article) if at and article else None


def tag_names(fields: QueryDict) -> list[str]:
    """As typed, with commas between them."""
    names = [name for name in text(fields, "tags").split(",") if name.strip()]
    if len(names) > MOST_TAGS:
        raise Refusal(f"Add up to {MOST_TAGS} tags at a time.")
    return names


def packed(numbers: Iterable[int]) -> str:
    """Ids, short enough for an address. `ids` reads them back."""
    return "-".join(map(int_to_base36, numbers))


def scope_of(fields: QueryDict) -> Scope:
    return Scope(text(fields, "folder"), number(fields, "feed"), text(fields, "subject"))


def scope_title(user: User, scope: Scope) -> str:
    """Raises Http404 for a feed that the reader does not follow."""
    feed = scope.feed and get_object_or_404(user.subscriptions.select_related("feed"), feed=scope.feed)
    return ": ".join(filter(None, (str(feed or scope.folder), scope.subject)))


def address(path: str, **query: object) -> str:
    given = {name: value for name, value in query.items() if value}
    return f"{path}?{urlencode(given)}" if given else path


class ShelfPage(NamedTuple):
    """What an address of the shelf says about its edition."""

    scope: Scope
    seen: list[int]  # the cards of earlier pages
    shown: list[int]  # the cards of this page that must stay where they are

    @classmethod
    def named_by(cls, query: QueryDict) -> Self:
        return cls(scope_of(query), ids(query, "seen"), list(dict.fromkeys(ids(query, "shown"))))

    @classmethod
    def pressed_on(cls, request: HttpRequest) -> Self | None:
        """None if the form was on another page. A script's list of shown cards replaces the address's."""
        if (url := urlsplit(origin(request))).path != "/":
            return None
        page = cls.named_by(QueryDict(url.query))
        return page._replace(shown=ids(request.POST, "shown")) if "shown" in request.POST else page

    @property
    def path(self) -> str:
        return address("/", **self.scope._asdict(), seen=packed(self.seen), shown=packed(self.shown))

    def following(self, scope: Scope) -> str:
        """The address of the best cards in `scope` that are neither on this page nor on an earlier one."""
        return ShelfPage(scope, self.seen + self.shown, []).path


def own_path(fields: QueryDict, name: str) -> str:
    """Empty unless it is an address on this site."""
    path = text(fields, name)
    return path if path.startswith("/") and url_has_allowed_host_and_scheme(path, None) else ""


def origin(request: HttpRequest, default: str = "/", card: int | None = None) -> str:
    """The page that a form was on, scrolled to an article's `card`."""
    path = own_path(request.POST, "next") or default
    return f"{path}#card-{card}" if card else path


def uploaded(request: HttpRequest, largest: int = LARGEST_UPLOAD) -> UploadedFile:
    if not (file := request.FILES.get("file")):
        raise Refusal("Choose a file first.")
    if (file.size or 0) > largest:
        raise Refusal(f"The file is larger than the limit of {largest / 1e6:g} MB.")
    return file
