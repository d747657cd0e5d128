"""A piece of XML as a tree, however ill-formed. Names keep their prefixes, declared or not."""

import html
import re
from xml.etree.ElementTree import Element, SubElement, TreeBuilder
from xml.parsers import expat

from reader.feeds import limits
from reader.feeds.markup import TAG, VOID, attributes, unescape

CDATA = re.compile(r"<!\[CDATA\[((?:[^<\]]++|<(?!!\[CDATA\[)|\](?!\]>))*+)\]\]>")
COMMENT = r"<!--(?:[^<-]++|<(?!!--)|-(?!->))*+-->"
TOKEN = re.compile(f"{CDATA.pattern}|{COMMENT}|{TAG.pattern}")
PROSE = re.compile(r"(?!media:content)(?:.*:)?(?:title|subtitle|description|summary|content|encoded|creator)")


def tree(xml: bytes) -> Element:
    """`xml` is UTF-8 and begins with a start tag."""
    limits.ITEM_BYTES.check(len(xml))
    limits.ITEM_TAGS.check(xml.count(b"<"))
    builder, parser = TreeBuilder(), expat.ParserCreate("utf-8")
    parser.buffer_text = True
    parser.StartElementHandler = builder.start
    parser.EndElementHandler = builder.end
    parser.CharacterDataHandler = builder.data
    try:
        parser.Parse(xml, True)
        root = builder.close()
    except expat.ExpatError:
        root = _mended(xml.decode(errors="replace"))
    level, depth = [root], 0
    while level := [child for parent in level for child in parent]:
        limits.NESTING.check(depth := depth + 1)
    return root


def _mended(xml: str) -> Element:
    tags = [token for token in TOKEN.finditer(xml) if token["name"]]
    last_closed = {tag["name"].lower(): tag.start() for tag in tags if tag["closing"]}
    root = Element(tags[0]["name"].lower(), attributes(tags[0]))
    parents = [root]
    prose_from = 0  # inside prose, tags are the text's own
    for tag, end in zip(tags[1:], [*(tag.start() for tag in tags[2:]), len(xml)], strict=False):
        name = tag["name"].lower()
        if prose_from:
            if tag["closing"] and name == parents[-1].tag:
                _set_text(parents.pop(), xml[prose_from : tag.start()])
                prose_from = 0
        elif tag["closing"]:
            if name in (parent.tag for parent in parents[1:]):
                while parents.pop().tag != name:
                    pass
        else:
            element = SubElement(parents[-1], name, attributes(tag))
            if tag[0].endswith("/>"):
                continue
            _set_text(element, xml[tag.end() : end])
            if last_closed.get(name, 0) > tag.start():  # if not, it ends at the next tag
                parents.append(element)
                limits.NESTING.check(len(parents))
                prose_from = tag.end() if PROSE.fullmatch(name) else 0
    return root


def _set_text(element: Element, source: str) -> None:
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
