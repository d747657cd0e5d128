import json
import pickle
from datetime import UTC, datetime

import pytest

from reader.errors import NotAFeed
from reader.parse.feed import clean, clean_all
from tests.parse.reading import atom, atom_entry, channel, document, entries, item, titles

MEDIA = 'xmlns:m="http://search.yahoo.com/mrss/"'


def test_an_rss_item_becomes_an_entry():
    entry = item(
        "<title>Tides</title><link>https://example.org/tides?id=4&amp;utm_source=rss</link><guid>t-4</guid>"
        "<author>ada@example.org (Ada Byron)</author><category>Sea</category><category>Sea</category>"
        "<pubDate>Tue, 12 Mar 2024 10:00:00 +0100</pubDate><description>In short.</description>"
        '<content:encoded><![CDATA[<p>High <b>water</b></p><img src="wave.jpg">]]></content:encoded>'
        '<enclosure url="/tides.mp3" length="1"/>'
    )
    assert (entry.guid, entry.link, entry.title) == ("t-4", "https://example.org/tides?id=4", "Tides")
    assert (entry.author, entry.categories) == ("Ada Byron", ("Sea",))
    assert entry.published == datetime(2024, 3, 12, 9, tzinfo=UTC)
    assert (entry.summary, entry.text, entry.image) == (
        "In short.",
        "High water",
        "https://example.org/wave.jpg",
    )
    assert entry.enclosures == ({"url": "https://example.org/tides.mp3", "type": "audio/mpeg"},)
    assert pickle.loads(pickle.dumps(entry)) == entry


def test_the_channel_describes_the_feed():
    head = "<image><title>Logo</title><url>/logo.png</url><link>https://other.example/</link></image>"
    feed = document(channel("", head + "<link>www.example.org</link><language>en_GB</language><ttl>90</ttl>"))
    assert (feed.title, feed.site, feed.language, feed.ttl) == (
        "Gazette",
        "https://www.example.org",
        "en-gb",
        90,
    )
    assert (feed.icon, feed.items) == ("https://www.example.org/logo.png", [])


def test_rss_1_keeps_its_items_beside_the_channel():
    [entry] = entries(
        '<rdf:RDF xmlns="http://purl.org/rss/1.0/" xmlns:d="http://purl.org/dc/elements/1.1/">'
        '<channel><title>G</title><items/></channel><item rdf:about="https://example.org/1"><title>One</title>'
        "<d:creator>Ada</d:creator><d:creator>Bo</d:creator><d:date>2024-03-12</d:date></item></rdf:RDF>"
    )
    assert (entry.link, entry.author, entry.published.day) == ("https://example.org/1", "Ada, Bo", 12)


def test_atom_may_have_a_prefix():
    feed = '<a:feed xmlns:a="http://www.w3.org/2005/Atom"><a:entry><a:title>One</a:title></a:entry></a:feed>'
    assert titles(feed) == ["One"]


def test_atom_entries_inherit_the_author_and_base():
    [entry] = entries(
        atom(
            '<entry xml:base="2024/"><link href="herons"/><content type="xhtml"><div>1 &lt; 2<br/>'
            '<video><source src="h.mp4"/></video></div></content></entry>',
            head="<author><name>Ada</name></author>",
            root='xml:base="/journal/"',
        )
    )
    assert (entry.author, entry.link) == ("Ada", "https://example.org/journal/2024/herons")
    assert entry.content == (
        '<div>1 &lt; 2<br><video controls=""><source src="https://example.org/journal/2024/h.mp4"></video></div>'
    )


def test_a_feed_served_from_elsewhere_links_to_its_site():
    assert item("<link>/a</link>", head="<link>https://site.example/</link>").link == "https://site.example/a"


@pytest.mark.parametrize(
    "other",
    [
        '<atom:link href="https://wrong.example/"/>',
        '<link rel="replies" href="https://wrong.example/"/>',
        "<image><title>Wrong</title><link>https://wrong.example/</link></image>",
        "<related><item><title>Wrong</title><link>https://wrong.example/</link></item></related>",
        '<link xmlns="urn:other">https://wrong.example/</link>',
        "<media:title>Wrong</media:title><guid>https://wrong.example/</guid><link/>",
    ],
)
def test_other_elements_do_not_replace_the_title_or_link(other):
    entry = item(f"{other}<title>Right</title><link>https://example.org/right</link>{other}")
    assert (entry.title, entry.link) == ("Right", "https://example.org/right")


@pytest.mark.parametrize(
    ("elements", "link"),
    [
        ("<guid>https://example.org/1</guid>", "https://example.org/1"),
        ('<guid isPermaLink="false">https://example.org/1</guid>', ""),
        ("<guid>1234</guid>", ""),
        ("<link>javascript:alert(1)</link>", ""),
        ("<link>http://[broken/</link>", ""),
        ("<link>\n https://example.org/1\n</link>", "https://example.org/1"),
        (
            "<link>https://p.example/</link><feedburner:origLink>/1</feedburner:origLink>",
            "https://example.org/1",
        ),
    ],
)
def test_a_link_leads_to_the_web_or_is_empty(elements, link):
    assert item(elements).link == link


@pytest.mark.parametrize(
    ("written", "title"),
    [
        ("Salt &amp;amp; vinegar", "Salt & vinegar"),
        ("<![CDATA[It&#8217;s <em>here</em>]]>", "It’s here"),
        ("&amp;lt;b&amp;gt;Bold&amp;lt;/b&amp;gt; move", "Bold move"),
        ("Vec&lt;T&gt;, &lt;b&gt; and &lt;br&gt; when 1 &lt; 2", "Vec<T>, <b> and <br> when 1 < 2"),
        ("&lt;script&gt;alert(1)&lt;/script&gt;", "<script>alert(1)</script>"),
        ("Two&lt;br/&gt;lines\n here", "Two lines here"),
        ("A <i>raw</i> tag", "A raw tag"),
        ("AT&amp;T &amp;copy=2", "AT&T &copy=2"),
    ],
)
def test_titles_are_plain_text(written, title):
    assert item(f"<title>{written}</title>").title == title


def test_atom_text_is_taken_at_its_word():
    entry = atom_entry('<title>Use &lt;b&gt;x&lt;/b&gt;</title><content type="text">&lt;p&gt;\nb</content>')
    assert (entry.title, entry.content) == ("Use <b>x</b>", "<p>&lt;p&gt;<br>b</p>")


def test_a_post_without_a_title_gets_one_from_its_text():
    assert item("<description>&lt;p&gt;Tea &amp;amp; toast.&lt;/p&gt;</description>").title == "Tea & toast."
    entry = item(f"<description>{'word ' * 200}</description>")
    assert entry.title == "word " * 19 + "word…"
    assert 290 < len(entry.summary) <= 300


def test_content_may_be_escaped_twice_or_in_base64():
    assert item("<description><![CDATA[&lt;p&gt;Hi&lt;/p&gt;]]></description>").content == "<p>Hi</p>"
    assert atom_entry('<content type="text/html" mode="base64">PHA+SGk8L3A+</content>').content == "<p>Hi</p>"


def test_a_video_channel_gives_a_description_and_thumbnail():
    entry = atom_entry(
        '<title>Clip</title><m:group><m:content url="/v" type="application/x-shockwave-flash"/>'
        '<m:thumbnail url="/t.jpg"/><m:description>One\nTwo</m:description></m:group>',
        root=MEDIA,
    )
    assert (entry.content, entry.image, entry.enclosures) == (
        "<p>One<br>Two</p>",
        "https://example.org/t.jpg",
        (),
    )


@pytest.mark.parametrize(
    "elements",
    [
        '<m:content url="/small.jpg" width="140"/><m:content url="/lead.jpg" width="1200"/>',
        '<enclosure url="/a.mp3" type="audio/mpeg"/><itunes:image href="/lead.jpg"/>',
        '<enclosure url="/lead.jpg" type="image/jpeg"/>',
        '<m:thumbnail url="/me.png" width="30"/><description><img src="/lead.jpg"/></description>',
        '<description><img src="/emoji/1"/><img src="b" width="16"/><img src="/lead.jpg"/></description>',
    ],
)
def test_the_lead_image_is_no_icon(elements):
    assert item(elements, root=MEDIA).image == "https://example.org/lead.jpg"


def test_a_json_feed_is_read_whatever_its_content_type():
    posts = [
        {
            "id": 7,
            "url": "/7",
            "content_text": "1 < 2",
            "tags": ["Sums", None],
            "date_modified": "2024-03-12",
        },
        {"id": "b", "title": "Odd\u0000\ud83d", "author": "Bo", "attachments": [3], "image": {}},
        "no item",
    ]
    feed = {"version": "https://jsonfeed.org/version/1.1", "authors": [{"name": "Ada"}], "items": posts}
    first, second = entries("\ufeff" + json.dumps(feed), "text/html")
    assert (first.guid, first.link, first.title, first.author) == (
        "7",
        "https://example.org/7",
        "1 < 2",
        "Ada",
    )
    assert (first.categories, first.published.day) == (("Sums",), 12)
    assert (second.title, second.author) == ("Odd", "Bo")


def test_an_items_digest_changes_only_with_the_item():
    one, two, edited = (f"<item><title>{title}</title></item>" for title in ("1", "2", "2b"))
    before, after = document(channel(one + two)).items, document(channel(edited + one, "<ttl>5</ttl>")).items
    assert before[0].digest == after[1].digest
    assert before[1].digest != after[0].digest


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("<!DOCTYPE html><p>Hello", "web page"),
        ('<?xml version="1.0"?><html><body><pre><rss><channel/></rss></pre></body></html>', "web page"),
        ("", "empty page"),
        ("/etc/passwd", "does not give"),
        ("<urlset><url/></urlset>", "does not give"),
        ("<rdf:RDF><Person/></rdf:RDF>", "does not give"),
        ('{"items": [{"id": 1}]}', "does not give"),
        ('{"items": [', "broken JSON"),
    ],
)
def test_what_is_no_feed_is_refused_in_plain_words(body, message):
    with pytest.raises(NotAFeed, match=message):
        document(body)


@pytest.mark.parametrize(
    ("elements", "field", "expected"),
    [
        ("<title><![CDATA[<scp>DNA</scp> of <italic>E. coli</italic>]]></title>", "title", "DNA of E. coli"),
        ("<title><![CDATA[<p>One</p><p>Two</p>]]></title>", "title", "One Two"),
        ('<link uri="at://did:plc:a/post/1">/1</link>', "link", "https://example.org/1"),
        ("<link>example.org/1</link>", "link", "https://example.org/1"),
        (
            "<link><![CDATA[/?p=1&#038;utm_medium=rss&#038;ocid=x]]></link>",
            "link",
            "https://example.org/?p=1",
        ),
        ("<description>Use vector&lt;int&gt; if a&lt;b</description>", "text", "Use vector<int> if a<b"),
        ("<description>One&lt;BR&gt;&lt;a href=/x&gt;two</description>", "text", "One two"),
        ("<author>By Ada Byron</author>", "author", "Ada Byron"),
        ("<author>Ada Byron (mailto:ada@example.org)</author>", "author", "Ada Byron"),
    ],
)
def test_fields_as_publishing_systems_write_them(elements, field, expected):
    assert getattr(item(elements), field) == expected


def test_an_enclosure_without_a_type_is_told_by_its_name():
    assert atom_entry('<link rel="enclosure" href="/a.mp3"/>').enclosures[0]["type"] == "audio/mpeg"


def test_items_that_are_read_together_take_nothing_from_each_other():
    full = (
        "<item><guid>https://example.org/1</guid><title>T</title><author>Ada</author><category>C</category>"
        f"<description>{'Short. ' * 2000}</description><content:encoded>Long</content:encoded></item>"
    )
    items = document(channel(f"{full}<item></item><item><summary>S</summary></item>" * 10)).items
    assert list(clean_all(items)) == [clean(each) for each in items]


def test_content_is_not_taken_for_a_summary():
    [raw] = document(channel("<item><content:encoded>Long</content:encoded></item>")).items
    assert (raw.read().content, raw.read().summary) == ("<p>Long</p>", "")


def test_content_that_is_elsewhere_gives_the_link():
    entry = atom_entry('<content src="/paper.pdf" type="application/pdf"/><summary>Hi</summary>')
    assert (entry.link, entry.text) == ("https://example.org/paper.pdf", "Hi")


@pytest.mark.parametrize("guid", ["gid:///post/1", "tag:example.org,2024:1", "https://example.org/?a&amp;b;"])
def test_a_guid_is_kept_as_written(guid):
    assert item(f"<guid><![CDATA[{guid}]]></guid>").guid == guid


def test_the_first_readable_date_counts():
    entry = item(
        "<pubDate>soon</pubDate><dc:date>14 Mar 2024 1:00 PM CET</dc:date><updated>2025-01-01</updated>"
    )
    assert entry.published == datetime(2024, 3, 14, 12, tzinfo=UTC)
