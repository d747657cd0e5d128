"""What templates can call."""

import secrets
from collections.abc import Callable
from datetime import datetime
from functools import lru_cache
from typing import Any

import jinja2
from django.contrib.messages import get_messages
from django.http import HttpRequest
from django.middleware.csrf import get_token
from django.utils import timezone
from django.utils.safestring import SafeString

from reader.articles.previews import Preview
from reader.kinds import EVENTS, kind_of
from reader.ranking import card_text
from reader.text import numbers
from reader.text.direction import direction
from reader.text.plain import shorten
from reader.web.notices import last_bulk_mark
from reader.web.request import address, packed
from reader.web.sidebar import sidebar
from reader.web.views.images import proxied


def environment(**options: Any) -> jinja2.Environment:
    env = jinja2.Environment(**options)
    env.globals |= {
        "address": address,
        "alike_but_for_id": alike_but_for_id,
        "buttons_on_cards": {name: kind for name, kind in EVENTS.items() if kind.button},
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


def alike_but_for_id(macro: Callable[..., str], article: Preview, *options: bool) -> SafeString:
    """A macro that needs only an article's events, and writes "ID" for its id, is drawn once for them."""
    return SafeString(_drawn(macro, frozenset(article.events), *options).replace("ID", str(article.id)))


@lru_cache(1024)
def _drawn(macro: Callable[..., str], *arguments: object) -> str:
    return str(macro(*arguments))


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
