"""A response's bytes as UTF-8."""

import re

from feedparser import encodings

from reader.feeds.entries import NotAFeed

CHARSET = (
    r"(?![\w.:-]*(?:punycode|idna))([\w.:-]{1,40})"  # Python has these two codecs, and they are quadratic
)
CONTROLS = bytes(set(range(32)) - set(b"\t\n\r"))

# feedparser's own pattern misses a declaration after a blank line, and takes cubic time on one long line.
encodings.RE_XML_PI_ENCODING = re.compile(
    rf"""(?s).{{0,2000}}?<\?xml\s[^>]{{0,100}}?encoding\s*=\s*["']{CHARSET}["']""".encode()
)


def to_utf8(body: bytes, content_type: str) -> bytes:
    """Without the XML declaration, and without control characters, which XML forbids."""
    charset = re.search(rf"""charset=["']?{CHARSET}""", content_type.lower(), re.A)
    headers = {"content-type": f"application/xml; charset={charset[1] if charset else ''}"}
    try:
        source = encodings.convert_to_utf8(headers, body, {})
    except UnicodeError:
        raise NotAFeed from None
    return source.partition(b"?>")[2].translate(None, CONTROLS).lstrip()
