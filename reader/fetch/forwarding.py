"""Pages that send their visitor on with <meta http-equiv="refresh">."""

import re
from typing import NamedTuple

MAX_BYTES = 64_000  # of a page's start
MAX_DELAY = 10  # seconds; a page that waits longer is meant to be read

_MENTION = re.compile(rb"""-(?i:equiv\s*=\s*["']?refresh)""")  # a literal start is found far sooner
# A feed may be labelled as HTML, and may quote a page.
_FEED = re.compile(r"(?i)\A\s*\{|<(?:\w+:)?(?:rss|feed|rdf|channel)[\s>]")
_CONTENT = re.compile(r"""(?is)\s*(\d{1,9})[\d.]*+[\s;,]++(?>url\s*=\s*)?+(?:'([^']*)|"([^"]*)|(.+))""")
_OTHER_SCHEME = re.compile(r"(?i)(?!https?:)[a-z][a-z0-9+.-]*:")


class Forward(NamedTuple):
    location: str
    delay: int


def forward_of(body: bytes, content_type: str) -> Forward | None:
    if not _MENTION.search(body, endpos=MAX_BYTES):
        return None
    from lxml import etree
    from w3lib.encoding import html_to_unicode

    _, text = html_to_unicode(content_type, body[:MAX_BYTES])
    root = None if _FEED.search(text) else etree.HTML(text.encode(), etree.HTMLParser(encoding="utf-8"))
    # What is in <noscript> usually leads to a page that asks for JavaScript.
    for meta in [] if root is None else root.xpath("//meta[not(ancestor::noscript)]"):
        found = meta.get("http-equiv", "").lower() == "refresh" and _CONTENT.match(meta.get("content", ""))
        if found and int(found[1]) <= MAX_DELAY:
            location = (found[2] or found[3] or found[4] or "").strip()
            return None if _OTHER_SCHEME.match(location) else Forward(location, int(found[1]))
    return None
