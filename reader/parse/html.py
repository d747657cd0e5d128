"""Publishers' HTML made safe to show, and its plain text.

`sanitise` checks what the HTML would cost to parse, rewrites it to work without scripts and styles, and then
has nh3 clean it. Safety rests on that last step alone.
"""

import re
from collections import Counter, defaultdict
from contextvars import ContextVar
from urllib.parse import unquote

import nh3

from reader.parse import drawings, limits
from reader.parse.hidden import mark_hidden, without_hidden
from reader.parse.links import absolute
from reader.parse.markup import ATTRIBUTE, TOKEN, VOID, unescape, without_inline_files
from reader.parse.media import CANDIDATE, EMBED, candidates, unscripted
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
    "math mfrac mi mmultiscripts mn mo mover mpadded mphantom mprescripts mroot mrow mspace msqrt mstyle msub"
    " msubsup msup mtable mtd mtext mtr munder munderover none semantics"
)
UNSHOWN = "annotation annotation-xml iframe noembed noframes noscript script select style svg textarea title"
ATTRIBUTES = {
    "*": {"dir", "hidden", "id", "lang", "title"},
    "a": {"class", "href", "name"},
    "img": {"src", "srcset", "sizes", "alt", "width", "height"},
    "source": {"src", "srcset", "sizes", "type", "media"},
    "audio": {"src"},
    "video": {"src", "poster", "width", "height"},
    "ol": {"start", "reversed"},
    "td": {"colspan", "rowspan"},
    "th": {"colspan", "rowspan", "scope"},
    "math": {"display"},
    "mfrac": {"linethickness"},
    "mi": {"mathvariant"},
    "mo": {"stretchy"},
    "mover": {"accent"},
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
    r"(?>[^<>&]++|&(?:amp|lt|gt|nbsp);)++|</(?P<closed>\w++)>"
    r"""|<(?P<opened>\w++)(?P<attributes>(?: [a-z:]++="(?>[^<>&"]++|&(?:amp|lt|gt|nbsp|quot);)*+"){0,20})>"""
)
CLEAN_ATTRIBUTE = re.compile(r' ([a-z:]+)="([^"]*)"')
CLEAN_ADDRESS = re.compile(r"https?://", re.I | re.A)
ADDED = {"a": {"rel": "noopener noreferrer"}, "audio": PLAYER, "video": PLAYER}
VALUE = r"""\s*+=\s*+(?:"([^"]*+)"|'([^']*+)'|([^\s>]++))"""
HREF, PLACE = re.compile(rf"href{VALUE}", re.I), re.compile(rf"\s(?:id|name){VALUE}", re.I)
PAGE = re.compile(r"//(?:www\.)?([^?#]*)")

# Building a cleaner for each article would double the cost.
_base: ContextVar[str] = ContextVar("base")
_jumps: ContextVar[dict[str, str]] = ContextVar("jumps")
_places: ContextVar[set[str]] = ContextVar("places")


def _attribute(tag: str, name: str, value: str) -> str | None:
    if name in ("id", "name"):
        return value if value in _places.get() else None
    if name == "class":
        return value if value == EMBED else None
    if name == "hidden":
        return None if value == "until-found" else ""
    if name == "href" and value in _jumps.get():
        return "#" + value.partition("#")[2]
    if name == "href" and value.startswith("mailto:"):
        return value
    if (tag, name) == ("img", "src") and drawings.STORED.fullmatch(value):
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
    url_schemes={"http", "https", "mailto", "data"},
)


def sanitise(html: str, base: str, link: str = "") -> str:
    """Safe HTML whose addresses are absolute, but for jumps within it. `link` is its page, if `base` is not.

    Raises OverLimit for HTML that would take too long.
    """
    if not html:
        return ""
    html = without_inline_files(html)
    limits.ITEM_BYTES.check(len(html))
    html = SURROGATES.sub(lambda pair: unescape(pair[0]), printable(html))
    _check_cost(html, base)
    html = without_inline_files(mark_hidden(unscripted(html, base), TAGS))
    _base.set(base)
    _jumps.set(jumps(html, link or base))
    _places.set(set(_jumps.get().values()))
    clean = CLEANER.clean(html)
    limits.ITEM_BYTES.check(len(clean))
    return (printable(clean) if "&#" in html else clean).strip()


def jumps(html: str, page: str) -> dict[str, str]:
    """The id or name of the element that a link leads to, by the address of each link within the page."""

    def values(attribute: re.Pattern[str]) -> set[str]:
        return {unescape("".join(value)) for value in attribute.findall(html)}

    def path(address: str) -> str:
        return found[1].rstrip("/") if (found := PAGE.search(address)) else ""

    links = [href for href in values(HREF) if "#" in href] if "#" in html else []
    links = [href for href in links if href.startswith("#") or path(absolute(href, page)) == path(page)]
    places = values(PLACE) - {""} if links else set()
    names = ((href, read(href.partition("#")[2])) for href in links for read in (unquote, str))
    return {href: name for href, name in names if name in places}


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
    if tag == "img" and drawings.STORED.fullmatch(given.get("src", "")):
        addresses.remove(given["src"])
    addresses += [address for address, _ in CANDIDATE.findall(given.get("srcset", ""))]
    if not given.get("href", "#").startswith(("#", "mailto:")):
        addresses.append(given["href"])
    if given.get("class", EMBED) != EMBED:
        return False
    allowed = ATTRIBUTES["*"] | ATTRIBUTES.get(tag, set()) | {"xml:lang", "xlink:title"}  # two of MathML's
    return given.keys() <= allowed and all(map(CLEAN_ADDRESS.match, addresses))


def text_of(clean: str) -> str:
    """The words that sanitised HTML shows, on one line."""
    return all_text_of(without_hidden(clean))


def all_text_of(clean: str) -> str:
    """The same with its hidden words. Articles are compared by this, as older ones have no such marks."""
    text = ANY_TAG.sub(" ", INLINE_TAG.sub("", clean))
    for entity, character in ("&nbsp;", " "), ("&lt;", "<"), ("&gt;", ">"), ("&amp;", "&"):
        text = text.replace(entity, character)
    return " ".join(text.split())


# The cost of parsing. At each tag, an HTML parser walks all the open elements, and copies unclosed formatting
# into the new one. So some HTML takes far more time or memory than its size suggests.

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
