"""What templates can call."""

import secrets
from datetime import datetime
from typing import Any
from urllib.parse import urlencode

import jinja2
from django.contrib.messages import get_messages
from django.http import HttpRequest
from django.middleware.csrf import get_token
from django.utils import timezone

from reader.kinds import EVENTS, kind_of
from reader.ranking import card_text
from reader.text import numbers
from reader.text.plain import shorten
from reader.web.request import packed
from reader.web.views.images import proxied


def environment(**options: Any) -> jinja2.Environment:
    env = jinja2.Environment(**options)
    env.globals |= {
        "address": address,
        "buttons_on_cards": [(name, *kind.button) for name, kind in EVENTS.items() if kind.button],
        "favicon": lambda site: "/".join([*site.split("/")[:3], "favicon.ico"]),
        "get_messages": get_messages,
        "this_page": this_page,
        "proxied": proxied,
        "card_text": card_text,
    }
    env.filters |= {
        "counted": numbers.count,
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
    }
    return env


def this_page(request: HttpRequest, path: str = "") -> dict[str, str]:
    """What each form on a page needs. `click` tells a second press from a double click."""
    return {
        "token": get_token(request),
        "path": path or request.get_full_path(),
        "click": secrets.token_hex(8),
    }


def address(path: str, **query: object) -> str:
    given = {name: value for name, value in query.items() if value}
    return f"{path}?{urlencode(given)}" if given else path


def relative(moment: datetime) -> str:
    seconds = (timezone.now() - moment).total_seconds()
    return f"{numbers.span(seconds)} ago" if seconds >= 0 else f"in {numbers.span(-seconds)}"


def local(moment: datetime) -> str:
    moment = timezone.localtime(moment)
    return f"{moment.day} {moment:%B %Y, %H:%M}"
