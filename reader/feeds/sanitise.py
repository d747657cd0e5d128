"""Publishers' HTML made safe to show, and its plain text."""

import re
from contextvars import ContextVar

import nh3

from reader.feeds import htmlcost, limits
from reader.feeds.links import absolute
from reader.feeds.markup import VOID, printable, unescape, without_inline_files
from reader.feeds.media import CANDIDATE, candidates, unscripted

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
    htmlcost.check(html, base)
    _base.set(base)
    clean = CLEANER.clean(unscripted(html, base))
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


def plain(html: str) -> str:
    return text_of(sanitise(html, ""))


def text_of(clean: str) -> str:
    """The words of sanitised HTML, on one line."""
    text = ANY_TAG.sub(" ", INLINE_TAG.sub("", clean))
    for entity, character in ("&nbsp;", " "), ("&lt;", "<"), ("&gt;", ">"), ("&amp;", "&"):
        text = text.replace(entity, character)
    return " ".join(text.split())
