"""Pictures that an article holds itself: `data:` addresses, and inline SVG, which becomes one.

A browser runs and loads nothing for an SVG in an <img>. Inline SVG is cleaned all the same.
"""

import re
import struct
from base64 import b64decode, b64encode
from urllib.parse import unquote_to_bytes

import filetype
import nh3

from reader.parse.markup import TAG, attributes, unescape

KINDS = r"image/(?:a?png|jpeg|gif|webp|avif|bmp|svg\+xml)"
STORED = re.compile(rf"data:{KINDS};base64,[A-Za-z0-9+/=]++")
# Only a declaration, comments and a doctype may come first: a web page has drawings too.
SVG_FILE = re.compile(
    rb"(?:\xef\xbb\xbf)?(?>\s++|<\?[^>]*+>|<!--(?>.*?-->)|<!DOCTYPE\s+svg[^\[>]*+(?:\[[^\]]*+\]\s*+)?>)*+<svg[\s>]",
    re.S | re.I,
)
SHAPES = "circle ellipse foreignObject image line path polygon polyline rect text"
OTHERS = (
    "a clipPath defs feBlend feColorMatrix feComposite feDropShadow feFlood feGaussianBlur feMerge"
    " feMergeNode feOffset filter g linearGradient marker mask pattern radialGradient stop style svg switch"
    " symbol textPath tspan use b br div i p span"  # the last are for labels in a foreignObject
)
ATTRIBUTES = (
    "alignment-baseline class clipPathUnits color cx cy d display dominant-baseline dx dy fill filter"
    " filterUnits fx fy gradientTransform gradientUnits height href id in in2 letter-spacing markerHeight"
    " markerUnits markerWidth mask maskUnits mode offset opacity operator orient overflow patternTransform"
    " patternUnits points preserveAspectRatio r refX refY result rx ry startOffset stdDeviation stroke style"
    " transform type values vector-effect viewBox visibility width x x1 x2 y y1 y2"
)
SHAPE = re.compile(rf"<(?:{SHAPES.replace(' ', '|')})[ >]")
NAMESPACES = '<svg xmlns="http://www.w3.org/2000/svg" xmlns:xlink="http://www.w3.org/1999/xlink"'
TITLE = re.compile(r"\s*<title[^>]*+>([^<]*)", re.I)
PIXELS = re.compile(r"([0-9]{1,5}(?:\.[0-9]*)?)(?:px)?")
LARGEST_ICON = 32
ICON_GRID = re.compile(r"0 0 (16|20|24|32) \1")
ICON_CLASS = re.compile(r"(?<![a-z])icon|Icon|\bfa-")


def _attribute(tag: str, name: str, value: str) -> str | None:
    return None if name == "href" and not (value.startswith("#") or STORED.fullmatch(value)) else value


CLEANER = nh3.Cleaner(
    tags=set(f"{SHAPES} {OTHERS}".split()),
    clean_content_tags={"desc", "metadata", "script", "title"},
    attributes={"*": set(ATTRIBUTES.split())},
    generic_attribute_prefixes={"clip-", "fill-", "flood-", "font-", "marker-", "stop-", "stroke-", "text-"},
    attribute_filter=_attribute,
    set_tag_attribute_values={"div": {"xmlns": "http://www.w3.org/1999/xhtml"}},
    url_schemes={"data"},
    link_rel=None,
)


def type_of(file: bytes) -> str:
    """An image's media type by its first bytes, or "" if they are of no known image."""
    known = filetype.image_match(file)
    return known.mime if known else "image/svg+xml" if SVG_FILE.match(file[:10_000]) else ""


def held_picture(address: str) -> str:
    """A `data:` address as it is stored, or "" if it is no picture or only holds the place of one."""
    head, _, payload = address.partition(",")
    file = unquote_to_bytes(payload)
    try:
        file = b64decode(file + b"==") if head.lower().endswith("base64") else file
    except ValueError:
        return ""
    kind = type_of(file)
    return _address(kind, file) if re.fullmatch(KINDS, kind) and not _is_blank(kind, file) else ""


def drawn(svg: str) -> dict[str, str] | None:
    """The attributes of an <img> that shows an inline drawing. None for an icon."""
    root = TAG.match(svg)
    assert root
    given = attributes(root["attributes"])
    if _is_icon(given, svg):
        return None
    clean = CLEANER.clean(svg)
    if not SHAPE.search(clean):
        return None
    file = re.sub("<br[^>]*+>", "<br/>", clean.replace("<svg", NAMESPACES, 1).replace("&nbsp;", "\xa0"))
    title = TITLE.match(svg, root.end())
    alt = given.get("aria-label") or (unescape(title[1]) if title else "")
    return {"src": _address("image/svg+xml", file.encode()), "alt": alt}


def _address(kind: str, file: bytes) -> str:
    return f"data:{kind};base64,{b64encode(file).decode()}"


def _is_blank(kind: str, file: bytes) -> bool:
    if kind == "image/svg+xml":
        return not SHAPE.search(file.decode(errors="replace").replace("\n", " "))
    sides = {"image/png": (">II", 16), "image/gif": ("<HH", 6)}.get(kind)
    return len(file) < 24 or bool(sides and min(struct.unpack_from(sides[0], file, sides[1])) < 5)


def _is_icon(given: dict[str, str], svg: str) -> bool:
    if given.get("aria-hidden") == "true" or ICON_CLASS.search(given.get("class", "")):
        return True
    sides = [given[side] for side in ("width", "height") if side in given]
    if sides and all(map(PIXELS.fullmatch, sides)):
        return max(float(side.removesuffix("px")) for side in sides) <= LARGEST_ICON
    # A style sheet gave it its size. A symbol without a name would fill the page here.
    named = "aria-label" in given or "ex" in given.get("height", "")  # MathJax measures formulas in ex
    is_glyph = SHAPE.findall(svg) == ["<path "] and "stroke" not in svg  # a stroked path may be a graph
    return not named and (is_glyph or bool(ICON_GRID.fullmatch(given.get("viewbox", ""))))
