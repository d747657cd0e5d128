"""Tags, attributes and entities as publishers write them. Each pattern runs in linear time."""

import html
import re
from html.entities import html5

from reader.feeds import limits

# A tag that never closes still matches, so that nothing is scanned twice.
TAG_END = r"""(?P<attributes>(?:[^<>=]++|=\s*+"[^"]*+"|=\s*+'[^']*+'|=)*+)>?"""
TAG = re.compile(r"<(?P<closing>/?)(?P<name>[A-Za-z_][\w:.-]*+)" + TAG_END)
ATTRIBUTE = re.compile(r"""([^\s=/"']++)(?:\s*+=\s*+(?:"([^"]*)"|'([^']*)'|(\S*)))?""")
ENTITY = re.compile(r"&(?:#([0-9]{1,7})|#[xX]([0-9a-fA-F]{1,6})|(\w{2,32}));")
UNPRINTABLE = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\ud800-\udfff\ufeff\ufffe\uffff]")
INLINE_FILE = re.compile(
    r"""data:(?<=["'=;(]data:)[\w/+.;=-]{0,100},[\w+/=%]{20}"""
    r"(?:[\w+/=%-]++|[\r\n]\s*+|&(?:amp;)?#(?!0*3[49];|x0*2[27];)\w{1,6};)*+",
    re.A,
)
VOID = {
    "area",
    "base",
    "br",
    "col",
    "embed",
    "hr",
    "img",
    "input",
    "link",
    "meta",
    "param",
    "source",
    "track",
    "wbr",
}


def attributes(tag: re.Match[str]) -> dict[str, str]:
    pairs = ATTRIBUTE.findall(tag["attributes"][: limits.ITEM_BYTES.most].removesuffix("/"))
    return {name.lower(): unescape("".join(value)) for name, *value in reversed(pairs)}


def unescape(text: str) -> str:
    """Unlike html.unescape, this leaves the `&copy=2` of an address alone, and joins surrogate halves."""
    if "&" not in text:
        return text
    return ENTITY.sub(_character, text).encode("utf-16", "surrogatepass").decode("utf-16", "ignore")


def _character(entity: re.Match[str]) -> str:
    decimal, hexadecimal, name = entity.groups()
    if name:
        return html5.get(f"{name};", entity[0])
    code = int(decimal) if decimal else int(hexadecimal, 16)
    return chr(code) if 0xD800 <= code <= 0xDFFF else html.unescape(entity[0])


def without_inline_files(markup: str) -> str:
    """Empties the `data:` addresses of oversized markup. They are never shown, so they need not count."""
    return INLINE_FILE.sub("data:,", markup) if len(markup) > limits.ITEM_BYTES.most else markup


def printable(text: str) -> str:
    return text if text.isprintable() else UNPRINTABLE.sub("", text)


def paragraphs(text: str) -> str:
    """Plain text as HTML."""
    if not text:
        return ""
    blocks = re.split(r"\n\s*\n", html.escape(text.strip(), quote=False))
    return "".join("<p>" + block.replace("\n", "<br>") + "</p>" for block in blocks if block)
