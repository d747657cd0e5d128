"""RSS 0.9x, 1.0 and 2.0, and Atom, read by feedparser.

feedparser lets an element overwrite one of a similar name (a picture's title, a related story's link), and
fails on some ill-formed XML. So each item is first mended and rewritten as an Atom entry that holds only the
best source of each field. What feedparser reads from that entry is then corrected, and becomes a draft.
"""

import io
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Any, NamedTuple
from xml.etree.ElementTree import Element
from xml.sax.saxutils import quoteattr

import feedparser

from reader.errors import NotAFeed
from reader.parse import limits, xml
from reader.parse.entries import Document, Draft, Item, hash64
from reader.parse.files import type_of
from reader.parse.links import WEB, absolute, first, home
from reader.parse.markup import is_small, paragraphs, unescape

Parsed = dict[str, Any]  # one of feedparser's entries

NAMESPACES = {  # in lower case, with the prefix that the names below use
    "": "",
    "http://backend.userland.com/rss": "",
    "http://blogs.law.harvard.edu/tech/rss": "",
    "http://my.netscape.com/rdf/simple/0.9/": "",
    "http://purl.org/atom/ns#": "",
    "http://purl.org/rss/1.0/": "",
    "http://purl.org/rss/1.0/modules/rss091#": "",
    "http://purl.org/rss/1.0/modules/content/": "content",
    "http://purl.org/dc/elements/1.1/": "dc",
    "http://purl.org/dc/terms/": "dcterms",
    "http://prismstandard.org/namespaces/1.2/basic/": "prism",
    "http://rssnamespace.org/feedburner/ext/1.0": "feedburner",
    "http://search.yahoo.com/mrss": "media",
    "http://search.yahoo.com/mrss/": "media",
    "http://www.itunes.com/dtds/podcast-1.0.dtd": "itunes",
    "http://www.w3.org/1999/xhtml": "xhtml",
    "http://www.w3.org/2005/atom": "atom",
}
# What feedparser is shown, and the publishers' elements that may supply it, best first.
ITEM = {
    "id": "guid id atom:id",
    "title": "title atom:title dc:title itunes:title",
    "published": "pubdate published atom:published issued dcterms:issued",
    "created": "dc:date dcterms:created",
    "updated": "updated atom:updated modified dcterms:modified prism:publicationdate date",
    "author": "dc:creator author atom:author dc:author itunes:author",
    "link": "feedburner:origlink pheedo:origlink link atom:link",
    "enclosure": "enclosure",
    "category": "category atom:category dc:subject",
    "media:thumbnail": "media:thumbnail itunes:image image thumbnail news:image",
    "media:content": "media:content",
    "summary": "description summary atom:summary dc:description itunes:summary media:description"
    " itunes:subtitle",
    "content": "content:encoded content atom:content xhtml:body body yandex:full-text full-text",
}
CHANNEL = {field: ITEM[field] for field in ("title", "author", "link")} | {
    "language": "language dc:language",
    "ttl": "ttl",
    "media:thumbnail": "icon atom:icon webfeeds:icon image logo itunes:image",
}
# The fields that may repeat, and the attributes to keep. A Bluesky link's `uri` would be taken for the link.
LISTS = {
    "link": ("href", "url", "rel", "type"),
    "enclosure": ("href", "url", "type"),
    "category": ("term", "label", "scheme", "domain"),
    "media:thumbnail": ("url", "width", "height"),
    "media:content": ("url", "type", "medium", "width"),
}
MOST = 100  # elements of one name: feedparser compares each category with all the others
UNTYPED = "text/x-untyped"  # or feedparser would settle on a type, which publishers often do not mean
FEED = (
    '<feed xmlns:media="http://search.yahoo.com/mrss/"'
    ' xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">{}</feed>'
)

# feedparser only trims a body, unless it has a `mode` or signs of a wrong decoding. Its search for those
# takes a tenth of the time to read an article, so a long body that has neither is kept from it.
LONG_BODY = 300
MISDECODED = re.compile("[\x80-\xbf](?:(?<=[\x80-\x9f])|(?<=[\xc2-\xf4].))")

MARKUP = re.compile(r"</[a-zA-Z]\w*>|<(?:br|img|p|hr)\b")
# Tags left open, as against the "vector<int>" and "a<b" of plain text.
OPENING = re.compile(
    r"<(?:[!/]|[\w:-]++\s[^<>=]*+=|(?:[biup]|[bh]r|li|div|em|strong|span|pre|table)\s*+/?>)", re.I
)


class Channel(NamedTuple):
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
    source: bytes
    channel: Channel

    def read(self) -> Draft:
        return read_items([self])[0]


class Rewritten(NamedTuple):
    """An item as feedparser is shown it, and what is not left to feedparser."""

    atom: str
    base: str
    body_base: str
    too_long: set[str]  # fields
    long_bodies: dict[str, str]  # by field
    children: dict[str, list[Element]]


def parse_xml(source: bytes, url: str) -> Document:
    if not (parts := xml.split(source)):
        raise NotAFeed
    root = xml.tree(parts.rest)
    levels = [root, *[child for child in root if child.tag.lower().endswith("channel")][:1]]
    prefixes = _prefixes(levels[-1], _prefixes(root, {}))
    [feed] = _feedparser([_rewrite(levels[-1], CHANNEL, prefixes, url)])
    site = first(_pages(feed), _rebased(url, *levels))
    channel = Channel(
        atom=parts.atom,
        prefixes=prefixes,
        base=_rebased(home(url, site), *levels),
        declares_base=any(level.get("xml:base") for level in levels),
        language=feed.get("language") or levels[-1].get("xml:lang", root.get("xml:lang", "")),
        authors=_authors(feed) if parts.atom else [],
    )
    icon = first([picture.get("url", "") for picture in feed.get("media_thumbnail", [])], channel.base)
    ttl = re.fullmatch("[0-9]{1,6}", feed.get("ttl", ""))
    items: list[Item] = [XmlItem(hash64(piece), piece, channel) for piece in parts.items]
    return Document(_title(feed, parts.atom), site, icon, channel.language, ttl and int(ttl[0]), items)


def read_items(items: Sequence[XmlItem]) -> list[Draft]:
    """Several at once, as starting feedparser costs about as much as reading a short item."""
    rewritten = [
        _rewrite(xml.tree(item.source), ITEM, item.channel.prefixes, item.channel.base) for item in items
    ]
    return [
        _draft(parsed, shown, item.channel)
        for parsed, shown, item in zip(_feedparser(rewritten), rewritten, items, strict=True)
    ]


def _feedparser(items: list[Rewritten]) -> list[Parsed]:
    return feedparser.parse(
        io.BytesIO(FEED.format("".join(item.atom for item in items)).encode()),  # bytes could name a file
        response_headers={"content-type": "application/atom+xml; charset=utf-8"},
        sanitize_html=False,
        resolve_relative_uris=False,
    ).entries


# What feedparser is shown.


def _rewrite(item: Element, fields: dict[str, str], prefixes: dict[str, str], base: str) -> Rewritten:
    children, base = _children(item, prefixes), _rebased(base, item)
    written: list[str] = []
    chosen: dict[str, Element] = {}
    long_bodies: dict[str, str] = {}
    for field, names in fields.items():
        sources = [children[name] for name in names.split() if name in children]
        if not sources:
            continue
        if field in LISTS:
            written += (_listed(field, child, base) for namesakes in sources for child in namesakes)
        elif field == "author":
            people = (list(filter(None, map(_person, namesakes))) for namesakes in sources)
            written += (_element(field, {}, person) for person in next(filter(None, people), []))
        else:
            candidates = [child for namesakes in sources for child in namesakes]
            linked = (child for child in candidates if field == "content" and child.get("src"))
            if (best := next(chain(filter(_is_filled, candidates), linked), None)) is not None:
                chosen[field] = best
                attributes, text = _single(field, best)
                if field in ("summary", "content") and _is_long_and_clean(attributes, text):
                    long_bodies[field], text = text.strip(), ""
                written.append(_element(field, attributes, text))
    about = _attributes({"rdf:about": item.get("rdf:about", "")})
    body = chosen.get("content", chosen.get("summary"))
    return Rewritten(
        atom=f"<entry{about}>{''.join(written)}</entry>",
        base=base,
        body_base=base if body is None else _rebased(base, body),
        too_long={field for field, child in chosen.items() if xml.TOO_LONG in child.attrib},
        long_bodies=long_bodies,
        children=children,
    )


def _prefixes(element: Element, inherited: dict[str, str]) -> dict[str, str]:
    """The usual prefix for each declared one. A prefix that was never declared stands for itself."""
    declared = [
        (key[6:].lower(), NAMESPACES.get(uri.lower(), key[6:].lower() or "other"))
        for key, uri in element.items()
        if key.startswith("xmlns")
    ]
    return inherited | dict(declared[:MOST]) if declared else inherited


def _children(item: Element, inherited: dict[str, str]) -> dict[str, list[Element]]:
    """An item's own elements and those of its media groups, by their usual names."""
    prefixes = _prefixes(item, inherited)

    def name_of(element: Element) -> tuple[str, str]:
        prefix, _, local = element.tag.lower().rpartition(":")
        known = _prefixes(element, prefixes) if element.keys() else prefixes
        return known.get(prefix, prefix), local

    def add(parent: Element, only: str) -> None:
        for child in parent:
            prefix, local = name_of(child)
            name = local if prefix in ("", own) else f"{prefix}:{local}"
            if name.startswith(only) and len(namesakes := children.setdefault(name, [])) < MOST:
                namesakes.append(child)
                if name in ("media:group", "media:content"):
                    add(child, only="media:")

    children: dict[str, list[Element]] = {}
    own = name_of(item)[0]
    add(item, only="")
    return children


def _is_filled(element: Element) -> bool:
    return bool(len(element) or xml.text_in(element) or xml.TOO_LONG in element.attrib)


def _is_long_and_clean(attributes: dict[str, str], text: str) -> bool:
    return len(text) > LONG_BODY and not attributes["mode"] and not MISDECODED.search(text)


def _single(field: str, element: Element) -> tuple[dict[str, str], str]:
    """The attributes and the text to show."""
    if field in ("title", "summary", "content"):
        kind = element.get("type", "").lower()
        text = xml.inner_html(element, escaped="xhtml" in kind) if len(element) else element.text or ""
        if len(element) or "html" in kind:
            kind = "text/html"
        else:
            kind = "text/plain" if kind.endswith(("text", "plain")) else UNTYPED
        return {"type": kind, "mode": element.get("mode", ""), "src": element.get("src", "")}, text
    text = xml.text_in(element)
    if field == "id":  # feedparser takes any id for an address, and edits it as one
        permalink = WEB.match(text) and "false" not in map(str.lower, element.attrib.values())
        return {} if permalink else {"isPermaLink": "false"}, text
    return {}, text[:200]  # a date, language or number


def _listed(field: str, element: Element, base: str) -> str:
    given = {key.lower(): value.strip() for key, value in element.items()}
    text = xml.text_in(element).replace("&#038;", "&")  # WordPress, inside CDATA
    if "href" in given and "xml:base" in given:
        given["href"] = absolute(given["href"], _rebased(base, element))
    if field == "link" and given.get("rel", "").lower() == "enclosure":
        field = "enclosure"  # as a link without a type, it would be called a web page
    if field == "media:thumbnail":
        given["url"] = given.get("url") or given.get("href") or given.get("rdf:resource", "")
        if len(element):
            text = element.findtext("url") or (element.findtext("link", "") if len(element) == 1 else "")
    return _element(field, {key: given.get(key, "") for key in LISTS[field]}, text)


def _person(element: Element) -> str:
    names = [child for child in element.iter() if child.tag.lower().rpartition(":")[2] == "name"]
    # feedparser's search for an email address takes quadratic time.
    return xml.text_in(names[0] if names else element).replace("mailto:", "")[:300]


def _element(name: str, attributes: dict[str, str], text: str) -> str:
    return f"<{name}{_attributes(attributes) if attributes else ''}>{xml.cdata(text)}</{name}>"


def _attributes(given: dict[str, str]) -> str:
    return "".join(f" {key}={quoteattr(value)}" for key, value in given.items() if value)


def _rebased(base: str, *levels: Element) -> str:
    """`base` after the xml:base of each element, outermost first."""
    for level in levels:
        if given := level.get("xml:base"):
            base = absolute(given, base) or base
    return base


# What feedparser read, corrected.


def _draft(parsed: Parsed, shown: Rewritten, channel: Channel) -> Draft:
    guid, content = parsed.get("id", ""), parsed.get("content", [{}])[0]
    permalink = guid if WEB.match(guid) and parsed.get("guidislink", True) else ""
    link = first([*_pages(parsed), content.get("src", ""), permalink], shown.base)
    # `summary` is a copy of the content when there is none, but `summary_detail` is not.
    bodies = {"content": content, "summary": parsed.get("summary_detail", {})}
    html = {
        field: _html(shown.long_bodies.get(field, body.get("value", "")), body.get("type"), channel.atom)
        for field, body in bodies.items()
        if field not in shown.too_long
    }
    files = [(file["href"], file.get("type", "")) for file in _links(parsed, "enclosure")]
    topics = [tag for tag in parsed.get("tags", []) if not str(tag["scheme"]).endswith("#kind")]  # Blogger's
    based = channel.declares_base or shown.body_base != channel.base
    return Draft(
        guid=guid,
        link=link,
        title=_title(parsed, channel.atom),
        authors=_authors(parsed) or channel.authors,
        categories=[tag["label"] or tag["term"] or "" for tag in topics],
        # As written, since feedparser misreads AM, PM and named zones.
        dates=[parsed[field] for field in ("published", "created", "updated") if field in parsed],
        content=html.get("content", limits.ITEM_BYTES),
        summary=html.get("summary", limits.ITEM_BYTES),
        images=[each.get("url", "") for each in parsed.get("media_thumbnail", []) if not is_small(each)],
        enclosures=files + _media(parsed, pictures_only=bool(files)),
        base=shown.body_base if based else link or shown.base,
        language=channel.language,
        spares=_spares(shown.children.get("media:group", [])),
        duration=_duration(shown.children),
        comments=_comments(shown.children),
    )


def _links(parsed: Parsed, rel: str) -> Iterator[Parsed]:
    return (link for link in parsed.get("links", []) if link["rel"] == rel and "href" in link)


def _pages(parsed: Parsed) -> list[str]:
    """feedparser's own `link` is the last of these, where the first is wanted."""
    pages = sorted(_links(parsed, "alternate"), key=lambda link: "html" not in link["type"])
    return [link["href"] for link in pages]


def _authors(parsed: Parsed) -> list[str]:
    return [author.get("name") or author.get("email", "") for author in parsed.get("authors", [])]


def _title(parsed: Parsed, atom: bool) -> str:
    title = parsed.get("title", "")
    if not title or parsed["title_detail"]["type"] == "text/html":
        return title
    return title.replace("<", "&lt;") if atom else unescape(title)  # RSS does not say how often it is escaped


def _html(text: str, kind: str | None, atom: bool) -> str:
    """Publishers put HTML where text belongs and text where HTML belongs, and sometimes escape it twice."""
    if kind == "text/plain":
        return paragraphs(text)
    if MARKUP.search(text):
        return text
    unescaped = unescape(text)
    if text.startswith("&lt;") and MARKUP.search(unescaped):
        return unescaped
    return text if OPENING.search(text) and (kind != UNTYPED or not atom) else paragraphs(unescaped)


def _media(parsed: Parsed, pictures_only: bool) -> list[tuple[str, str]]:
    """Widest first, without Flash. Beside an enclosure, sound and video are the same recording again."""
    widest = sorted(parsed.get("media_content", []), key=lambda m: m.get("width", "").zfill(6), reverse=True)
    files = [(file.get("url", ""), file.get("type") or file.get("medium", "")) for file in widest]
    unwanted = ("application/x-shockwave", "audio", "video") if pictures_only else "application/x-shockwave"
    return [(url, kind) for url, kind in files if not kind.startswith(unwanted)]


# What is read without feedparser.


def _spares(groups: list[Element]) -> set[str]:
    """A media group holds one thing in several forms, of which the widest is wanted."""
    spares = set()
    for group in groups:
        forms = [child for child in group if child.tag.lower().endswith("content") and child.get("url")]
        widths = {form.get("url", "").strip(): form.get("width", "").zfill(6) for form in forms}
        pictures = all(
            type_of(form.get("url", ""), form.get("type", "")).startswith("image") for form in forms
        )
        if len(set(widths.values())) > 1 or not pictures:  # pictures of one width are a gallery
            spares |= widths.keys() - {max(widths, key=widths.__getitem__)}
    return spares


def _duration(children: dict[str, list[Element]]) -> str:
    stated = map(xml.text_in, children.get("itunes:duration", []))
    of_files = (file.get("duration", "") for file in children.get("media:content", []))
    return next(filter(None, chain(stated, of_files)), "")


def _comments(children: dict[str, list[Element]]) -> str:
    links = children.get("link", []) + children.get("atom:link", [])
    replies = (link for link in links if link.get("rel") == "replies" and "html" in link.get("type", ""))
    stated = (text for text in map(xml.text_in, children.get("comments", [])) if "/" in text)  # not a count
    return next(chain(stated, (link.get("href", "") for link in replies)), "")
