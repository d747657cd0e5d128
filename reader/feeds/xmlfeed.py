"""RSS 0.9x, 1.0 and 2.0, and Atom."""

import re
from dataclasses import dataclass
from xml.etree.ElementTree import Element

from feedparser import FeedParserDict

from reader.feeds.entries import Document, Draft, Item, NotAFeed, hash64
from reader.feeds.links import WEB, first, home
from reader.feeds.markup import paragraphs, unescape
from reader.feeds.xmlfields import Fields, prefixes, rebased
from reader.feeds.xmlsplit import expand_entities, split
from reader.feeds.xmltree import tree

# Skips the prolog, and any warnings that the publisher's server printed before it.
ROOT = re.compile(
    rb"""(?:[^<]++|<!--.*?-->|<!ENTITY(?:[^>"']++|"[^"]*+"|'[^']*+')*+>|<[!?](?!--|ENTITY|doctype\s+html)
    |</?(?:br|b|i|p|pre|font|div|span|table|tr|th|td|a|h\d|hr|script|style)\b)*+
    (?P<root><(?P<prefix>[a-z][\w.-]*+:)?(?P<name>rss|feed|rdf|channel)[\s>])""",
    re.I | re.S | re.X,
)
CHANNEL = re.compile(rb"<([\w.-]++:)?channel[\s>]", re.I)
MARKUP = re.compile(r"</[a-zA-Z]\w*>|<(?:br|img|p|hr)\b")
DATES = (
    "pubdate",
    "published",
    "atom:published",
    "issued",
    "dcterms:issued",
    "dc:date",
    "dcterms:created",
    "created",
    "prism:publicationdate",
    "updated",
    "atom:updated",
    "modified",
    "dcterms:modified",
    "date",
)


@dataclass(frozen=True, slots=True)
class Channel:
    """What items inherit."""

    atom: bool
    prefixes: dict[str, str]
    base: str
    declares_base: bool
    language: str
    authors: list[str]


@dataclass(frozen=True, slots=True)
class XmlItem:
    digest: int
    xml: bytes
    channel: Channel

    def read(self) -> Draft:
        item, channel = tree(self.xml), self.channel
        fields, base = Fields(item, channel.prefixes), rebased(item, channel.base)
        entry = fields.read(base, "" if channel.atom else "html")
        guid = fields.text("guid", "id", "atom:id") or item.get("rdf:about", "")
        permalink = WEB.match(guid) and "false" not in [
            _attribute(e, "ispermalink").lower() for e in fields.all("guid")
        ]
        files = _files(entry, fields)
        sources = [content.get("src", "") for content in fields.all("content")]
        link = first([*_pages(entry), *sources, guid if permalink else ""], base)
        body = fields.prose("content" if "content" in entry else "summary")
        based = channel.declares_base or any(e is not None and e.get("xml:base") for e in (item, body))
        return Draft(
            guid=guid,
            link=link,
            title=_title(entry, channel.atom),
            authors=_authors(entry) or channel.authors,
            categories=[
                tag["label"] or tag["term"] or "" for tag in entry.get("tags", []) if not _is_kind(tag)
            ],
            dates=fields.texts(*DATES),
            content=_html(entry["content"][0]) if "content" in entry else "",
            summary=_html(entry["summary_detail"]) if "summary_detail" in entry else "",
            images=[
                *_pictures(fields.all("media:thumbnail")),
                *(url for url, kind in files if kind.startswith("image")),
                *_pictures(fields.all("itunes:image", "image")),
            ],
            enclosures=files,
            base=rebased(body, base) if based else link or base,
            language=channel.language,
        )


def parse_xml(xml: bytes, url: str) -> Document:
    start = ROOT.match(xml, endpos=2_000_000)
    if not start:
        raise NotAFeed
    xml = expand_entities(xml[: start.start("root")], xml[start.start("root") :])
    atom = start["name"].lower() == b"feed"
    channel_tag = None if atom else CHANNEL.search(xml)
    if start["name"].lower() == b"rdf" and not channel_tag:
        raise NotAFeed
    prefix = (channel_tag[1] if channel_tag else start["prefix"]) or b""
    rest, items = split(xml, prefix + (b"entry" if atom else b"item"))

    root = tree(rest)
    head = next((child for child in root if child.tag.lower().endswith("channel")), root)
    fields = Fields(head, prefixes(root, {}))
    feed = fields.read(url, "" if atom else "html")
    levels = [root] if head is root else [root, head]
    site = first(_pages(feed), rebased(root, url))
    base = home(url, site)
    for level in levels:
        base = rebased(level, base)
    language = fields.text("language", "dc:language") or head.get("xml:lang") or root.get("xml:lang", "")
    declares_base = any(level.get("xml:base") for level in levels)
    channel = Channel(atom, fields.prefixes, base, declares_base, language, _authors(feed) if atom else [])
    logos = [*fields.all("icon", "atom:icon", "webfeeds:icon", "image", "logo", "itunes:image")]
    ttl = fields.text("ttl")
    raw: list[Item] = [XmlItem(hash64(item), item, channel) for item in items]
    return Document(
        _title(feed, atom),
        site,
        first(_pictures(logos), base),
        language,
        int(ttl) if re.fullmatch("[0-9]{1,6}", ttl) else None,
        raw,
    )


def _title(entry: FeedParserDict, atom: bool) -> str:
    title = entry.get("title", "")
    if not atom:
        return unescape(title)  # RSS does not say how often a title is escaped
    return title if title and entry["title_detail"]["type"] == "text/html" else title.replace("<", "&lt;")


def _html(prose: FeedParserDict) -> str:
    kind, text = prose["type"], prose["value"]
    if kind != "text/plain" and MARKUP.search(text):
        return text
    if kind == "text/html" and text.startswith("&lt;") and MARKUP.search(unescape(text)):
        return unescape(text)
    if kind == "text/html" and "<" in text:
        return text
    return paragraphs(text if kind == "text/plain" else unescape(text))


def _pages(entry: FeedParserDict) -> list[str]:
    links = [link for link in entry.get("links", []) if link["rel"] == "alternate"]
    return [link.get("href", "") for link in sorted(links, key=lambda link: "html" not in link["type"])]


def _authors(entry: FeedParserDict) -> list[str]:
    return [author.get("name") or author.get("email", "") for author in entry.get("authors", [])]


def _is_kind(tag: FeedParserDict) -> bool:
    """Blogger files every entry under its kind, which is no topic."""
    return (tag["scheme"] or "").endswith("#kind")


def _files(entry: FeedParserDict, fields: Fields) -> list[tuple[str, str]]:
    files = [
        (link.get("href", ""), link.get("type", ""))
        for link in entry.get("links", [])
        if link["rel"] == "enclosure"
    ]
    media = [(e.get("url", ""), e.get("type") or e.get("medium", "")) for e in fields.all("media:content")]
    return files + media


def _pictures(elements: list[Element]) -> list[str]:
    widest = sorted(elements, key=lambda e: e.get("width", "").zfill(6), reverse=True)
    return [
        e.get("url") or e.get("href") or e.get("rdf:resource") or e.findtext("url") or e.text or ""
        for e in widest
    ]


def _attribute(element: Element, name: str) -> str:
    return next((value for key, value in element.items() if key.lower() == name), "")
