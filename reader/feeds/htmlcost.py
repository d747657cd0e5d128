"""Refuses HTML that would cost an HTML parser far more time or memory than its size suggests.

At each tag, the parser walks all the open elements, and copies unclosed formatting into the new one.
"""

import re
from collections import Counter, defaultdict

from reader.feeds import limits
from reader.feeds.markup import ATTRIBUTE, TAG_END, VOID

TOKEN = re.compile(
    r"<!--.*?(?:-->|\Z)|<[!?][^>]*|<(?P<closing>/?)(?P<name>[A-Za-z][^\s/>]*+)"
    + TAG_END.replace("<>=", ">="),
    re.S,
)
FORMATTING = {"a", "b", "big", "code", "em", "font", "i", "nobr", "s", "small", "strike", "strong", "tt", "u"}
SELF_ENDING = VOID | {"p", "li", "td", "th", "tr", "option"}
TABLE_TAG = re.compile(r"</?t[dhr][\s>]", re.I)


def check(html: str, base: str) -> None:
    limits.ITEM_BYTES.check(len(html))
    tags = html.count("<")
    cheap = len(TABLE_TAG.findall(html)) if tags > 300 else 0  # rows and cells close each other
    limits.TABLE_TAGS.check(cheap)
    limits.ITEM_TAGS.check(tags - cheap)
    limits.COPIED_BYTES.check((tags - cheap) * len(base))
    if tags > 300 or len(html) > 20_000:
        _check_structure(html)


def _check_structure(html: str) -> None:
    blocks: Counter[str] = Counter()
    formatting: dict[str, list[tuple[int, int]]] = defaultdict(list)  # each open tag's size and depth
    depth = styles = carried = copied = merged = 0
    for tag in TOKEN.finditer(html):
        name = (tag["name"] or "").lower()
        if name and len(tag[0]) > 2 * limits.ATTRIBUTES.most:
            limits.ATTRIBUTES.check(len(ATTRIBUTE.findall(tag["attributes"])))
        if name == "html":  # the parser gathers the attributes of every <html> on one element
            limits.ATTRIBUTES.check(merged := merged + len(ATTRIBUTE.findall(tag["attributes"])))
        copied += 0 if tag["closing"] else carried
        if not name or name in SELF_ENDING or (tag[0].endswith("/>") and (blocks["svg"] or blocks["math"])):
            continue
        if formatting[name] and (tag["closing"] or name == "a"):  # an anchor closes the one before it
            size, opened_at = formatting[name].pop()
            styles -= 1
            carried -= size if depth <= opened_at else 0  # inside a table or script, the end tag is ignored
        if not tag["closing"]:
            if name in FORMATTING:
                formatting[name].append((len(tag[0]), depth))
                styles, carried = styles + 1, carried + len(tag[0])
            else:
                blocks[name], depth = blocks[name] + 1, depth + 1
            limits.HTML_NESTING.check(depth + styles)
        elif blocks[name]:
            blocks[name], depth = blocks[name] - 1, depth - 1
    limits.COPIED_BYTES.check(copied)
