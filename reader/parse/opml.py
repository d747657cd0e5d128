"""Subscription lists. Real ones hold bare ampersands, quotes and HTML, so no XML parser can read them."""

import html
import re
from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import NamedTuple

from w3lib.encoding import html_to_unicode

from reader.errors import Refusal
from reader.fetch.address import without_credentials
from reader.parse.markup import EDITED_ATTRIBUTE, attributes
from reader.text.plain import name, printable

MAX_BYTES = 10_000_000
MAX_FEEDS = 20_000
MAX_DEPTH = 50

_COMMENT = re.compile(r"""(?<=>)\s*+<!--.*?(?:-->|\Z)""", re.DOTALL)
_TAG = re.compile(r"<(/?)(?:\w+:)?(outline|body|opml)\b", re.IGNORECASE)

FILTERS, FULL_TEXT, REQUESTS = "filters", "full-text rules", "cookies and request options"
# By how the names of FreshRSS's attributes begin.
_LOST = {
    "frss:filters": FILTERS,
    "frss:cssfull": FULL_TEXT,
    "frss:curlopt": REQUESTS,
    "frss:opmlurl": "dynamic OPML",
}
_SCRAPED = re.compile(r"(?i)(?:html|xml|json)\+")


class Outline(NamedTuple):
    url: str
    title: str
    folder: str  # nested folders are joined with " / "
    paused: bool = False
    scraped: bool = False  # no feed, but a page from which the other reader picked articles
    lost: tuple[str, ...] = ()  # its settings there that cannot be brought


def read(data: bytes) -> list[Outline]:
    """Every feed in the file, in order, with repeats."""
    if len(data) > MAX_BYTES:
        raise Refusal(f"The file is larger than the limit of {MAX_BYTES // 10**6} MB.")
    text = _COMMENT.sub("", html_to_unicode(None, data)[1])
    outlines = list(_outlines(text))
    if not outlines and not re.search(r"(?i)<opml\b", text):
        raise Refusal("This is not an OPML file. Export one from your old reader, and unzip it if need be.")
    check_length(outlines)
    return outlines


def check_length(outlines: list[Outline]) -> None:
    if len(outlines) > MAX_FEEDS:
        raise Refusal(f"The list has more than the limit of {MAX_FEEDS:,} feeds.")


def write(outlines: Iterable[Outline]) -> str:
    lines = ['<?xml version="1.0" encoding="UTF-8"?>', '<opml version="2.0">']
    lines += ["  <head><title>Whyshelf subscriptions</title></head>", "  <body>"]
    for folder, members in groupby(sorted(outlines, key=lambda o: o.folder), key=lambda o: o.folder):
        feeds = [f'<outline type="rss" {_named(o.title)} xmlUrl="{_escape(o.url)}"/>' for o in members]
        if folder:
            feeds = [f"<outline {_named(folder)}>", *(f"  {feed}" for feed in feeds), "</outline>"]
        lines += [f"    {feed}" for feed in feeds]
    return "\n".join([*lines, "  </body>", "</opml>", ""])


def _outlines(text: str) -> Iterator[Outline]:
    parents: list[str | None] = []  # None: a feed, whose tag people forget to close
    inherited: list[list[str]] = []  # what each parent has that cannot be brought
    pieces = _TAG.split(text)
    for closing, tag, rest in zip(pieces[1::3], pieces[2::3], pieces[3::3], strict=True):
        if tag.lower() != "outline":
            continue
        if closing:
            del parents[-1:]
            continue
        if parents[-1:] == [None]:
            parents.pop()
        values = {key: value.strip() for key, value in attributes(rest, EDITED_ATTRIBUTE).items()}
        title = name(values.get("title") or values.get("text", ""))
        is_feed = "xmlurl" in values or values.get("type", "").lower() in ("rss", "atom")
        url = values.get("xmlurl") or (values.get("url", "") if is_feed else "")
        is_empty = re.search(r"/\s*+>[^>]*+\Z", rest[rest.rfind("/", 0, rest.rfind(">")) :])
        lost = [
            what for start, what in _LOST.items() if any(v and k.startswith(start) for k, v in values.items())
        ]
        inherited[len(parents) :] = [lost]
        if url or (is_feed and is_empty):
            path = parents or values.get("category", "").partition(",")[0].split("/")
            yield Outline(
                url,
                "" if title in (url, without_credentials(url)) else title,
                name(" / ".join(filter(None, path))),
                scraped=bool(_SCRAPED.match(values.get("type", ""))),
                lost=tuple(dict.fromkeys(what for each in inherited for what in each)),
            )
        if not is_empty:
            parents.append(None if url else title)
        if len(parents) > MAX_DEPTH:
            raise Refusal(f"The file nests folders more than {MAX_DEPTH} deep.")


def _named(title: str) -> str:
    return f'text="{_escape(title)}" title="{_escape(title)}"'


def _escape(text: str) -> str:
    return html.escape(printable(text))
