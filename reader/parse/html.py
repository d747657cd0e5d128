"""Publishers' HTML made safe to show, with its plain text and its lead image.

`sanitise` checks what the HTML would cost to parse, rewrites its media to work without scripts, and then has
nh3 clean it. Safety rests on that last step alone.
"""

import re
from collections import Counter, defaultdict
from contextvars import ContextVar
from html import escape

import nh3

from reader.parse import limits
from reader.parse.links import absolute
from reader.parse.markup import ATTRIBUTE, TAG_END, VOID, attributes, is_small, unescape, without_inline_files
from reader.text.plain import printable

INLINE = (
    "a abbr b bdi bdo cite code del dfn em i ins kbd mark q rp rt ruby s samp small span strike strong sub"
    " sup time tt u var wbr"
)
BLOCKS = (
    "address article aside audio blockquote br caption center dd details div dl dt figcaption figure footer"
    " h1 h2 h3 h4 h5 h6 header hr img li ol p picture pre section source summary table tbody td tfoot th"
    " thead tr ul video"
)
MATHS = (
    "math mfrac mi mn mo mover mpadded mroot mrow mspace msqrt mstyle msub msubsup msup mtable mtd mtext mtr"
    " munder munderover semantics"
)
UNSHOWN = "annotation iframe noembed noframes noscript script select style svg textarea title"
ATTRIBUTES = {
    "*": {"dir", "lang", "title"},
    "a": {"href"},
    "img": {"src", "srcset", "sizes", "alt", "width", "height"},
    "source": {"src", "srcset", "sizes", "type", "media"},
    "audio": {"src"},
    "video": {"src", "poster", "width", "height"},
    "ol": {"start", "reversed"},
    "td": {"colspan", "rowspan"},
    "th": {"colspan", "rowspan", "scope"},
    "math": {"display"},
    "time": {"datetime"},
}
TAGS = set(f"{INLINE} {BLOCKS} {MATHS}".split())
PLAYER = {"controls": ""}
SURROGATES = re.compile(r"&#(?:55\d{3}|[xX][dD][89abAB]\w\w);&#\w{5};")
# nh3 escapes every < and > that is not a tag's, even in attributes.
INLINE_TAG = re.compile(rf"</?(?:{INLINE.replace(' ', '|')})(?: [^>]*+)?>")
ANY_TAG = re.compile(r"<[^>]*+>")
# Text and tags exactly as nh3 writes them.
CLEAN_TOKEN = re.compile(
    r"(?:[^<>&]++|&(?:amp|lt|gt|nbsp);)++|</(?P<closed>\w++)>"
    r"""|<(?P<opened>\w++)(?P<attributes>(?: [a-z:]++="(?:[^<>&"]++|&(?:amp|lt|gt|nbsp|quot);)*+"){0,20})>"""
)
CLEAN_ATTRIBUTE = re.compile(r' ([a-z:]+)="([^"]*)"')
CLEAN_ADDRESS = re.compile(r"https?://", re.I | re.A)
ADDED = {"a": {"rel": "noopener noreferrer"}, "audio": PLAYER, "video": PLAYER}

_base: ContextVar[str] = ContextVar("base")  # building a cleaner for each base would double the cost


def _attribute(tag: str, name: str, value: str) -> str | None:
    if name == "href" and value.startswith("mailto:"):
        return value
    if name in ("href", "src", "poster"):
        return absolute(value, _base.get()) or None
    if name == "srcset":
        found = ((absolute(address, _base.get()), size) for address, size in candidates(value))
        return ", ".join(f"{address} {size}".strip() for address, size in found if address) or None
    return value


CLEANER = nh3.Cleaner(
    tags=TAGS,
    clean_content_tags=set(UNSHOWN.split()),
    attributes=ATTRIBUTES,
    attribute_filter=_attribute,
    set_tag_attribute_values={"audio": PLAYER, "video": PLAYER},
    url_schemes={"http", "https", "mailto"},
)


def sanitise(html: str, base: str) -> str:
    """Safe HTML whose addresses are absolute. Raises OverLimit for HTML that would take too long."""
    if not html:
        return ""
    html = without_inline_files(html)
    limits.ITEM_BYTES.check(len(html))
    html = SURROGATES.sub(lambda pair: unescape(pair[0]), printable(html))
    _check_cost(html, base)
    _base.set(base)
    clean = CLEANER.clean(_unscripted(html, base))
    limits.ITEM_BYTES.check(len(clean))
    return (printable(clean) if "&#" in html else clean).strip()


def sanitise_stored(html: str) -> str:
    """Safe HTML from a restored file. What `sanitise` returned comes back unchanged.

    Such HTML is checked, not parsed again: closing its tags may have taken it past the limits on input, and
    a second parse can move misnested tags. Anything else goes to `sanitise`, which may raise OverLimit.
    """
    if len(html) <= limits.ITEM_BYTES.most and _is_clean(html := printable(html)):
        return html
    return sanitise(html, "")


def _is_clean(html: str) -> bool:
    """Whether there is only escaped text, and allowed tags that pair up. No allowed tag holds raw text, so a
    browser finds the same tags."""
    opened: list[str] = []
    position = 0
    while token := CLEAN_TOKEN.match(html, position):
        position = token.end()
        if name := token["opened"]:
            if name not in TAGS or not _has_clean_attributes(name, token["attributes"]):
                return False
            if name not in VOID:
                opened.append(name)
        elif token["closed"] and (not opened or opened.pop() != token["closed"]):
            return False
    return position == len(html) and not opened


def _has_clean_attributes(tag: str, written: str) -> bool:
    pairs = CLEAN_ATTRIBUTE.findall(written)
    given = dict(pairs)
    if len(given) < len(pairs) or any(given.pop(k, None) != v for k, v in ADDED.get(tag, {}).items()):
        return False
    addresses = [given[name] for name in ("src", "poster") if name in given]
    addresses += [address for address, _ in CANDIDATE.findall(given.get("srcset", ""))]
    if not given.get("href", "mailto:").startswith("mailto:"):
        addresses.append(given["href"])
    allowed = ATTRIBUTES["*"] | ATTRIBUTES.get(tag, set()) | {"xml:lang", "xlink:title"}  # two of MathML's
    return given.keys() <= allowed and all(map(CLEAN_ADDRESS.match, addresses))


def text_of(clean: str) -> str:
    """The words of sanitised HTML, on one line."""
    text = ANY_TAG.sub(" ", INLINE_TAG.sub("", clean))
    for entity, character in ("&nbsp;", " "), ("&lt;", "<"), ("&gt;", ">"), ("&amp;", "&"):
        text = text.replace(entity, character)
    return " ".join(text.split())


# The cost of parsing. At each tag, an HTML parser walks all the open elements, and copies unclosed formatting
# into the new one. So some HTML takes far more time or memory than its size suggests.

TOKEN = re.compile(
    r"<!--.*?(?:-->|\Z)|<[!?][^>]*|<(?P<closing>/?)(?P<name>[A-Za-z][^\s/>]*+)"
    + TAG_END.replace("<>=", ">="),
    re.S,
)
FORMATTING = {"a", "b", "big", "code", "em", "font", "i", "nobr", "s", "small", "strike", "strong", "tt", "u"}
SELF_ENDING = VOID | {"p", "li", "td", "th", "tr", "option"}
TABLE_TAG = re.compile(r"</?t[dhr][\s>]", re.I)


def _check_cost(html: str, base: str) -> None:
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


# Pictures and embeds.

MEDIA = re.compile(
    rf"<(?P<name>img|source|audio|video|iframe|embed)(?=[\s/]){TAG_END}(?:[^<]*+</iframe>)?|</?noscript>",
    re.I,
)
LAZY = {
    "src": ("data-src", "data-lazy-src", "data-original", "data-lazy", "data-actualsrc", "data-echo"),
    "srcset": ("data-srcset", "data-lazy-srcset"),
    "poster": ("data-poster",),
}
TRACKER = re.compile(
    r"//(?:feeds\d?\.feedburner\.com/~|feedproxy\.google\.com/~|(?:pixel|stats)\.(?:wp|wordpress)\.com/"
    r"|feeds\.wordpress\.com/1\.0/|medium\.com/_/stat|www\.facebook\.com/tr\b|feeds\.feedblitz\.com/~/i/"
    r"|[\w.-]*\b(?:doubleclick\.net|google-analytics\.com|googletagmanager\.com|feedsportal\.com|pheedo\.com"
    r"|scorecardresearch\.com|quantserve\.com|met\.vgwort\.de)/)|/(?:matomo|piwik)\.php|/npr-rss-pixel"
)
HIDDEN = re.compile(r"display:\s*none|visibility:\s*hidden|(?<![\w-])(?:width|height):\s*[01]px")
PLACEHOLDER = re.compile(
    r"^data:|/(?:blank|spacer|pixel|transparent|1x1|gr[ae]y|loading|(?:lazy[_-]?)?placeholder)\.(?:gif|png|svg)$"
)
SPARE = re.compile(r"data-(?:.*src|.*url|orig.*file|orig|lazyload)")  # each script has its own name
YOUTUBE = re.compile(r"https?://(?:www\.)?youtube(?:-nocookie)?\.com/embed/(?!videoseries)([\w-]{11})\b.*")
CANDIDATE = re.compile(r"([^\s,](?:\S*[^\s,])?)(?:,++(?=\s|$)|\s*+([^,]*+))")
PICTURE = re.compile(r"<(?P<name>img|video) " + TAG_END)
ICON = re.compile(r"/emoji|/smilies/|gravatar\.com/|/avatars?/|/badges?[/.]|shields\.io/|[/_]icons?[/_]")


def _unscripted(markup: str, base: str) -> str:
    shown = ""

    def rewrite(tag: re.Match[str]) -> str:
        nonlocal shown
        if not tag["name"]:
            return ""
        name, given = tag["name"].lower(), attributes(tag["attributes"])
        lazy = {real: given[key] for real, keys in LAZY.items() for key in reversed(keys) if given.get(key)}
        if PLACEHOLDER.search(given.get("src", "")):
            del given["src"]
        given |= lazy
        if name == "img" and not given.get("src"):
            spare = [address for address, _ in candidates(given.get("srcset", ""))]
            spare += [address for key, address in given.items() if SPARE.fullmatch(key)]
            given["src"] = next(filter(None, spare), "")
        if given.get("srcset") and _is_pixel(given):  # Next.js leaves the size to a style sheet
            given = {key: value for key, value in given.items() if key not in ("width", "height")}
        address = absolute(given.get("src", ""), base)
        if name in ("img", "iframe", "embed"):
            # A lazy image is often hidden until it loads, and followed by a copy in <noscript>.
            copy, shown = address == shown, address if lazy else ""
            hidden = not lazy and HIDDEN.search(given.get("style", ""))
            if not address or copy or hidden or _is_pixel(given) or TRACKER.search(address):
                return ""
        if name in ("iframe", "embed"):
            address = YOUTUBE.sub(r"https://www.youtube.com/watch?v=\1", address)
            return f'<a href="{escape(address)}">{escape(given.get("title") or address)}</a> '
        written = "".join(f' {key}="{escape(value)}"' for key, value in reversed(given.items()))
        return f"<{name}{written}>"

    return MEDIA.sub(rewrite, markup)


def _is_pixel(given: dict[str, str]) -> bool:
    sizes = {given[side].strip().removesuffix("px") for side in ("width", "height") if side in given}
    return bool(sizes) and sizes <= {"0", "1"}


def candidates(srcset: str) -> list[tuple[str, str]]:
    """Each address, which may hold commas, and its size."""
    return CANDIDATE.findall(srcset[:20_000].strip(", \t\r\n\f"))[:12]


def lead_image(content: str) -> str:
    """The first picture in clean HTML that is more than an icon."""
    for tag in PICTURE.finditer(content):
        given = attributes(tag["attributes"])
        address = given.get("src" if tag["name"] == "img" else "poster")
        if address and not is_small(given) and not ICON.search(address):
            return address
    return ""
