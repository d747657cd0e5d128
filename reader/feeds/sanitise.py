"""Publishers' HTML made safe to show, and its plain text."""

import re
from contextvars import ContextVar

import nh3

from reader.feeds import htmlcost, limits
from reader.feeds.links import absolute
from reader.feeds.markup import printable, unescape
from reader.feeds.media import candidates, unscripted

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
PLAYER = {"controls": ""}
SURROGATES = re.compile(r"&#(?:55\d{3}|[xX][dD][89abAB]\w\w);&#\w{5};")
# nh3 escapes every < and > that is not a tag's, even in attributes.
INLINE_TAG = re.compile(rf"</?(?:{INLINE.replace(' ', '|')})(?: [^>]*+)?>")
ANY_TAG = re.compile(r"<[^>]*+>")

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
    tags=set(f"{INLINE} {BLOCKS} {MATHS}".split()),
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
    html = SURROGATES.sub(lambda pair: unescape(pair[0]), printable(html))
    htmlcost.check(html, base)
    _base.set(base)
    clean = CLEANER.clean(unscripted(html, base))
    limits.ITEM_BYTES.check(len(clean))
    return (printable(clean) if "&#" in html else clean).strip()


def plain(html: str) -> str:
    return text_of(sanitise(html, ""))


def text_of(clean: str) -> str:
    """The words of sanitised HTML, on one line."""
    text = ANY_TAG.sub(" ", INLINE_TAG.sub("", clean))
    for entity, character in ("&nbsp;", " "), ("&lt;", "<"), ("&gt;", ">"), ("&amp;", "&"):
        text = text.replace(entity, character)
    return " ".join(text.split())
