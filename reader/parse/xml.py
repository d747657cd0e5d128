"""A feed's XML, however ill-formed: cut into items, and each item mended into a tree.

Items are cut apart without parsing them. An unchanged item then costs only a hash, and a fault in one item
cannot reach the next.
"""

import html
import re
from collections import Counter
from collections.abc import Iterator
from itertools import chain, count, pairwise
from typing import NamedTuple
from xml.etree.ElementTree import Element, SubElement, TreeBuilder
from xml.parsers import expat

from reader.errors import NotAFeed
from reader.parse import limits
from reader.parse.markup import TAG, VOID, attributes, unescape, without_inline_files

# Skips the prolog, and any warnings that the publisher's server printed before it.
ROOT = re.compile(
    rb"""(?>[^<]++|<!--.*?-->|<!ENTITY(?>[^>"']++|"[^"]*+"|'[^']*+')*+>|<[!?](?!--|ENTITY|doctype\s+html)
    |</?(?:br|b|i|p|pre|font|div|span|table|tr|th|td|a|h\d|hr|script|style)(?![\w:]))*+
    (?P<root><(?P<prefix>[a-z][\w.-]*+:)?(?P<name>rss|feed|rdf|channel)[\s>])""",
    re.I | re.S | re.X,
)
CHANNEL = re.compile(rb"<([\w.-]++:)?channel[\s>]", re.I)
CLOSERS = {b"<![CDATA[": b"]]>", b"<!--": b"-->"}
DECLARATION = re.compile(rb"""<!ENTITY\s++([\w.-]++)\s++(?:"([^"]*+)"|'([^']*+)')""")
REFERENCE = re.compile(rb"&(?!(?:lt|gt|amp|quot|apos);)([\w.-]++);")
FEED_END = re.compile(rb"</(?:[\w.-]++:)?(?:channel|rss|feed|rdf)\s*>", re.I)

CDATA = re.compile(r"<!\[CDATA\[((?>[^<\]]++|<(?!!\[CDATA\[)|\](?!\]>))*+)\]\]>")
COMMENT = r"<!--(?>[^<-]++|<(?!!--)|-(?!->))*+-->"
TOKEN = re.compile(f"{CDATA.pattern}|{COMMENT}|{TAG.pattern}")
PROSE = re.compile(
    r"(?!media:content)(?:.*:)?(?:title|subtitle|description|summary|content|encoded|creator|body|full-text)"
)
TOO_LONG = "too long"  # an attribute that XML cannot spell, set on an element whose text was cut
MOST_NAMESAKES = 1_000
FORBIDDEN = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")  # in XML, even as references


class Parts(NamedTuple):
    atom: bool
    rest: bytes  # the feed without its items
    items: list[bytes]


def split(xml: bytes) -> Parts | None:
    """None if `xml`, which is UTF-8, is neither RSS nor Atom."""
    if not (start := ROOT.match(xml, endpos=2_000_000)):
        return None
    xml = _expand_entities(xml[: start.start("root")], xml[start.start("root") :])
    atom = start["name"].lower() == b"feed"
    channel = None if atom else CHANNEL.search(xml, endpos=2_000_000)
    if start["name"].lower() == b"rdf" and not channel:
        return None
    prefix = (channel[1] if channel else start["prefix"]) or b""
    rest, items = _cut_out(xml, prefix + (b"entry" if atom else b"item"))
    if not (items or FEED_END.search(rest) or re.match(rb"<[^>]*/>", rest)):
        raise NotAFeed("The feed is cut off before its first article.")
    return Parts(atom, rest, items)


def _expand_entities(prolog: bytes, xml: bytes) -> bytes:
    """Fill in the entities that the prolog spells out. Those that name a file or address are never read."""
    entities: dict[bytes, bytes] = {}
    spent = 0

    def value(reference: re.Match[bytes]) -> bytes:
        nonlocal spent
        text = entities.get(reference[1], reference[0])
        limits.ENTITY_BYTES.check(spent := spent + max(len(text), 1))
        return text

    for name, double_quoted, single_quoted in DECLARATION.findall(prolog):
        entities[name] = REFERENCE.sub(value, double_quoted + single_quoted)
    return REFERENCE.sub(value, xml) if entities else xml


def _cut_out(xml: bytes, name: bytes) -> tuple[bytes, list[bytes]]:
    """The feed without its elements called `name`, and each of those."""
    limits.TAGS.check(xml.count(b"<"))
    tags = list(_item_tags(xml, name))
    balanced = sum(-1 if tag["closing"] else 1 for tag in tags) == 0
    spans, depth, start = [], 0, 0
    for tag in tags:
        if tag["closing"]:
            if depth == 1:
                spans.append((start, tag.end()))
            depth = max(depth - 1, 0)
        elif depth and balanced:
            depth += 1
        else:
            if depth:  # the item before was never closed
                spans.append((start, tag.start()))
            start, depth = tag.start(), 1
    limits.ITEMS.check(len(spans))
    if depth and (end := FEED_END.search(xml, start)):
        spans.append((start, end.start()))
    elif depth:  # a download cut short: half an item must not replace the whole one
        xml = xml[:start]
    gaps = pairwise([(0, 0), *spans, (len(xml), 0)])
    return b"".join(xml[a:b].strip() for (_, a), (b, _) in gaps), [xml[a:b] for a, b in spans]


def _item_tags(xml: bytes, name: bytes) -> Iterator[re.Match[bytes]]:
    """The items' start and end tags, leaving out any that are quoted in CDATA or a comment."""
    item = rb"(?P<closing>/)?(?i:%s)(?:\s[^<>]*+)?(?<!/)>" % re.escape(name)
    item_tag, landmark = re.compile(b"<" + item), re.compile(rb"<(?:!\[CDATA\[|!--|%s)" % item)
    closes = dict.fromkeys(CLOSERS, 0)
    position, tags = 0, count(1)
    for parts in count():
        if not (found := landmark.search(xml, position)):
            return
        opener, position = found[0], found.end()
        if opener not in CLOSERS:
            limits.ITEMS.check(next(tags) // 2)
            yield found
            continue
        limits.SECTIONS.check(parts)
        if 0 <= closes[opener] < position:
            closes[opener] = xml.find(CLOSERS[opener], position)
        close = closes[opener]
        if close >= 0:
            # A section left open runs past its item's end and into the next section.
            inside = xml.find(opener, position, close) >= 0 and item_tag.search(xml, position, close)
            position = inside.start() if inside and inside["closing"] else close


def tree(xml: bytes) -> Element:
    """`xml` is UTF-8 and begins with a start tag. Names keep their prefixes, declared or not.

    The tree's size and depth are bounded, and its text holds only characters that XML allows.
    """
    if len(xml) > limits.ITEM_BYTES.most:
        xml = without_inline_files(xml.decode(errors="replace")).encode()
    small = len(xml) <= limits.ITEM_BYTES.most and xml.count(b"<") <= limits.ITEM_TAGS.most
    root = _well_formed(xml) if small else None
    return _mended(xml.decode(errors="replace")) if root is None else root


def _well_formed(xml: bytes) -> Element | None:
    builder, parser = TreeBuilder(), expat.ParserCreate("utf-8")
    parser.buffer_text = True
    parser.StartElementHandler = builder.start
    parser.EndElementHandler = builder.end
    parser.CharacterDataHandler = builder.data
    try:
        parser.Parse(xml, True)
        root = builder.close()
    except expat.ExpatError:
        return None
    level = [root]
    for _ in range(limits.NESTING.most):
        if not (level := [child for parent in level for child in parent]):
            return root
    return None


def _tags(xml: str) -> Iterator[re.Match[str]]:
    return (token for token in TOKEN.finditer(xml) if token["name"])


def _mended(xml: str) -> Element:
    """Elements that are too deep or too many are skipped, so that the fields after them are still read."""
    last_closed: dict[str, int] = {}
    for end in _tags(xml):
        if end["closing"] and (len(last_closed) < limits.ITEM_TAGS.most or PROSE.fullmatch(end["name"])):
            last_closed[end["name"].lower()] = end.start()
    tags = _tags(xml)
    if not (first := next(tags, None)):  # a name that XML forbids, such as <1:item>
        return Element("")
    root = Element(first["name"].lower(), _attributes(first))
    parents: list[tuple[str, Element | None]] = [("", root)]  # None for a skipped element
    opened: Counter[str] = Counter()
    made: Counter[str] = Counter()  # the root's children by name, and all deeper elements as ""
    prose_from = 0  # inside prose, tags are the text's own
    for tag, following in pairwise(chain(tags, [None])):
        assert tag
        name, (parent_name, parent) = tag["name"].lower(), parents[-1]
        if tag["closing"] and (name == parent_name if prose_from else opened[name]):
            if prose_from and parent is not None:
                _set_text(parent, xml[prose_from : tag.start()])
            prose_from = 0
            while (closed := parents.pop()[0]) != name:
                opened[closed] -= 1
            opened[name] -= 1
        elif not tag["closing"] and not prose_from:
            element, empty = None, tag[0].endswith("/>")
            kind, most = (name, MOST_NAMESAKES) if parent is root else ("", limits.ITEM_TAGS.most)
            room = made[kind] < most and len(made) < limits.ITEM_TAGS.most
            if parent is not None and room and len(parents) < limits.NESTING.most:
                element = SubElement(parent, name, _attributes(tag))
                made[kind] += 1
                if not empty:
                    _set_text(element, xml[tag.end() : following.start() if following else len(xml)])
            if not empty and last_closed.get(name, 0) > tag.start():  # if not, it ends at the next tag
                parents.append((name, element))
                opened[name] += 1
                prose_from = tag.end() if PROSE.fullmatch(name) else 0
    return root


def _attributes(tag: re.Match[str]) -> dict[str, str]:
    given = attributes(tag["attributes"])
    return {FORBIDDEN.sub("", name): FORBIDDEN.sub("", value) for name, value in given.items()}


def _set_text(element: Element, source: str) -> None:
    if len(source) > limits.ITEM_BYTES.most:
        element.set(TOO_LONG, "")
        source = source.lstrip()[:10_000]  # enough for a title
    pieces = CDATA.split(source)  # outside, inside, outside...
    outside = "".join(pieces[::2])
    if outside.count("<") <= outside.count("&lt;") and element.get("type") != "xhtml":
        pieces[::2] = map(unescape, pieces[::2])
    element.text = FORBIDDEN.sub("", "".join(pieces).replace("<![CDATA[", ""))
    if element.get("type") == "xhtml":
        element.set("type", "html")


def inner_html(element: Element, escaped: bool = True) -> str:
    """The element's children as HTML. Unless `escaped`, the text between them is taken to be HTML already."""

    def text(value: str | None) -> str:
        return html.escape(value or "", quote=False) if escaped else value or ""

    pieces = [text(element.text)]
    for child in element:
        name = child.tag.rpartition(":")[2]
        written = "".join(f' {key}="{html.escape(value)}"' for key, value in child.items())
        pieces += (
            f"<{name}{written}>",
            inner_html(child),
            "" if name in VOID else f"</{name}>",
            text(child.tail),
        )
    return "".join(pieces)


def text_in(element: Element) -> str:
    return ("".join(element.itertext()) if len(element) else element.text or "").strip()


def cdata(text: str) -> str:
    """XML that a parser reads as exactly `text`."""
    escaped = text.replace("]]>", "]]]]><![CDATA[>").replace("\r", "]]>&#13;<![CDATA[")
    return f"<![CDATA[{escaped}]]>" if text else ""
