"""The article in a web page, without the page's menus, adverts and comments.

readability-lxml chooses the elements, from a copy of the page. They are then taken from the page itself, as
the library also rewrites markup, and drops pictures, code and footnotes for the names of their classes.
"""

import re
from collections import Counter
from collections.abc import Iterator
from copy import deepcopy
from itertools import islice
from typing import Any

import lxml.etree
import lxml.html
from cssselect import SelectorError
from lxml.cssselect import CSSSelector
from w3lib.encoding import html_to_unicode

from reader.errors import Refusal
from reader.parse.hidden import mark_hidden
from reader.parse.html import TAGS, jumps, sanitise, text_of
from reader.parse.links import absolute
from reader.parse.media import EMBED, unscripted
from reader.text.plain import LONGEST_NAME, letters, printable

Element = Any  # lxml's

NEVER_SHOWN = (
    "//*[self::head or self::template or self::select or self::textarea or self::dialog"
    " or self::script[not(starts-with(@type, 'math/tex'))] or self::style[not(ancestor::svg)]"
    " or self::button[not(.//img)] or self::noscript[not(.//img or .//iframe)][string-length() < 500]]"
)
WHOLE = {"p", "pre", "code", "math", "figure", "audio", "video"}
PARTS = {*WHOLE - {"p"}, "blockquote", "br", "figcaption", "hr", "img", "table", "h2", "h3", "h4", "h5", "h6"}
LISTS = {"dl", "ol", "p", "ul"}
BOXES = {"div", "ol", "section", "ul"}
BESIDE = re.compile(
    r"(?<![a-z])(?:ads?|advert|author|banner|comments?|newsletter|promo|recirc|recommended|related(?:posts)?"
    r"|share|sharing|sidebar|signup|social|sponsored|subscribe)(?![a-z])",
    re.I,
)
LONG = 80  # bytes of a paragraph that is surely prose; Chinese needs fewer characters, of three bytes each


def extract(body: bytes, content_type: str, url: str, title: str = "", selector: str = "") -> str:
    """As clean HTML, without the headline. With a `selector`, the article is whatever that matches."""
    source = html_to_unicode(content_type, body)[1]
    page = _parsed(source)
    base = absolute(page.xpath("string(//base/@href)"), url) or url
    url = absolute(page.xpath("string(//link[@rel='canonical']/@href)"), base) or url
    titles = [
        title,
        page.findtext(".//title", ""),
        page.xpath("string(//meta[@property='og:title']/@content)"),
    ]
    parts = _selected(page, selector) if selector else [_found(page, base, url)]
    _drop_headline(parts[0], titles)
    written = (lxml.html.tostring(part, encoding="unicode", with_tail=False) for part in parts)
    content = sanitise("\n".join(written), base, url)
    if not text_of(content) and not (selector and re.search("<(?:img|audio|video) ", content)):
        raise Refusal("No article text was found on the page.")
    return content


def compiled(selector: str) -> Any:
    """Refuses a selector that cannot be used."""
    if len(selector) > LONGEST_NAME:
        raise Refusal(f"The selector is longer than the limit of {LONGEST_NAME} characters.")
    try:
        select = CSSSelector(selector, translator="html")
        select(lxml.html.Element("p"))  # an unknown namespace shows only in use
    except (SelectorError, lxml.etree.XPathError, ValueError, RecursionError):
        raise Refusal(
            f"“{selector}” is not a CSS selector that can be used. Try one like article .body."
        ) from None
    return select


def _parsed(source: str) -> Element:
    parser = lxml.html.HTMLParser(encoding="utf-8", remove_comments=True, remove_pis=True, huge_tree=True)
    try:
        page = lxml.html.document_fromstring(printable(source).encode(), parser)
    except lxml.etree.ParserError:
        raise Refusal("The page is empty.") from None
    # <body> is optional, but libxml2 does not end the head at an HTML5 element.
    if strays := page.xpath(
        "head/*[self::article or self::header or self::main or self::nav or self::section]"
    ):
        body = page.find("body") if page.find("body") is not None else lxml.etree.SubElement(page, "body")
        body[:0] = [strays[0], *strays[0].itersiblings()]
    return page


def _selected(page: Element, selector: str) -> list[Element]:
    matches = compiled(selector)(page)
    if not matches:
        raise Refusal(
            f"Nothing on the page matches “{selector}”. Change the selector in the feed’s settings."
        )
    chosen = set(matches)
    for match in matches:
        _reveal(match)
    return [match for match in matches if chosen.isdisjoint(match.iterancestors())]


def _found(page: Element, base: str, url: str) -> Element:
    _drop(page, page.xpath(NEVER_SHOWN))
    lxml.etree.strip_tags(page, "button")  # those that enlarge a picture
    for form in page.xpath("//form[string-length() * 2 > $whole]", whole=_length(page)):
        form.tag = "div"  # some sites wrap the whole page in one
    twins = "//noscript[.//img/@src = preceding-sibling::*[1]/descendant-or-self::img/@src]"
    _drop(page, page.xpath(twins))
    source = mark_hidden(unscripted(lxml.html.tostring(page, encoding="unicode"), base), TAGS)
    page = _parsed(source)
    lxml.etree.strip_elements(page, "script", "style", with_tail=False)
    for body in page.xpath("//*[@hidden][.//p][string-length() > $most]", most=_length(page) * 0.8):
        _reveal(body)
    _drop(page, page.xpath("//body//*[@hidden != 'until-found']"))
    page = _parsed(lxml.html.tostring(page, encoding="unicode"))  # joins the pieces of text that are left
    kept = _chosen(page)
    beside = _beside(page, kept)
    for part in [*_dropped_parts(page, kept, beside), *_gallery(page, kept)]:
        kept.update(part.iter())
    kept -= beside
    for note in [*_footnotes(page, kept, jumps(source, url))]:
        kept.update(note.iter())
    _prune(page, kept)
    return page


def _length(element: Element) -> int:
    return len(element.text_content())


def _drop(page: Element, elements: list[Element]) -> None:
    """All at once, as `drop_tree` copies the text around an element each time."""
    for element in elements:
        element.tag = "dropped"
    lxml.etree.strip_elements(page, "dropped", with_tail=False)


def _names(element: Element) -> dict[str, str]:
    """Those that may say what an element is for. A chapter's id, such as "related-work", does not."""
    names = {name: printable(element.get(name)) for name in ("class", "id", "itemprop") if element.get(name)}
    if _is_chapter(element) and any(map(_is_chapter, (element.getprevious(), element.getparent()))):
        del names["id"]
    return names


def _is_chapter(element: Element | None) -> bool:
    """Sphinx and Pandoc name each section after its heading."""
    if element is None or not (name := letters(element.get("id", ""))):
        return False
    headings = (child for child in islice(element, 3) if child.tag in ("h1", "h2", "h3", "h4"))
    return any(letters(heading.text_content()).endswith(name) for heading in headings)


def _chosen(page: Element) -> set[Element]:
    from readability import Document  # here, as only child processes need it

    elements, copy = list(page.iter()), deepcopy(page)
    for number, element in enumerate(copy.iter()):
        element.attrib.clear()
        element.attrib.update(_names(elements[number]) | {"data-n": str(number)})
    summary = Document(copy).summary(html_partial=True, keep_all_images=True)
    return {elements[int(number)] for number in _parsed(f"<p>{summary}").xpath("//@data-n")}


def _beside(page: Element, kept: set[Element]) -> set[Element]:
    """Boxes that are not the article by their names, unless they hold much of the chosen text."""
    held: Counter[Element] = Counter()
    for element in reversed(list(page.iter())):
        if element in kept:
            held[element] += sum(len(text.strip()) for text in element.xpath("text()"))
        held[element.getparent()] += held[element]
    beside = set()
    for element in page.iter():
        names = " ".join(value for name, value in _names(element).items() if name != "itemprop")
        named = element.tag in ("aside", "nav", "footer", "form") or (
            element.tag in BOXES and BESIDE.search(names) and not element.xpath("ancestor::pre")
        )
        if element.getparent() in beside or (named and held[element] * 4 < held[page]):
            beside.add(element)
    return beside


def _dropped_parts(page: Element, kept: set[Element], beside: set[Element]) -> Iterator[Element]:
    """The rest of each chosen paragraph, what stands among them, and the pictures above the first."""
    elements = list(page.iter())
    prose = [at for at, each in enumerate(elements) if each in kept and _is_prose(each)]
    homes = {above for at in prose for above in islice(elements[at].iterancestors(), 2)}
    frame = next(elements[prose[0]].iterancestors("article"), None) if prose else None
    top = elements.index(frame) if frame is not None else len(elements)
    for at, element in enumerate(elements):
        if element in beside:
            continue
        is_part = element.tag in PARTS or element.get("class") == EMBED
        if element in kept:
            wanted = element.tag in WHOLE
        elif prose and prose[0] < at < prose[-1]:
            wanted = is_part or _is_prose(element) or (element.getparent() in homes and _is_text(element))
        else:
            leads = element.tag in ("figure", "audio") and top < at < prose[0]
            wrappers = islice(element.iterancestors(), 3 if element.tag in WHOLE else 1)
            wanted = leads or (is_part and not kept.isdisjoint(wrappers))
            wanted = wanted or (element.getparent() in homes and _is_prose(element))
            wanted = wanted or (element.tag in LISTS and _is_under_heading(element, kept, homes))
        if wanted:
            yield element


def _is_under_heading(element: Element, kept: set[Element], homes: set[Element]) -> bool:
    """Such as a closing list of sources, which has too many links to be chosen."""
    above = element.getprevious()
    return element.getparent() in homes and above in kept and above.tag in ("h2", "h3", "h4")


def _is_text(element: Element) -> bool:
    return element.tag in LISTS or bool(element.xpath("code | kbd | math"))


def _is_prose(element: Element) -> bool:
    if element.tag not in ("p", "div", "td", "li"):
        return False
    return len("".join(element.xpath("text()")).strip().encode()) > LONG


def _gallery(page: Element, kept: set[Element]) -> list[Element]:
    """A page of captioned pictures has too little prose to be chosen by."""
    figures = page.xpath("//figure[figcaption][ancestor::main or ancestor::article]")
    is_short = sum(len(text.strip()) for element in kept for text in element.xpath("text()")) < 5 * LONG
    return figures if is_short and len(figures) > 2 else []


def _footnotes(page: Element, kept: set[Element], places: dict[str, str]) -> list[Element]:
    """What the article's short links, such as [1], lead to."""
    marks = (link for link in page.iter("a") if link in kept and len(link.text_content().strip()) <= 5)
    wanted = {places.get(link.get("href")) for link in marks} - {None}
    notes = []
    for place in page.xpath("//*[@id or @name]"):
        if place not in kept and (place.get("id") or place.get("name")) in wanted:
            note = place.getparent() if place.tag in ("a", "sup", "span") else place
            if kept.isdisjoint(note.iter()) and note.tag in ("li", "p", "div", "aside", "dd"):
                notes.append(note)
    return notes


def _prune(page: Element, kept: set[Element]) -> None:
    """What only surrounds kept elements stays, for its `dir` or as their list, without its own text."""
    around = {above for element in kept for above in element.iterancestors()} - kept
    for element in [*kept, *around]:
        for child in [child for child in element if child not in kept and child not in around]:
            child.drop_tree()
    for element in around:
        element.text = None
        _reveal(element)
        for child in element:
            child.tail = None
        if element.tag not in ("ol", "ul", "li", "figure", "picture", "a") and element is not page:
            element.tag = "div"
    for element in around:
        if element.tag == "div" and len(element) == 1 and element[0].tag == "div" and not element.get("dir"):
            element.drop_tag()


def _reveal(element: Element) -> None:
    """Some pages hide their body until a script has run."""
    for name in ("class", "hidden", "style"):
        element.attrib.pop(name, None)


def _drop_headline(article: Element, titles: list[str]) -> None:
    """A page's title is often its headline with the site's name."""
    names = {letters(part) for title in titles for part in (title, *re.split(r" [-|–—·:»/]+ ", title))}
    names |= {letters(re.sub(r" [-|–—·:»/]+ [^-|–—·:»/]*$", "", title)) for title in titles}
    for heading in article.xpath("(.//h1 | .//h2 | .//h3)[position() <= 3]"):
        if letters(heading.text_content()) in names - {""}:
            heading.drop_tree()
