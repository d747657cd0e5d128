"""What templates can call."""

import secrets
from collections.abc import Callable, Hashable, MutableMapping
from datetime import datetime
from functools import lru_cache
from typing import Any

import jinja2
from django.contrib.messages import get_messages
from django.http import HttpRequest
from django.middleware.csrf import get_token
from django.utils import timezone
from markupsafe import Markup, escape

from reader.kinds import EVENTS, kind_of
from reader.ranking import card_text
from reader.text import numbers
from reader.text.direction import direction
from reader.text.plain import shorten
from reader.web.notices import last_bulk_mark
from reader.web.request import address, packed
from reader.web.sidebar import sidebar
from reader.web.views.images import proxied


class _Environment(jinja2.Environment):
    def make_globals(self, d: MutableMapping[str, Any] | None) -> MutableMapping[str, Any]:
        """Jinja's own is a ChainMap, which each import of a macro walks through slowly."""
        return {**self.globals, **(d or {})}


def environment(**options: Any) -> jinja2.Environment:
    env = _Environment(**options)
    env.globals |= {
        "address": address,
        "buttons_on_cards": {name: kind for name, kind in EVENTS.items() if kind.button},
        "filled_in": filled_in,
        "last_bulk_mark": last_bulk_mark,
        "sidebar": sidebar,
        "get_messages": get_messages,
        "this_page": this_page,
        "proxied": proxied,
        "card_text": card_text,
    }
    env.filters |= {
        "counted": numbers.count,
        "direction": direction,
        "duration": numbers.duration,
        "place": numbers.place,
        "shortened": shorten,
        "signed": lambda value: (
            f"{value:+.2f}".replace("-", "−") if abs(value) >= 0.005 else "≈ 0" if value else "0"
        ),
        "kind": kind_of,
        "packed": packed,
        "relative": relative,
        "due": lambda moment: relative(moment) if moment > timezone.now() else "now",
        "local": local,
        "part_of_day": part_of_day,
        "since": since,
    }
    return env


def filled_in(macro: Callable[..., str], *options: Hashable, **blanks: str | int | None) -> Markup:
    """For a macro that only prints its `blanks`, and has no braces. It is drawn once for its `options`."""
    texts = {
        name: escape(value) if value and isinstance(value, str) else value for name, value in blanks.items()
    }
    return Markup(_with_blanks(macro, options, *blanks).format_map(texts))


@lru_cache(1024)
def _with_blanks(macro: Callable[..., str], options: tuple[Hashable, ...], *names: str) -> str:
    return str(macro(*options, **{name: f"{{{name}}}" for name in names}))


def this_page(request: HttpRequest, path: str = "", back: str = "") -> dict[str, str]:
    """What each form on a page needs. `click` tells a second press from a double click.

    `back` is where a form returns to, if that takes more than the page's own address.
    """
    path = path or request.get_full_path()
    return {"token": get_token(request), "path": path, "back": back or path, "click": secrets.token_hex(8)}


def relative(moment: datetime) -> str:
    seconds = (timezone.now() - moment).total_seconds()
    return f"{numbers.span(seconds)} ago" if seconds >= 0 else f"in {numbers.span(-seconds)}"


def local(moment: datetime) -> str:
    moment = timezone.localtime(moment)
    return f"{moment.day} {moment:%B %Y, %H:%M}"


def part_of_day(moment: datetime) -> str:
    hour = timezone.localtime(moment).hour
    return (
        "Tonight"
        if hour < 4
        else f"This {'morning' if hour < 12 else 'afternoon' if hour < 18 else 'evening'}"
    )


def since(moment: datetime) -> str:
    """A time in the past, as briefly as it can follow "since"."""
    moment = timezone.localtime(moment)
    days = (timezone.localdate() - moment.date()).days
    if days < 2:
        return "yesterday" if days == 1 else f"{moment:%H:%M}"
    return f"{moment:%A}" if days < 7 else f"{moment.day} {moment:%B}"
