import dataclasses

import pytest

from tests.parse.reading import atom_entry, channel, entries, item, titles


@pytest.mark.parametrize(
    ("broken", "title"),
    [
        ("<item><title>R&D &amp; caf&eacute; &nope;</title></item>", "R&D & café &nope;"),
        ("<item><title>1 < 2 and Vec<T></title></item>", "1 < 2 and Vec<T>"),
        ("<item><title>Bell\x07\x00&#0;&#11;\uffff</title></item>", "Bell\ufffd"),
        ("<item><title>Party &#55356;&#57225;&#xD83D;</title></item>", "Party 🎉"),
        ("<item><title>a]]>b&#12;&#xFFFE;</title><link href='&#12;'/></item>", "a]]>b"),
        ("<item><title>Open<link>/a</link></item>", "Open"),
        ("<item><title>Open</title>", "Open"),
        ("<item><title>Stray</title></b></item></item>", "Stray"),
        ("<ITEM><Title>Case</title></item>", "Case"),
        ("<item><title><![CDATA[Open</title></item>", "Open"),
        ("<item><title>Open</title><!-- </item>", "Open"),
        ("<item><enclosure url=/a.mp3 a=1 a=2><title>Unquoted</title></item>", "Unquoted"),
        ("<item><description><p>Raw<br>HTML</description></item>", "Raw HTML"),
    ],
)
def test_a_fault_costs_no_article(broken, title):
    before, after = (f"<item><title><![CDATA[{word}]]></title></item>" for word in ("Before", "After"))
    assert titles(channel(before + broken + after)) == ["Before", title, "After"]


def test_warnings_before_the_feed_and_junk_after_it_are_skipped():
    feed = channel("<item><title>One</title></item>")
    assert titles(f'<br /><b>Warning</b>: oops<?xml version="1.0"?><!-- <html> -->{feed}<p>junk') == ["One"]


def test_an_item_whose_name_xml_forbids_is_blank():
    assert titles("<rss><1:channel><1:item></1:item></1:channel></rss>") == ["Untitled"]


def test_bare_ampersands_in_a_link_are_kept():
    assert item("<link>/read?a=1&copy=2&amp;reg=3</link>").link == "https://example.org/read?a=1&copy=2&reg=3"


def test_a_fault_does_not_change_how_the_rest_of_the_item_is_read():
    rest = (
        '<author><name>Ada</name></author><link href="/a?b=1&amp;c=2"/><category term="Sea"/>'
        "<summary>&lt;p&gt;Hi&lt;/p&gt;</summary>"
        '<content type="xhtml"><div><p>1 &lt; 2</p><title>x</title></div></content>'
    )
    sound, broken = atom_entry(f"<title>A &amp; B</title>{rest}"), atom_entry(f"<title>A & B</title>{rest}")
    assert broken == dataclasses.replace(sound, digest=broken.digest)


def test_items_that_are_only_quoted_are_not_items():
    sample = "<description><![CDATA[<item><title><![CDATA[Sample</title></item>]]></description>"
    feed = channel(f"<!-- <item><title>Old</title></item> --><item><title>Real</title>{sample}</item>")
    assert titles(feed) == ["Real"]


def test_a_download_cut_short_gives_its_whole_items():
    feed = channel("<item><title>Whole</title></item><item><title>Half</title><link>https://exa")
    assert titles(feed.removesuffix("</channel></rss>")) == ["Whole"]


def test_entities_are_filled_in_but_never_read_from_files(tmp_path):
    (tmp_path / "secret").write_text("hidden")
    doctype = f'<!DOCTYPE rss [<!ENTITY a "Ada"><!ENTITY b "&a; B"><!ENTITY c SYSTEM "{tmp_path}/secret">]>'
    [entry] = entries(doctype + channel("<item><title>&b; &c;</title></item>"))
    assert entry.title == "Ada B &c;"
