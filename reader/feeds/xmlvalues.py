"""The titles, text, links, authors, categories and enclosures that feedparser reads from an item or channel.

feedparser lets any element overwrite one of a similar name (a picture's title, a related story's link), so it
is shown only the elements that are wanted. It gets them as parser events, which also skips its own XML
handling: that is slow, and expands entities without limit.
"""

import re
from typing import Any
from xml.etree.ElementTree import Element

from feedparser.api import StrictFeedParser

from reader.feeds import limits
from reader.feeds.links import absolute
from reader.feeds.markup import paragraphs, unescape
from reader.feeds.xmlfields import Fields, rebased, text_in
from reader.feeds.xmltree import TOO_LONG, inner_html

# The elements that may hold each field, best first.
TITLE = ("title", "atom:title", "dc:title", "itunes:title")
SUMMARY = ("description", "summary", "atom:summary", "dc:description", "itunes:summary", "media:description")
CONTENT = (
    "content:encoded",
    "content",
    "atom:content",
    "xhtml:body",
    "body",
    "yandex:full-text",
    "full-text",
)
AUTHORS = ("dc:creator", "author", "atom:author", "dc:author", "itunes:author")
LISTS = {
    "link": ("feedburner:origlink", "pheedo:origlink", "link", "atom:link"),
    "enclosure": ("enclosure",),
    "category": ("category", "atom:category", "dc:subject"),
}
MARKUP = re.compile(r"</[a-zA-Z]\w*>|<(?:br|img|p|hr)\b")
# Tags left open, as against the "vector<int>" and "a<b" of plain text.
OPENING = re.compile(
    r"<(?:[!/]|[\w:-]++\s[^<>=]*+=|(?:[biup]|[bh]r|li|div|em|strong|span|pre|table)\s*+/?>)", re.I
)


class Values:
    def __init__(self, fields: Fields, base: str, atom: bool) -> None:
        reader = _Reader()
        summary, content = fields.filled(*SUMMARY, "itunes:subtitle"), fields.filled(*CONTENT)
        self.body = summary if content is None else content
        self.title = _title(*reader.prose(fields.filled(*TITLE)), atom)
        self.summary = limits.ITEM_BYTES if _too_long(summary) else _html(*reader.prose(summary), atom)
        self.content = limits.ITEM_BYTES if _too_long(content) else _html(*reader.prose(content), atom)
        for name, sources in LISTS.items():
            for child in fields.all(*sources):
                given = {key.lower(): value.strip() for key, value in child.items()}
                if "href" in given and "xml:base" in given:
                    given["href"] = absolute(given["href"], rebased(base, child))
                given.pop("uri", None)  # a Bluesky post's id, which feedparser would take for the link
                if given.get("rel") == "enclosure":
                    given.setdefault("type", "")  # or feedparser calls it a web page
                reader.element(name, given, text_in(child).replace("&#038;", "&"))  # WordPress, inside CDATA
        for name in filter(fields.all, AUTHORS):
            if not reader.found("authors"):
                for person in filter(None, map(_person, fields.all(name))):
                    reader.element("author", {}, person[:300])  # its search for an email address is quadratic

        links = [dict(link) for link in reader.found("links") if "href" in link]
        pages = [link for link in links if link["rel"] == "alternate"]
        self.pages = [link["href"] for link in sorted(pages, key=lambda link: "html" not in link["type"])]
        self.files = [(link["href"], link.get("type", "")) for link in links if link["rel"] == "enclosure"]
        self.authors = [author.get("name") or author.get("email", "") for author in reader.found("authors")]
        topics = [
            tag for tag in reader.found("tags") if not str(tag["scheme"]).endswith("#kind")
        ]  # Blogger's
        self.categories = [tag["label"] or tag["term"] or "" for tag in topics]


class _Reader(StrictFeedParser):
    def __init__(self) -> None:
        super().__init__("", None, "utf-8")
        self.sanitize_html = self.resolve_relative_uris = False
        self._start_entry({})

    def resolve_uri(self, uri: str) -> str:
        return uri

    def element(self, name: str, attributes: dict[str, str], text: str) -> None:
        getattr(self, f"_start_{name}")(attributes)
        self.handle_data(text)
        if end := getattr(self, f"_end_{name}", None):
            end()

    def found(self, key: str) -> list[Any]:
        return dict.get(self.entries[0], key, [])

    def prose(self, element: Element | None) -> tuple[str, str]:
        """The decoded text, and its type: "html", "text", or "" if it is not given."""
        if element is None:
            return "", ""
        kind = element.get("type", "").lower()
        text = inner_html(element, escaped="xhtml" in kind) if len(element) else element.text or ""
        self.contentparams = {"base64": element.get("mode") == "base64"}
        self.push("prose", True)
        self.handle_data(text)
        kind = (
            "html" if len(element) or "html" in kind else "text" if kind.endswith(("text", "plain")) else ""
        )
        text, self.contentparams = self.pop("prose"), {}
        return text, kind


def _too_long(element: Element | None) -> bool:
    return element is not None and TOO_LONG in element.attrib


def _title(text: str, kind: str, atom: bool) -> str:
    if kind == "html":
        return text
    return text.replace("<", "&lt;") if atom else unescape(text)  # RSS does not say how often it is escaped


def _html(text: str, kind: str, atom: bool) -> str:
    """Publishers put HTML where text belongs and text where HTML belongs, and sometimes escape it twice."""
    if kind == "text":
        return paragraphs(text)
    if MARKUP.search(text):
        return text
    unescaped = unescape(text)
    if text.startswith("&lt;") and MARKUP.search(unescaped):
        return unescaped
    return text if OPENING.search(text) and (kind or not atom) else paragraphs(unescaped)


def _person(element: Element) -> str:
    names = [child for child in element.iter() if child.tag.lower().rpartition(":")[2] == "name"]
    return text_in(names[0] if names else element).replace("mailto:", "")
