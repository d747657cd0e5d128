"""Bytes to a document of raw items, and a raw item to a clean entry."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace

from w3lib.encoding import html_to_unicode

from reader.errors import NotAFeed
from reader.parse import files, limits, markup
from reader.parse.dates import read_date
from reader.parse.entries import Document, Draft, Entry, Item, hash64
from reader.parse.hidden import without_hidden
from reader.parse.html import all_text_of, sanitise, text_of
from reader.parse.jsonfeed import parse_json
from reader.parse.limits import Limit, OverLimit
from reader.parse.links import absolute, first
from reader.parse.media import TRACKER, lead_image
from reader.parse.rss import XmlItem, parse_xml, read_items
from reader.text.plain import printable, shorten

CONTROLS = bytes(set(range(32)) - set(b"\t\n\r"))  # which XML forbids
WEB_PAGE = re.compile(rb"<(?:!doctype\s+html|html|head|body)\b", re.I)
LANGUAGE = re.compile(r"[a-z]{2,3}(?:-[a-z0-9]{2,8}){0,3}\b")
BYLINE = re.compile(r"^(?:By|by|BY):? ")
UNTITLED = "Untitled"
LEFT_OUT = "<p>The text was left out, as it is past the limit of {}.</p>"
MOST = 50  # authors, categories or enclosures of one article
BATCH_BYTES = 50_000  # of XML items that are read together


def parse(body: bytes, content_type: str, url: str) -> Document:
    """Raises NotAFeed or OverLimit. What the body holds decides its format: servers mislabel feeds."""
    _, text = html_to_unicode(content_type, body.lstrip())  # servers print blank lines before the declaration
    source = text.encode().translate(None, CONTROLS).lstrip()
    if not source:
        raise NotAFeed("This address gives an empty page, not a feed.")
    try:
        document = parse_json(source, url) if source.startswith(b"{") else parse_xml(source, url)
    except NotAFeed:
        if source.startswith(b"<") and WEB_PAGE.search(source, endpos=10_000):
            raise NotAFeed("This address is a web page, not a feed.") from None
        raise
    return replace(document, title=markup.title(document.title, 300), language=_language(document.language))


def clean(item: Item) -> Entry:
    """The expensive part of parsing. An item that is past a limit loses only its body."""
    return _entry(item.read(), item.digest)


def clean_all(items: Iterable[Item]) -> Iterator[Entry]:
    """`clean` for each item, in order. It is faster, as XML items go to feedparser in batches."""
    for batch in _batches(items):
        xml = [item for item in batch if isinstance(item, XmlItem)]
        drafts = read_items(xml) if len(xml) == len(batch) else [item.read() for item in batch]
        yield from map(_entry, drafts, [item.digest for item in batch])


def _batches(items: Iterable[Item]) -> Iterator[list[Item]]:
    batch, size = [], 0
    for item in items:
        batch.append(item)
        size += len(item.source) if isinstance(item, XmlItem) else BATCH_BYTES
        if size >= BATCH_BYTES:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def _entry(draft: Draft, digest: int) -> Entry:
    content, content_limit = _body(draft.content, draft)
    teaser, teaser_limit = _body(draft.summary, draft)
    limit = None if content else content_limit or teaser_limit
    note = LEFT_OUT.format(limit) if limit else ""
    summary = text_of(teaser)
    content, text = (content, text_of(content)) if content else (teaser, summary)
    if len(content) + len(note) > limits.ITEM_BYTES.most:  # a summary that leaves no room for the note
        content = text = ""
    duration = files.seconds(draft.duration)
    enclosures = _enclosures(draft, is_episode=bool(duration))
    pictures = [file["url"] for file in enclosures if file["type"].startswith("image")]
    images = [address for address in draft.images + pictures if not TRACKER.search(address)]
    image = first(images, draft.base) or lead_image(content + teaser)
    words = text if without_hidden(content) == content else all_text_of(content)
    # Queries are left out, as they often hold a token that changes with each fetch.
    substance = (
        words + "".join(file["url"].partition("?")[0] for file in enclosures) or image.partition("?")[0]
    )
    language = _language(draft.language)
    return Entry(
        guid=printable(draft.guid[: limits.ITEM_BYTES.most]).strip(),
        link=draft.link,
        title=markup.title(draft.title, 500) or shorten(text, 100) or shorten(draft.link, 100) or UNTITLED,
        author=shorten(", ".join(_names([BYLINE.sub("", name) for name in draft.authors])), 300),
        categories=_names(draft.categories),
        published=next(filter(None, (read_date(date, language) for date in draft.dates)), None),
        content=content + note,
        text=text,
        summary=shorten(summary or text, 300),
        image=image,
        enclosures=enclosures,
        duration=duration,
        comments=comments if (comments := absolute(draft.comments, draft.base)) != draft.link else "",
        digest=digest,
        fingerprint=hash64(substance.encode()) if substance else 0,
        oversized=bool(limit),
    )


def _body(html: str | Limit, draft: Draft) -> tuple[str, Limit | None]:
    """Clean HTML, or else nothing and the limit that it is past."""
    if isinstance(html, Limit):
        return "", html
    try:
        return sanitise(html, draft.base, draft.link), None
    except OverLimit as refusal:
        return "", refusal.limit


def _language(declared: str) -> str:
    tag = LANGUAGE.match(declared[:50].strip().lower().replace("_", "-"))
    return tag[0] if tag else ""


def _names(names: list[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(filter(None, (markup.title(name, 200) for name in names[:MOST]))))


def _enclosures(draft: Draft, is_episode: bool) -> tuple[dict[str, str], ...]:
    found: dict[str, dict[str, str]] = {}
    for address, declared in draft.enclosures[:MOST]:
        if (url := absolute(address, draft.base)) and url not in found:
            kind = files.type_of(url, markup.title(declared, 100).lower())
            if is_episode and not found and files.is_vague(kind):
                kind = "audio/mpeg"  # a browser goes by the bytes, whichever kind of sound it is told
            found[url] = {"url": url, "type": kind} | (
                {"role": files.SPARE} if address in draft.spares else {}
            )
    return tuple(found.values())
