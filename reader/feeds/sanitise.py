"""Publishers' HTML made safe to show, and its plain text."""

import re
from collections import defaultdict
from contextvars import ContextVar

import nh3

from reader.feeds import limits
from reader.feeds.limits import limit
from reader.feeds.links import absolute
from reader.feeds.markup import TAG, VOID, printable, unescape
from reader.feeds.media import candidates, unscripted

INLINE = "a abbr b bdi bdo cite code del dfn em i ins kbd mark q rp rt ruby s samp small span strike strong sub sup time tt u var wbr"
BLOCKS = "address article aside audio blockquote br caption center dd details div dl dt figcaption figure footer h1 h2 h3 h4 h5 h6 header hr img li ol p picture pre section source summary table tbody td tfoot th thead tr ul video"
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
    "time": {"datetime"},
}
PLAYER = {"controls": ""}
FORMATTING = {"a", "b", "big", "code", "em", "font", "i", "nobr", "s", "small", "strike", "strong", "tt", "u"}
SELF_ENDING = VOID | {"p", "li", "td", "th", "tr", "option"}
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
    tags=set(f"{INLINE} {BLOCKS}".split()),
    clean_content_tags={
        "script",
        "style",
        "title",
        "iframe",
        "noscript",
        "noembed",
        "noframes",
        "svg",
        "select",
        "textarea",
    },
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
    _check_size(html)
    _base.set(base)
    clean = CLEANER.clean(unscripted(html, base))
    return (printable(clean) if "&#" in html else clean).strip()


def plain(html: str) -> str:
    return text_of(sanitise(html, ""))


def text_of(clean: str) -> str:
    """The words of sanitised HTML, on one line."""
    text = ANY_TAG.sub(" ", INLINE_TAG.sub("", clean))
    for entity, character in ("&nbsp;", " "), ("&lt;", "<"), ("&gt;", ">"), ("&amp;", "&"):
        text = text.replace(entity, character)
    return " ".join(text.split())


def _check_size(html: str) -> None:
    """An HTML parser walks all open elements at each tag, and copies open formatting into each new block."""
    tags = html.count("<")
    limit(len(html), limits.ITEM_BYTES, "bytes in one item")
    limit(tags, limits.ITEM_TAGS, "tags in one item")
    if tags <= limits.HTML_NESTING and tags * len(html) <= limits.REOPENED_BYTES:
        return
    unclosed: dict[str, list[int]] = defaultdict(list)
    depth = formatting = reopened = 0
    for tag in TAG.finditer(html):
        name = tag["name"].lower()
        if not tag["closing"]:
            reopened += formatting
            if name not in SELF_ENDING and (name in FORMATTING or name == "div" or not tag[0].endswith("/>")):
                unclosed[name].append(len(tag[0]) if name in FORMATTING else 0)
                depth, formatting = depth + 1, formatting + unclosed[name][-1]
                limit(depth, limits.HTML_NESTING, "levels of nesting")
        elif unclosed[name]:
            depth, formatting = depth - 1, formatting - unclosed[name].pop()
    limit(reopened, limits.REOPENED_BYTES, "bytes of unclosed formatting")
