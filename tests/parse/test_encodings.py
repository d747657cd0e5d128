"""Feeds, subscription lists and pages become text in the same way."""

from base64 import b64encode
from html import escape
from unittest.mock import patch

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from reader.fetch.discovery import discover
from reader.parse import opml, rss
from reader.parse.extract import extract
from reader.parse.feed import parse
from tests.parse.reading import URL, atom, channel, document, titles

# The label, the codec that made the bytes, and the text. "#" stands for the byte 0xFF.
LABELLED = [
    ("iso-8859-1", "cp1252", "“Café” – 5 €"),
    ("Shift_JIS", "cp932", "①新しい橋"),
    ("windows-874", "cp874", "สะพานใหม่"),
    ("koi8-r", "koi8-r", "Новый мост"),
    ("utf-8", "utf-8", "Новый # мост"),
]
MARKED = [("windows-1251", codec, "Новый мост") for codec in ("utf-8-sig", "utf-16")]
every_encoding = pytest.mark.parametrize(("label", "codec", "text"), LABELLED + MARKED)


def encoded(source, codec):
    return source.encode(codec).replace(b"#", b"\xff")


def read_as(text):
    return text.replace("#", "\ufffd")


@every_encoding
def test_a_feed_is_read_by_its_header(label, codec, text):
    body = encoded(channel(f"<item><title>{text}</title></item>"), codec)
    assert titles(body, f'text/xml; Charset="{label}"') == [read_as(text)]


@every_encoding
def test_a_feed_is_read_by_its_declaration(label, codec, text):
    source = f'\n <?xml version="1.0" encoding="{label}"?>' + channel(f"<item><title>{text}</title></item>")
    assert titles(encoded(source, codec), "text/xml") == [read_as(text)]


@pytest.mark.parametrize("label", ["UTF-16", "no-such"])
def test_a_declaration_that_cannot_be_true_is_passed_over(label):
    source = f'<?xml version="1.0" encoding="{label}"?>' + channel("<item><title>Мост</title></item>")
    assert titles(source, "") == ["Мост"]


@every_encoding
def test_a_subscription_list_is_read_by_its_declaration(label, codec, text):
    source = f'<?xml version="1.0" encoding="{label}"?><opml><outline text="{text}" xmlUrl="{URL}"/></opml>'
    assert opml.read(encoded(source, codec))[0].title == read_as(text)


@every_encoding
def test_an_articles_page_is_read_by_its_header(label, codec, text):
    article = f"<article><p>{f'{text}. ' * 40}</p></article>"
    page = f'<html><head><meta charset="gbk"></head><body>{article}</body></html>'
    assert read_as(text) in extract(encoded(page, codec), f"text/html; charset={label}", URL)


@every_encoding
def test_a_sites_page_is_read_by_its_header(site, label, codec, text):
    page = f'<html><link rel="alternate" type="application/rss+xml" href="/rss" title="{text}"></html>'
    site.publish("/rss", b"<rss><channel></channel></rss>")
    address = site.publish("/", encoded(page, codec), f"text/html; charset={label}")
    [choice] = discover(address, "127.0.0.1/32", lambda got: parse(got.body, got.content_type, got.url).title)
    assert choice.title == read_as(text)


PIECES = ["<p>", "</p>", "word", " ", "\n", "\xa0", "&amp;", "é", "’", "Ã©", "Ã", "â\x80\x99", "\x92", "мост"]


@settings(derandomize=True, deadline=None, database=None, max_examples=400)
@given(
    st.lists(st.sampled_from(PIECES), max_size=8).map("".join),
    st.sampled_from(["summary", "content"]),
    st.sampled_from(["", 'type="html"', 'type="text"', 'mode="base64"']),
)
def test_a_body_reads_the_same_whether_or_not_feedparser_is_shown_it(text, field, attributes):
    text = b64encode(text.encode()).decode() if "base64" in attributes else text
    [item] = document(atom(f"<entry><{field} {attributes}>{escape(text)}</{field}></entry>")).items
    shown = item.read()
    with patch.object(rss, "LONG_BODY", 0):
        assert item.read() == shown
