"""The fields of an item or channel, as feedparser reads them.

feedparser lets any element overwrite one of a similar name (a picture's title, a related story's link), so it
is shown only the elements that are wanted. It gets them as parser events, which also skips its own XML
handling: that is slow, and expands entities without limit.
"""

from collections import defaultdict
from xml.etree.ElementTree import Element

from feedparser import FeedParserDict
from feedparser.api import StrictFeedParser

from reader.feeds.links import absolute
from reader.feeds.xmltree import inner_html

PREFIXES = {uri.lower(): prefix for uri, prefix in StrictFeedParser.namespaces.items()}
PREFIXES["http://www.w3.org/2005/atom"] = "atom"
MOST = 100  # elements of one name: feedparser compares each category with all the others

# What feedparser is to call a field, and the elements that may hold it, best first.
PROSE = {
    "title": ("title", "atom:title", "dc:title", "itunes:title"),
    "summary": (
        "description",
        "summary",
        "atom:summary",
        "dc:description",
        "itunes:summary",
        "media:description",
        "itunes:subtitle",
    ),
    "content": (
        "content:encoded",
        "content",
        "atom:content",
        "xhtml:body",
        "body",
        "fullitem",
        "yandex:full-text",
    ),
}
AUTHORS = ("dc:creator", "author", "atom:author", "dc:author", "itunes:author")
LISTS = {
    "link": ("feedburner:origlink", "link", "atom:link"),
    "enclosure": ("enclosure",),
    "category": ("category", "atom:category", "dc:subject"),
}


def prefixes(element: Element, inherited: dict[str, str]) -> dict[str, str]:
    """The usual prefix for each one that is declared here. Prefixes that are left out stand for themselves."""
    declared = {
        key[6:].lower(): PREFIXES.get(uri.lower(), key[6:].lower() or "other")
        for key, uri in element.items()[:MOST]
        if key.startswith("xmlns")
    }
    return inherited | declared if declared else inherited


class Fields:
    """An element's own children, by their usual names."""

    def __init__(self, element: Element, inherited: dict[str, str]) -> None:
        self.prefixes = prefixes(element, inherited)
        self._children: dict[str, list[Element]] = defaultdict(list)
        self._own = self._name(element)[0]
        self._add(element)

    def _name(self, element: Element) -> tuple[str, str]:
        prefix, _, local = element.tag.lower().rpartition(":")
        return prefixes(element, self.prefixes).get(prefix, prefix), local

    def _add(self, parent: Element) -> None:
        for child in parent:
            prefix, local = self._name(child)
            if parent.tag.endswith((":group", ":content")) and prefix != "media":
                continue
            name = local if prefix in ("", self._own) else f"{prefix}:{local}"
            self._children[name].append(child)
            if name in ("media:group", "media:content"):
                self._add(child)

    def all(self, *names: str) -> list[Element]:
        return [child for name in names if name in self._children for child in self._children[name][:MOST]]

    def texts(self, *names: str) -> list[str]:
        return [text for child in self.all(*names) if (text := _text(child))]

    def text(self, *names: str) -> str:
        return next(iter(self.texts(*names)), "")

    def prose(self, field: str) -> Element | None:
        return next((child for child in self.all(*PROSE[field]) if len(child) or _text(child)), None)

    def read(self, base: str, default_type: str) -> FeedParserDict:
        reader = _Reader()
        for field in PROSE:
            if (child := self.prose(field)) is not None:
                reader.prose(field, child, default_type)
        for field, names in LISTS.items():
            for child in self.all(*names):
                given = {
                    key.lower(): value for key, value in child.items() if key != "base" and ":" not in key
                }
                if "href" in given and "xml:base" in child.attrib:
                    given["href"] = absolute(given["href"], rebased(child, base))
                reader.element(field, given, _text(child))
        for name in AUTHORS:
            if people := [person for child in self.all(name) if (person := _person(child))]:
                for person in people:
                    reader.element("author", {}, person[:300])  # its search for an email address is quadratic
                break
        return reader.entries[0]


class _Reader(StrictFeedParser):
    def __init__(self) -> None:
        super().__init__("", None, "utf-8")
        self.sanitize_html = self.resolve_relative_uris = False
        self.version = "atom"  # take each type as given, without guessing
        self.unknown_starttag("entry", [])

    def element(self, name: str, attributes: dict[str, str], text: str) -> None:
        self.unknown_starttag(name, attributes.items())
        self.handle_data(text)
        self.unknown_endtag(name)

    def prose(self, field: str, element: Element, default_type: str) -> None:
        kind = element.get("type", default_type).lower()
        text = inner_html(element, escaped="xhtml" in kind) if len(element) else element.text or ""
        kind = (
            "html"
            if len(element) or "html" in kind
            else "text"
            if kind in ("text", "text/plain")
            else "text/x-unknown"
        )
        self.element(field, {"type": kind, "mode": element.get("mode", "")}, text)


def rebased(element: Element | None, base: str) -> str:
    return base if element is None else absolute(element.get("xml:base", ""), base) or base


def _text(element: Element) -> str:
    return "".join(element.itertext()).strip()


def _person(element: Element) -> str:
    names = [child for child in element.iter() if child.tag.lower().rpartition(":")[2] == "name"]
    return _text(names[0]) if names else (element.text or "").strip()
