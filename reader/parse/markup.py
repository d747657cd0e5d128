"""Tags, attributes and entities as publishers write them. Each pattern runs in linear time."""

import html
import re
from html.entities import html5

from reader.parse import limits
from reader.text.plain import line

# A tag that never closes still matches, so that nothing is scanned twice.
TAG_END = r"""(?P<attributes>(?>[^<>=]++|=\s*+"[^"]*+"|=\s*+'[^']*+'|=)*+)>?"""
TAG = re.compile(r"<(?P<closing>/?)(?P<name>[A-Za-z_][\w:.-]*+)" + TAG_END)
# As a browser finds them: a comment or a declaration has no name.
TOKEN = re.compile(
    r"<!--.*?(?:-->|\Z)|<[!?][^>]*|<(?P<closing>/?)(?P<name>[A-Za-z][^\s/>]*+)"
    + TAG_END.replace("<>=", ">="),
    re.S,
)
ATTRIBUTE = re.compile(r"""([^\s=/"']++)(?:\s*+=\s*+(?:"([^"]*)"|'([^']*)'|(\S*)))?""")
# In a file edited by hand, quotes may be curly, or stand inside a value. So a quote ends a value only where
# another attribute or the end of the tag follows. A value that never ends takes the rest, and is empty.
_THEN = r"(?=\s*+(?:[\w:.-]++\s*+=|/?\s*+>|/?\s*+\Z))"
EDITED_ATTRIBUTE = re.compile(
    r"(?<![\w:.-])([\w:.-]++)\s*+=\s*+"
    rf"""(?:"(.*?)"{_THEN}|'(.*?)'{_THEN}|[“”](.*?)[“”"]{_THEN}|(?!["'“”])(.*?)(?:\s|/?>)|.*)""",
    re.S,
)
ENTITY = re.compile(r"&(?:#([0-9]{1,7})|#[xX]([0-9a-fA-F]{1,6})|(\w{2,32}));")
INLINE_FILE = re.compile(
    r"""data:(?<=["'=;(]data:)[\w/+.;=-]{0,100},[\w+/=%]{20}"""
    r"(?>[\w+/=%-]++|[\r\n]\s*+|&(?:amp;)?#(?!0*3[49];|x0*2[27];)\w{1,6};)*+",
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
STYLING = re.compile(
    r"<(/?)(a|abbr|b|big|cite|code|del|div|em|font|h[1-6]|i|ins|mark|p|q|s|small|span|strong|sub|sup|tt|u"
    r"|bdi|bold|center|inf|italic|kbd|nobr|sc|scp|strike|time|var|mml:\w+)"
    r"(?:\s[^<>=]*+=[^<>]*+)?>",
    re.I,
)
# A <br> with a space on both sides is kept: the title is about that tag.
BREAK = re.compile(
    r"(?<=\S)<br>|<br>(?=\S)|<br ?/>|<img\s[^<>=]*+=[^<>]*+>|(?<=</p>)(?=<)|(?<=</div>)(?=<)", re.I
)
WRAPPER = re.compile(r"<!\[CDATA\[(.*)\]\]>", re.S)


def attributes(written: str, pattern: re.Pattern[str] = ATTRIBUTE) -> dict[str, str]:
    """What follows a tag's name, by lower-case name. The first of a name counts, as in a browser."""
    pairs = pattern.findall(written[: limits.ITEM_BYTES.most].removesuffix("/"))
    return {name.lower(): unescape("".join(value)) for name, *value in reversed(pairs)}


def is_small(given: dict[str, str]) -> bool:
    """Whether a picture's attributes give it a side of under 80 pixels."""
    return any(re.fullmatch("[0-7]?[0-9]", given.get(side, "")) for side in ("width", "height"))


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
    """Empties the `data:` addresses of oversized markup, so that it loses its pictures and not its text."""
    return INLINE_FILE.sub("data:,", markup) if len(markup) > limits.ITEM_BYTES.most else markup


def title(text: str, most: int) -> str:
    """A title or name as one line of plain text. "Vec<T>" and "the <b> element" stay: they close no tag."""
    text = text.strip()[: most * 20]
    if "<" in text:
        text = wrapped[1] if (wrapped := WRAPPER.fullmatch(text)) else text
        closed = {name.lower() for closing, name in STYLING.findall(text) if closing}
        text = STYLING.sub(lambda tag: "" if tag[2].lower() in closed else tag[0], BREAK.sub(" ", text))
    return line(unescape(unescape(text)), most)


def paragraphs(text: str) -> str:
    """Plain text as HTML."""
    if not text:
        return ""
    blocks = re.split(r"\n\s*\n", html.escape(text.strip(), quote=False))
    return "".join("<p>" + block.replace("\n", "<br>") + "</p>" for block in blocks if block)
