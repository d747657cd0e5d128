"""JSON Feed 1.0 and 1.1. A value of the wrong type is treated as missing."""

import json
from dataclasses import dataclass
from typing import Any

from reader.errors import NotAFeed
from reader.parse import limits
from reader.parse.entries import Document, Draft, Item, hash64
from reader.parse.limits import Limit, OverLimit
from reader.parse.links import WEB, first, home
from reader.parse.markup import paragraphs

Object = dict[str, Any]


@dataclass(frozen=True, slots=True)
class JsonItem:
    digest: int
    draft: Draft

    def read(self) -> Draft:
        return self.draft


def parse_json(source: bytes, url: str) -> Document:
    # Estimated before parsing, as a value takes far more memory than its few bytes. Some commas are prose.
    limits.JSON_VALUES.check(source.count(b"{") + source.count(b"[") + source.count(b",") // 2)
    try:
        feed = json.loads(source, strict=False, parse_int=str, parse_float=str)
    except RecursionError:
        raise OverLimit(limits.NESTING) from None
    except ValueError as error:
        raise NotAFeed(f"This address gives broken JSON ({error}).") from None
    if not isinstance(feed.get("items"), list) or not (
        "jsonfeed" in _text(feed, "version") or "title" in feed
    ):
        raise NotAFeed
    limits.ITEMS.check(len(feed["items"]))
    site, language = first([_text(feed, "home_page_url")], url), _text(feed, "language")
    base, authors = home(url, site), _authors(feed)
    items: list[Item] = []
    for item in _objects(feed, "items"):
        try:
            raw = json.dumps(item).encode()
        except RecursionError:
            raise OverLimit(limits.NESTING) from None
        items.append(JsonItem(hash64(raw), _draft(item, base, authors, language)))
    icon = first([_text(feed, "favicon"), _text(feed, "icon")], base)
    return Document(_title(feed), site, icon, language, None, items)


def _draft(item: Object, base: str, authors: list[str], language: str) -> Draft:
    guid = _text(item, "id")
    link = first([_text(item, "url"), _text(item, "external_url"), guid if WEB.match(guid) else ""], base)
    attachments = _objects(item, "attachments")
    files = [(_text(file, "url"), _text(file, "mime_type")) for file in attachments]
    return Draft(
        guid=guid,
        link=link,
        title=_title(item),
        authors=_authors(item) or authors,
        categories=[tag for tag in _list(item, "tags") if isinstance(tag, str)],
        dates=[_text(item, "date_published"), _text(item, "date_modified")],
        content=_text(item, "content_html") or _paragraphs(_text(item, "content_text")),
        summary=_paragraphs(_text(item, "summary")),
        images=[_text(item, "image"), _text(item, "banner_image")],
        enclosures=files,
        base=link or base,
        language=language,
        duration=next(filter(None, (_text(file, "duration_in_seconds") for file in attachments)), ""),
    )


def _paragraphs(text: str) -> str | Limit:
    return paragraphs(text) if len(text) <= limits.ITEM_BYTES.most else limits.ITEM_BYTES


def _title(owner: Object) -> str:
    return _text(owner, "title").replace("<", "&lt;")


def _authors(owner: Object) -> list[str]:
    people = _list(owner, "authors") or _list(owner, "author")
    names = (person.get("name") if isinstance(person, dict) else person for person in people)
    return [name for name in names if isinstance(name, str)]


def _text(owner: Object, key: str) -> str:
    return value if isinstance(value := owner.get(key), str) else ""


def _list(owner: Object, key: str) -> list[Any]:
    return value if isinstance(value := owner.get(key), list) else [value] if value else []


def _objects(owner: Object, key: str) -> list[Object]:
    return [value for value in _list(owner, key) if isinstance(value, dict)]
