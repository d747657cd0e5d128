"""RSS 0.9x, 1.0 and 2.0, and Atom."""

import re
from dataclasses import dataclass
from xml.etree.ElementTree import Element

from reader.feeds.entries import Document, Draft, Item, NotAFeed, hash64
from reader.feeds.links import WEB, first, home
from reader.feeds.media import is_small
from reader.feeds.xmlfields import Fields, prefixes, rebased, text_in
from reader.feeds.xmlsplit import expand_entities, split
from reader.feeds.xmltree import tree
from reader.feeds.xmlvalues import Values

# Skips the prolog, and any warnings that the publisher's server printed before it.
ROOT = re.compile(
    rb"""(?:[^<]++|<!--.*?-->|<!ENTITY(?:[^>"']++|"[^"]*+"|'[^']*+')*+>|<[!?](?!--|ENTITY|doctype\s+html)
    |</?(?:br|b|i|p|pre|font|div|span|table|tr|th|td|a|h\d|hr|script|style)(?![\w:]))*+
    (?P<root><(?P<prefix>[a-z][\w.-]*+:)?(?P<name>rss|feed|rdf|channel)[\s>])""",
    re.I | re.S | re.X,
)
CHANNEL = re.compile(rb"<([\w.-]++:)?channel[\s>]", re.I)
PUBLISHED = (
    "pubdate",
    "published",
    "atom:published",
    "issued",
    "dcterms:issued",
    "dc:date",
    "dcterms:created",
)
UPDATED = ("updated", "atom:updated", "modified", "dcterms:modified", "prism:publicationdate", "date")
PICTURES = ("media:thumbnail", "itunes:image", "image", "thumbnail", "news:image")
ICONS = ("icon", "atom:icon", "webfeeds:icon", "image", "logo", "itunes:image")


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
        fields, base = Fields(item, channel.prefixes), rebased(channel.base, item)
        values = Values(fields, base, channel.atom)
        guid = fields.text("guid", "id", "atom:id") or item.get("rdf:about", "")
        link = first(values.pages, base) or first(_other_pages(fields, guid), base)
        body_base = rebased(base, values.body)
        based = channel.declares_base or body_base != channel.base
        return Draft(
            guid=guid,
            link=link,
            title=values.title,
            authors=values.authors or channel.authors,
            categories=values.categories,
            dates=fields.texts(*PUBLISHED, *UPDATED),
            content=values.content,
            summary=values.summary,
            images=[_address(picture) for picture in fields.all(*PICTURES) if not is_small(picture.attrib)],
            enclosures=values.files + _media(fields, pictures_only=bool(values.files)),
            base=body_base if based else link or base,
            language=channel.language,
        )


def parse_xml(xml: bytes, url: str) -> Document:
    start = ROOT.match(xml, endpos=2_000_000)
    if not start:
        raise NotAFeed
    xml = expand_entities(xml[: start.start("root")], xml[start.start("root") :])
    atom = start["name"].lower() == b"feed"
    channel_tag = None if atom else CHANNEL.search(xml, endpos=2_000_000)
    if start["name"].lower() == b"rdf" and not channel_tag:
        raise NotAFeed
    prefix = (channel_tag[1] if channel_tag else start["prefix"]) or b""
    rest, pieces = split(xml, prefix + (b"entry" if atom else b"item"))

    root = tree(rest)
    levels = [root, *[child for child in root if child.tag.lower().endswith("channel")][:1]]
    fields = Fields(levels[-1], prefixes(root, {}))
    values = Values(fields, url, atom)
    site = first(values.pages, rebased(url, *levels))
    channel = Channel(
        atom=atom,
        prefixes=fields.prefixes,
        base=rebased(home(url, site), *levels),
        declares_base=any(level.get("xml:base") for level in levels),
        language=fields.text("language", "dc:language")
        or levels[-1].get("xml:lang", root.get("xml:lang", "")),
        authors=values.authors if atom else [],
    )
    icon = first([_address(picture) for picture in fields.all(*ICONS)], channel.base)
    ttl = re.fullmatch("[0-9]{1,6}", fields.text("ttl"))
    items: list[Item] = [XmlItem(hash64(piece), piece, channel) for piece in pieces]
    return Document(values.title, site, icon, channel.language, int(ttl[0]) if ttl else None, items)


def _other_pages(fields: Fields, guid: str) -> list[str]:
    stated = [value.lower() for element in fields.all("guid") for _, value in element.items()]
    permalink = guid if WEB.match(guid) and "false" not in stated else ""
    return [*(content.get("src", "") for content in fields.all("content")), permalink]


def _media(fields: Fields, pictures_only: bool) -> list[tuple[str, str]]:
    """Widest first. Beside an enclosure, sound and video are the same recording again; Flash is long dead."""
    widest = sorted(
        fields.all("media:content"), key=lambda file: file.get("width", "").zfill(6), reverse=True
    )
    files = [(file.get("url", ""), file.get("type") or file.get("medium", "")) for file in widest]
    unwanted = ("application/x-shockwave", "audio", "video") if pictures_only else "application/x-shockwave"
    return [(url, kind) for url, kind in files if not kind.startswith(unwanted)]


def _address(picture: Element) -> str:
    given = picture.get("url") or picture.get("href") or picture.get("rdf:resource")
    if given or not len(picture):
        return given or text_in(picture)
    return picture.findtext("url") or (picture.findtext("link", "") if len(picture) == 1 else "")
