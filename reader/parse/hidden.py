"""Text that its publisher's styles hide.

It is stored with the `hidden` attribute, and left out when it is read. Were it dropped, an article that was
stored with that text would seem to have lost it at its next edit.
"""

import re
from collections.abc import Container

from reader.parse.markup import TOKEN, VOID, attributes

HINTS = ("hidden", "sr-only", "screen-reader", "d-none", "mathjax_preview", "katex-html", "mathml-a11y")
UNDISPLAYED = re.compile(r"display\s*:\s*none")
STYLE = re.compile(r"(?<![\w-])(?:display\s*:\s*none|visibility\s*:\s*hidden)", re.I)
CLASSES = {
    *("hidden", "is-hidden", "d-none", "MathJax_Preview", "mwe-math-mathml-a11y"),
    *("sr-only", "screen-reader-only", "screen-reader-text", "visually-hidden", "visuallyhidden"),
}
# Tailwind's and Bootstrap's, for what some screens do show.
SHOWN = re.compile(r"(?::|\bd-(?:sm|md|lg|xx?l)-)(?:block|flex|grid|inline|table)")
TYPESET = re.compile(r"katex|math|mjx|nobr", re.I)
# These hold no text to show, or are hidden only until a script has run.
UNMARKED = VOID | {"audio", "body", "html", "option", "script", "select", "style", "svg", "textarea", "video"}
MARK = ' hidden=""'
CLEAN_TAG = re.compile(r"<(/?)(\w++)[^>]*+>")


def mark_hidden(html: str, kept: Container[str]) -> str:
    """An element that is not among the `kept` becomes a span, or its mark would go with its tags."""
    lowered = html.lower()
    if not _may_hide(lowered):
        return html
    has_maths = "<math" in lowered
    renamed, depth = "", 0

    def mark(tag: re.Match[str]) -> str:
        nonlocal renamed, depth
        name = (tag["name"] or "").lower()
        if depth:
            if name == renamed:
                depth += -1 if tag["closing"] else 1
            return tag[0] if depth else "</span>"
        if not name or name in UNMARKED or tag["closing"] or not _may_hide(tag[0].lower()):
            return tag[0]
        if not _is_hidden(name, attributes(tag["attributes"]), has_maths):
            return tag[0]
        if name in kept:
            return f"<{name}{MARK}{tag[0][len(name) + 1 :]}"
        if tag[0].endswith("/>"):
            return tag[0]
        renamed, depth = name, 1
        return f"<span{MARK}>"

    return TOKEN.sub(mark, html)


def _may_hide(lowered: str) -> bool:
    """A quick test, which spares most articles and tags a closer look."""
    return any(hint in lowered for hint in HINTS) or bool(UNDISPLAYED.search(lowered))


def _is_hidden(name: str, given: dict[str, str], has_maths: bool) -> bool:
    classes = given.get("class", "").split()
    # KaTeX and MathJax write each formula as MathML, and again in pieces that only their styles can arrange.
    unspoken = given.get("aria-hidden") == "true" and TYPESET.search(" ".join([name, *classes]))
    return bool(
        given.get("hidden", "until-found") != "until-found"
        or STYLE.search(given.get("style", ""))
        or (CLASSES.intersection(classes) and not SHOWN.search(given["class"]))
        or (has_maths and (unspoken or "katex-html" in classes))
    )


def without_hidden(clean: str) -> str:
    """Sanitised HTML, whose tags pair up, without its hidden elements."""
    if MARK not in clean:
        return clean
    pieces, done, depth = [], 0, 0
    for tag in CLEAN_TAG.finditer(clean):
        if not depth and MARK not in tag[0]:
            continue
        if not depth:
            pieces.append(clean[done : tag.start()])
        if tag[2] not in VOID:
            depth += -1 if tag[1] else 1
        done = tag.end()
    return "".join(pieces) + clean[done:]
