"""From a site's address to its feeds. Only a feed that has just been read is offered."""

import re
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from itertools import islice
from typing import NamedTuple
from urllib.parse import urljoin, urlsplit

from reader.errors import NotAFeed, Refusal
from reader.fetch import sites
from reader.fetch.address import credentials, origin, tidy, trimmed, with_credentials_of, without_credentials
from reader.fetch.client import Response, Unreachable, fetch
from reader.text.plain import name

MAX_SECONDS = 30.0  # for trying links and guesses
MAX_CHOICES = 30
MAX_LIKELY = 6
MAX_PAGE_BYTES = 3_000_000
USUAL_PLACES = ("feed", "rss", "feed.xml", "rss.xml", "atom.xml", "index.xml", "feed.json")

_FEED_TYPE = re.compile(r"(?i)\s*(application|text)/(rss|atom|rdf|x[.-]atom|feed)\+(xml|json)")
_VAGUE_TYPE = re.compile(r"(?i)\s*(application|text)/(xml|json)\b")
_FEED_LIKE = re.compile(r"(?i)\b(rss|atom|feeds?)\d?\b|\.xml$")
_FORMAT_ONLY = re.compile(r"(?i)(?>rss|atom|json|xml|rdf|feeds?|subscribe|[\W\d])*+")
_COMMENTS = re.compile(
    r"(?i)(?<![a-z])(?:comments|comment[ _-]?(?:feed|rss)|commentaires|coment[aá]rios|commenti|reacties)"
    r"(?![a-z])|kommentar|komentarz|комментари|コメント|评论"
)


class Choice(NamedTuple):
    url: str
    title: str


def discover(address: str, networks: str, title_of: Callable[[Response], str]) -> list[Choice]:
    """Best first, and never empty. `title_of` reads a feed's title, and raises NotAFeed for anything else."""
    address = sites.profile_of(address)
    trials = _Trials(tidy(address), networks, title_of)
    if known := trials.all(sites.feeds_of(without_credentials(trials.source))):
        return known
    trials.source, page = _open(address, networks)
    try:
        return [_choice(page.home, title_of(page))]
    except NotAFeed as refusal:
        not_a_feed = refusal

    declared, likely = _links(page)
    trials.labels = declared
    ranked = sorted(declared, key=lambda url: _about_comments(url, declared[url]))[:MAX_CHOICES]
    posts = [url for url in ranked if not _about_comments(url, declared[url])]
    places = [urljoin(base, place) for base in (page.url, urljoin(page.url, "/")) for place in USUAL_PLACES]
    choices = (
        trials.all(posts)
        or trials.all(sites.feeds_of(page.url))
        or trials.all(sorted(likely, key=_about_comments)[:MAX_LIKELY])
        or list(islice(trials.working(places), 1))
    )
    if choices or not posts:  # comments are no stand-in for posts that cannot be read
        choices += trials.all(url for url in ranked if url not in posts)
    if choices:
        distinct = {choice.url: choice for choice in choices}
        return sorted(distinct.values(), key=lambda choice: _about_comments(*choice))
    if problem := next((trials.problems[url] for url in ranked if url in trials.problems), None):
        raise Refusal(f"This site names a feed that cannot be read. {problem}")
    raise Refusal(f"{not_a_feed} No feed was found on its site.")


class _Trials:
    """Reads addresses that may be feeds, for MAX_SECONDS in all. One that has failed is not tried again."""

    def __init__(self, source: str, networks: str, title_of: Callable[[Response], str]) -> None:
        self.source, self.networks, self.title_of = source, networks, title_of
        self.labels: dict[str, str] = {}  # what a page calls them
        self.problems: dict[str, Refusal] = {}
        self.seconds = MAX_SECONDS

    def all(self, urls: Iterable[str]) -> list[Choice]:
        return list(self.working(urls))

    def working(self, urls: Iterable[str]) -> Iterator[Choice]:
        for url in urls:
            if url not in self.problems and self.seconds > 0 and (choice := self._read(url)):
                yield choice

    def _read(self, url: str) -> Choice | None:
        began, label = time.monotonic(), self.labels.get(url, "")
        try:
            found = fetch(with_credentials_of(self.source, url), self.networks, seconds=self.seconds)
            return _choice(
                found.home, self.title_of(found) or ("" if _FORMAT_ONLY.fullmatch(label) else label)
            )
        except Refusal as refusal:
            self.problems[url] = refusal
            return None
        finally:
            self.seconds -= time.monotonic() - began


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


def _about_comments(url: str, title: str = "") -> int:
    """A count, since a site's own name may have the word too."""
    parts = urlsplit(url)
    return len(_COMMENTS.findall(f"{parts.path} {parts.query} {title}"))


def _links(page: Response) -> tuple[dict[str, str], list[str]]:
    """The feeds that a page declares, with their titles, and its other links that look like feeds."""
    from lxml import etree
    from w3lib.encoding import html_to_unicode

    _, text = html_to_unicode(page.content_type, page.body[:MAX_PAGE_BYTES])
    root = etree.HTML(text.encode(), etree.HTMLParser(encoding="utf-8"))
    if root is None:
        return {}, []
    base = root.xpath("string(//base/@href)")[:2000]
    declared: dict[str, str] = {}
    likely: dict[str, None] = {}
    for link in root.iterfind(".//*[@href]"):
        with suppress(Refusal, ValueError):
            url = trimmed(urljoin(urljoin(page.url, base), link.get("href").strip()))
            origin(url)
            kind, relations = link.get("type", ""), {*link.get("rel", "").lower().split()}
            alternate = {"alternate", "feed"} & relations
            if alternate and _FEED_TYPE.match(kind):
                declared.setdefault(url, name(link.get("title", "")))
            elif (alternate and _VAGUE_TYPE.match(kind)) or (link.tag == "a" and _FEED_LIKE.search(url)):
                likely[url] = None
            elif "canonical" in relations:
                likely |= dict.fromkeys(sites.feeds_of(without_credentials(url)))
    return declared, list(likely)
