"""Pictures, embeds and formulas, rewritten to work without scripts. Nothing here makes HTML safe."""

import re
from html import escape

from reader.parse import drawings
from reader.parse.links import absolute
from reader.parse.markup import TAG_END, TOKEN, attributes, is_small
from reader.parse.videos import page_of, video_at

MEDIA = re.compile(
    rf"<(?P<name>img|source|audio|video|iframe|embed)(?=[\s/]){TAG_END}(?:[^<]*+</iframe>)?"
    r"|</?noscript(?:\s[^<>]*+)?>",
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
    r"/(?:blank|spacer|pixel|transparent|1x1|gr[ae]y|loading|(?:lazy[_-]?)?placeholder)\.(?:gif|png|svg)$"
)
SPARE = re.compile(r"data-(?:.*src|.*url|orig.*file|orig|lazyload)")  # each script has its own name
# Custom elements that a script turns into players. What they hold is a button for browsers without it.
LITE = re.compile(
    rf"<lite-(?P<site>youtube|vimeo)(?=[\s/]){TAG_END}(?:(?>[^<]++|<(?!/?lite-))*+</lite-\w++>)?", re.I
)
PLAYERS = {"youtube": "https://www.youtube.com/embed/", "vimeo": "https://player.vimeo.com/video/"}
CANDIDATE = re.compile(r"([^\s,](?:\S*[^\s,])?)(?:,++(?=\s|$)|\s*+([^,]*+))")
PICTURE = re.compile(r"<(?P<name>img|video) " + TAG_END)
ICON = re.compile(r"/emoji|/smilies/|gravatar\.com/|/avatars?/|/badges?[/.]|shields\.io/|[/_]icons?[/_]")
EMBED = "embed"  # the class of a link that stands for a video's player
SVG = re.compile(r"<svg[\s>]", re.I)
TEX = re.compile(r"""<script [^<>]{0,99}type=["']math/tex([^<>]*+)>(.*?)(?:</script>|\Z)""", re.S)


def unscripted(markup: str, base: str) -> str:
    shown = ""

    def rewrite(tag: re.Match[str]) -> str:
        nonlocal shown
        if not tag["name"]:
            return ""
        name, given = tag["name"].lower(), attributes(tag["attributes"])
        lazy = {real: given[key] for real, keys in LAZY.items() for key in reversed(keys) if given.get(key)}
        held = given.pop("src") if given.get("src", "").startswith("data:") else ""
        if PLACEHOLDER.search(given.get("src", "")):
            del given["src"]
        if lazy:
            given = {key: value for key, value in given.items() if key != "hidden"} | lazy
        if name == "img" and not given.get("src"):
            spare = [address for address, _ in candidates(given.get("srcset", ""))]
            spare += [address for key, address in given.items() if SPARE.fullmatch(key)]
            given["src"] = next(filter(None, spare), "" if "aria-hidden" in given else held)
        if given.get("srcset") and _is_pixel(given):  # Next.js leaves the size to a style sheet
            given = {key: value for key, value in given.items() if key not in ("width", "height")}
        if name == "img" and given["src"].startswith("data:"):
            address = given["src"] = drawings.held_picture(given["src"])
        else:
            address = absolute(given.get("src", ""), base)
        if name in ("img", "iframe", "embed"):
            # A lazy image is often hidden until it loads, and followed by a copy in <noscript>.
            copy, shown = address == shown, address if lazy else ""
            hidden = not lazy and HIDDEN.search(given.get("style", ""))
            if not address or copy or hidden or _is_pixel(given) or TRACKER.search(address):
                return ""
        if name in ("iframe", "embed"):
            address = page_of(address)
            link = {"class": EMBED, "href": address} if video_at(address) else {"href": address}
            return f"{_tag('a', link)}{escape(given.get('title') or address)}</a> "
        return _tag(name, given)

    if "math/tex" in markup and "<math" not in markup:  # or MathJax has already written the formulas out
        markup = TEX.sub(_formula, markup)
    markup = LITE.sub(_as_frame, markup)
    return MEDIA.sub(rewrite, _drawings_as_images(markup) if SVG.search(markup) else markup)


def _as_frame(element: re.Match[str]) -> str:
    """Each library that defines these elements has its own names for the title and the start."""
    given = attributes(element["attributes"])
    if not (video := given.get("videoid")):
        return element[0]
    options = f"start={given['videostartat']}" if "videostartat" in given else given.get("params", "")
    address = f"{PLAYERS[element['site'].lower()]}{video}?{options}".removesuffix("?")
    title = given.get("videotitle") or given.get("title") or given.get("playlabel", "")
    return _tag("iframe", {"src": address, "title": title}) + "</iframe>"


def _formula(script: re.Match[str]) -> str:
    """Jekyll and others leave TeX in a script, for MathJax to find."""
    source = escape(re.sub(r"% ?<!\[CDATA\[|% ?\]\]>", "", script[2]).strip())
    return f"<pre>{source}</pre>" if "display" in script[1] else f"<code>{source}</code>"


def _tag(name: str, given: dict[str, str]) -> str:
    written = "".join(f' {key}="{escape(value)}"' for key, value in reversed(given.items()))
    return f"<{name}{written}>"


def _drawings_as_images(markup: str) -> str:
    pieces: list[str] = []
    done = start = depth = 0
    for tag in TOKEN.finditer(markup):
        if (tag["name"] or "").lower() != "svg" or tag[0].endswith("/>"):
            continue
        if not tag["closing"]:
            start, depth = start if depth else tag.start(), depth + 1
        elif depth and not (depth := depth - 1):
            image = drawings.drawn(markup[start : tag.end()])
            pieces += markup[done:start], _tag("img", image) if image else ""
            done = tag.end()
    return "".join(pieces) + markup[done:]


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
        if address and not (address.startswith("data:") or is_small(given) or ICON.search(address)):
            return address
    return ""
