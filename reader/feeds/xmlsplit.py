"""An XML feed cut into its items without parsing them.

An unchanged item then costs only a hash, and a fault in one item cannot reach the next.
"""

import re
from collections.abc import Iterator
from itertools import count, pairwise

from reader.feeds import limits

CLOSERS = {b"<![CDATA[": b"]]>", b"<!--": b"-->"}
DECLARATION = re.compile(rb"""<!ENTITY\s++([\w.-]++)\s++(?:"([^"]*+)"|'([^']*+)')""")
REFERENCE = re.compile(rb"&(?!(?:lt|gt|amp|quot|apos);)([\w.-]++);")
FEED_END = re.compile(rb"</(?:[\w.-]++:)?(?:channel|rss|feed|rdf)\s*>", re.I)


def expand_entities(prolog: bytes, xml: bytes) -> bytes:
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


def split(xml: bytes, name: bytes) -> tuple[bytes, list[bytes]]:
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
