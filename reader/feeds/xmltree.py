"""A piece of XML as a tree, however ill-formed. Names keep their prefixes, declared or not."""

import html
import re
from collections import Counter
from collections.abc import Iterator
from itertools import chain, pairwise
from xml.etree.ElementTree import Element, SubElement, TreeBuilder
from xml.parsers import expat

from reader.feeds import limits
from reader.feeds.markup import TAG, VOID, attributes, unescape, without_inline_files

CDATA = re.compile(r"<!\[CDATA\[((?:[^<\]]++|<(?!!\[CDATA\[)|\](?!\]>))*+)\]\]>")
COMMENT = r"<!--(?:[^<-]++|<(?!!--)|-(?!->))*+-->"
TOKEN = re.compile(f"{CDATA.pattern}|{COMMENT}|{TAG.pattern}")
PROSE = re.compile(
    r"(?!media:content)(?:.*:)?(?:title|subtitle|description|summary|content|encoded|creator|body|full-text)"
)
TOO_LONG = "too long"  # an attribute that XML cannot spell, set on an element whose text was cut
MOST_NAMESAKES = 1_000


def tree(xml: bytes) -> Element:
    """`xml` is UTF-8 and begins with a start tag. The tree's size and depth are always bounded."""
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
    first = next(tags)
    root = Element(first["name"].lower(), attributes(first))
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
                element = SubElement(parent, name, attributes(tag))
                made[kind] += 1
                if not empty:
                    _set_text(element, xml[tag.end() : following.start() if following else len(xml)])
            if not empty and last_closed.get(name, 0) > tag.start():  # if not, it ends at the next tag
                parents.append((name, element))
                opened[name] += 1
                prose_from = tag.end() if PROSE.fullmatch(name) else 0
    return root


def _set_text(element: Element, source: str) -> None:
    if len(source) > limits.ITEM_BYTES.most:
        element.set(TOO_LONG, "")
        source = source.lstrip()[:10_000]  # enough for a title
    pieces = CDATA.split(source)  # outside, inside, outside...
    outside = "".join(pieces[::2])
    if outside.count("<") <= outside.count("&lt;") and element.get("type") != "xhtml":
        pieces[::2] = map(unescape, pieces[::2])
    element.text = "".join(pieces).replace("<![CDATA[", "")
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
