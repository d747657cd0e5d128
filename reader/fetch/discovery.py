"""From a site's address to its feeds."""

import re
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import islice
from typing import NamedTuple
from urllib.parse import urldefrag, urljoin

from w3lib.encoding import html_to_unicode

from reader.errors import NotAFeed, Refusal
from reader.fetch.address import credentials, origin, tidy, with_credentials_of, without_credentials
from reader.fetch.client import Response, Unreachable, fetch
from reader.text.plain import name

MAX_SECONDS = 20.0  # for trying links and usual places
MAX_CHOICES = 30
MAX_PAGE_BYTES = 3_000_000
USUAL_PLACES = ("feed", "rss", "feed.xml", "rss.xml", "atom.xml", "index.xml", "feed.json")

_FEED_TYPE = re.compile(r"(?i)\s*(application|text)/(rss|atom|rdf|x[.-]atom|feed)\+(xml|json)")
_VAGUE_TYPE = re.compile(r"(?i)\s*(application|text)/(xml|json)\b")
_FEED_LIKE = re.compile(r"(?i)\b(rss|atom|feeds?)\d?\b|\.xml$")


class Choice(NamedTuple):
    url: str
    title: str


def discover(address: str, networks: str, title_of: Callable[[Response], str]) -> list[Choice]:
    """`title_of` reads a feed's title, and raises NotAFeed for anything else."""
    url, page = _open(address, networks)
    deadline = time.monotonic() + MAX_SECONDS
    with suppress(NotAFeed):
        return [_choice(page.home, title_of(page))]

    def tried(addresses: list[str]) -> Iterator[Choice]:
        for guess in addresses:
            if (left := deadline - time.monotonic()) > 0:
                with suppress(Refusal):
                    found = fetch(with_credentials_of(url, guess), networks, seconds=left)
                    yield _choice(found.home, title_of(found))

    declared, likely = _links(page)
    places = [urljoin(base, place) for base in (page.url, urljoin(page.url, "/")) for place in USUAL_PLACES]
    choices = (
        [_choice(with_credentials_of(url, link), title) for link, title in declared.items()]
        or list(dict.fromkeys(tried(likely[:6])))
        or list(islice(tried(list(dict.fromkeys(places))), 1))
    )
    if not choices:
        raise Refusal("This address is not a feed, and no feed was found on its site.")
    return choices[:MAX_CHOICES]


def _open(address: str, networks: str) -> tuple[str, Response]:
    url = tidy(address)
    try:
        return url, fetch(url, networks)
    except Unreachable:
        if re.match("[^/]*//", address) or credentials(url):  # https was meant, or a password needs it
            raise
    url = url.replace("https", "http", 1)
    return url, fetch(url, networks)


def _choice(url: str, title: str) -> Choice:
    return Choice(url, name(title) or without_credentials(url))


def _links(page: Response) -> tuple[dict[str, str], list[str]]:
    """The feeds that a page declares, with their titles, and its other links that look like feeds."""
    from lxml import etree

    _, text = html_to_unicode(page.content_type, page.body[:MAX_PAGE_BYTES])
    root = etree.HTML(text.encode(), etree.HTMLParser(encoding="utf-8"))
    if root is None:
        return {}, []
    base = root.xpath("string(//base/@href)")[:2000]
    declared: dict[str, str] = {}
    likely: dict[str, None] = {}
    for link in root.iterfind(".//*[@href]"):
        with suppress(Refusal, ValueError):
            url = urldefrag(urljoin(urljoin(page.url, base), link.get("href").strip())).url
            origin(url)
            kind, alternate = (
                link.get("type", ""),
                {"alternate", "feed"} & {*link.get("rel", "").lower().split()},
            )
            if alternate and _FEED_TYPE.match(kind):
                declared.setdefault(url, link.get("title", ""))
            elif (alternate and _VAGUE_TYPE.match(kind)) or (link.tag == "a" and _FEED_LIKE.search(url)):
                likely[url] = None
    return declared, list(likely)
