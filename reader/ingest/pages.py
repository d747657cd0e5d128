"""From a saved address's page to the rows to store. This runs in child processes, without Django."""

import re
from typing import NamedTuple

import lxml.html
from w3lib.encoding import html_to_unicode

from reader.errors import Refusal
from reader.ingest.prepare import Rows, rows_of, sample_of
from reader.parse.entries import Draft
from reader.parse.extract import extract
from reader.parse.markup import paragraphs
from reader.text.plain import printable


class Page(NamedTuple):
    rows: Rows
    problem: str  # why it has no text
    url: str  # where it came from


class _Item(NamedTuple):
    draft: Draft
    digest: int = 0

    def read(self) -> Draft:
        return self.draft


def read_page(body: bytes, content_type: str, url: str, link: str, title: str) -> Page:
    """`url` is where the body came from. `title` is the reader's, if they gave one."""
    from reader.parse.feed import clean
    from reader.text.language import language_of

    try:
        content, problem = extract(body, content_type, url, title), ""
    except Refusal as refusal:
        content, problem = "", str(refusal)
    source = printable(html_to_unicode(content_type, body)[1]).encode()
    page = lxml.html.document_fromstring(source + b"<p>", lxml.html.HTMLParser(encoding="utf-8"))

    def meta(*names: str) -> list[str]:
        path = "//meta[@property = $name or @name = $name or @itemprop = $name]/@content"
        return [value.strip() for name in names for value in page.xpath(path, name=name) if value.strip()]

    site = "".join(meta("og:site_name")[:1])
    titles = meta("og:title", "twitter:title")
    if not (problem and title):  # without text it may be a wall, called "Just a moment..."
        titles += page.xpath("//title[not(ancestor::svg)]/text()")
    headline = next(filter(None, (" ".join(each.split()) for each in titles)), title)
    draft = Draft(
        guid="",
        link=link,
        title=re.sub(rf" [-|–—·:»/]+ {re.escape(site)}$", "", headline),
        authors=[name for name in meta("author", "article:author") if "://" not in name],
        categories=meta("article:section", "article:tag"),
        dates=meta("article:published_time", "datePublished", "date"),
        content=content,
        summary=paragraphs("".join(meta("og:description", "description")[:1])),
        images=meta("og:image", "twitter:image"),
        enclosures=[],
        base=url,
        language=page.get("lang", ""),
    )
    entry = clean(_Item(draft))
    rows = rows_of(entry, language_of(draft.language, sample_of([entry])), site)
    if problem:  # the description would otherwise pass for its text
        rows.body["content"], rows.article["minutes"] = "", 0
    return Page(rows, problem, url)
