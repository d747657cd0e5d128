"""What must hold for any bytes at all, and material to make such bytes from."""

import re
from datetime import UTC, datetime
from urllib.parse import urlsplit

import lxml.html

from reader.errors import Refusal
from reader.parse.feed import parse
from reader.parse.identity import Known, reconcile

NOW = datetime(2025, 1, 1, tzinfo=UTC)
SEEDS = [
    b"""<?xml version="1.0" encoding="utf-8"?><!DOCTYPE rss [<!ENTITY e "sea">]><rss xmlns:m="urn:m"><channel>
    <title>&e;</title><link>http://a.example/</link><language>fr</language><ttl>5</ttl>
    <image><url>i.png</url></image><item><title>A &amp;amp; <b>B</b></title><guid>http://a.example/1</guid>
    <author>a@b.example (A)</author><category domain="d">c</category><enclosure url="a.mp3" type=""/>
    <pubDate>mar., 10 mai 2024 1:00 PM GMT+1</pubDate><media:content url="a.jpg" width="9"/><description>
    <![CDATA[<a href="?utm_x=1">a</a><img data-src="a" srcset="b 1x"><iframe src="//c/"></iframe>]]>
    </description></item>
    <item><link>2</link><dc:date>03/14/2024 10:00 EST</dc:date></item></channel></rss>""",
    b"""<feed xmlns="http://www.w3.org/2005/Atom" xml:base="/a/"><author><name>A</name></author>
    <entry xml:base="b/"><id>1</id><title type="html">&lt;i>T&lt;/i></title><link rel="alternate" href="c"/>
    <category term="t"/><updated>2024-03-14T09:00:00Z</updated><summary mode="base64">SGk=</summary>
    <content type="xhtml"><div><video poster="p"><source src="v"/></video></div></content></entry></feed>""",
    b"""{"version": "jsonfeed", "title": "T", "home_page_url": "/", "authors": [{"name": "A"}], "items": [
    {"id": 1, "url": "a", "content_html": "<p>a", "summary": "b", "tags": ["c"], "image": "d",
    "date_published": "2024-03-14 09:00 Asia/Tokyo", "attachments": [{"url": "e", "mime_type": "f"}]}]}""",
]
WORDS = r"""< > </ /> " ' = & &# &#0; &#55356; &#x110000; &#1; \ud83d \u0000 <![CDATA[ ]]> <!-- -->
<item> </item> <entry> </entry> <title> </title> <link> </link> <category/> <author> <name> <script> <svg>
<math> <table> <noscript> <img/src=x onerror=x javascript: data: http:// //[ xmlns:a xml:base null [] {}
9999 00:00 +99 ² İ"""
FRAGMENTS = [word.encode() for word in WORDS.split()] + [b"\0", b"\xff", b"\xed\xa0\x80", b"\xff\xfe", b" "]


def check(body):
    try:
        document = parse(body, "", "https://example.org/feed")
        entries = reconcile(document.items, [], NOW).new
    except Refusal:
        return
    _storable(document.title, document.language)
    _web(document.site, document.icon)
    for entry in entries:
        assert entry.title.strip() and len(entry.summary) <= 300 and entry.published <= NOW
        _storable(entry.guid, entry.title, entry.author, entry.content, entry.text, *entry.categories)
        _storable(*(file["type"] for file in entry.enclosures))
        _web(entry.link, entry.comments, entry.image, *(file["url"] for file in entry.enclosures))
        harmless(entry.content)
    known = [
        Known(n, *(getattr(entry, name) for name in Known._fields[1:-1])) for n, entry in enumerate(entries)
    ]
    assert not reconcile(document.items, known, NOW).new


def _storable(*texts):
    assert b"\0" not in "".join(texts).encode()


def _web(*addresses):
    _storable(*addresses)
    assert all(urlsplit(address).scheme in ("http", "https") for address in addresses if address)


def harmless(content):
    for element in lxml.html.document_fromstring(f"<body>{content}</body>").iter():
        assert element.tag not in ("script", "style", "iframe", "form", "object", "embed", "svg")
        for name, value in element.items():
            assert not re.fullmatch("on.*|style", name) and (name != "class" or value == "embed")
            own = {("a", "href"): "|#", ("img", "src"): "|data:image/"}.get((element.tag, name), "")
            if name in ("href", "src", "poster", "srcset"):
                assert re.match(f"(?i)https?://|mailto:{own}", value)
