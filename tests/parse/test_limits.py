import json
import pickle
from datetime import UTC, datetime
from html import escape

import pytest

from reader.parse import limits
from reader.parse.identity import reconcile
from reader.parse.limits import OverLimit
from tests.parse.reading import atom_entry, channel, document, entries, item


def article(html):
    return channel(f"<item><description><![CDATA[{html}]]></description></item>")


LAUGHS = '<!ENTITY e0 "ha">' + "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(12))
LONG_LINK = f'<a href="/{"a" * 7000}">'
HOSTILE = {
    "25,000 items": channel("<item></item>" * 25_001),
    "5,000,000 tags": channel("<" * 5_000_001),
    "of entity expansion": f"<!DOCTYPE rss [{LAUGHS}]>" + channel("<item>&e12;</item>"),
    "bytes of entity": f'<!DOCTYPE rss [<!ENTITY e "{"a" * 50_000}">]>' + channel("&e;" * 30_000),
    "200 levels of": '{"items": ' + "[" * 100_000,
    "JSON values": '{"items": [' + "{}," * 1_500_000,
}
OVERSIZED = {
    "5,000,000 characters": "a" * 5_000_001,
    "50,000 tags": "<br>" * 50_001,
    "250,000 tags": "<table>" + "<td>" * 250_001,
    "1,000 levels": "<div>" * 20_000,
    "1,000 levels of": "<ul/><!--</ul>-->" * 10_000,
    "attributes on one tag": f"<p {' '.join(f'a{n}' for n in range(100_000))}>",
    "1,000 attributes": "<p>" + "".join(f"<html a{n}>" for n in range(2_000)),
    "repeated markup": f"<p>{LONG_LINK}</p>{'<p>x</p>' * 20_000}",
    "of repeated markup": f"<p>{LONG_LINK}<script></a></script></p>{'<p>x</p>' * 20_000}",
}
HARMLESS = {
    "photo": f'<p>First</p><img src="data:image/jpeg;base64,{"Ab+/" * 1_500_000}"><p>last</p>',
    "table": f"First<table>{('<tr>' + '<td>1' * 10) * 5_100}</table>last",
    "anchors": "First " + "".join(f'<a name="n{n}"><p>Note' for n in range(1_100)) + " last",
}
LINK, DATE = "https://example.org/1", "2024-03-12T00:00:00Z"
RSS_FIELDS = f"<title>Tides</title><link>{LINK}</link><guid>g</guid><pubDate>{DATE}</pubDate>"


def in_rss(html):
    return item(f"<description><![CDATA[{html}]]></description>{RSS_FIELDS}")


def in_atom(html):
    fields = f'<title>Tides</title><link href="{LINK}"/><id>g</id><published>{DATE}</published>'
    return atom_entry(f'<content type="html">{escape(html)}</content>{fields}')


def in_json(html):
    post = {"content_html": html, "title": "Tides", "url": LINK, "id": "g", "date_published": DATE}
    return entries(json.dumps({"title": "", "items": [post]}))[0]


def keeps_its_fields(entry):
    date = datetime(2024, 3, 12, tzinfo=UTC)
    return (entry.title, entry.link, entry.guid, entry.published) == ("Tides", LINK, "g", date)


@pytest.mark.parametrize("read", [in_rss, in_atom, in_json])
@pytest.mark.parametrize("cause", OVERSIZED)
def test_an_oversized_item_loses_only_its_body(read, cause):
    entry = read(OVERSIZED[cause])
    assert keeps_its_fields(entry) and entry.oversized
    assert cause in entry.content and len(entry.content) < 200
    assert entry.text == entry.summary == ""


@pytest.mark.parametrize("read", [in_rss, in_atom, in_json])
@pytest.mark.parametrize("kind", HARMLESS)
def test_a_large_but_harmless_item_keeps_its_text(read, kind):
    entry = read(HARMLESS[kind])
    assert keeps_its_fields(entry) and not entry.oversized
    assert entry.text.startswith("First") and entry.text.endswith("last")


@pytest.mark.parametrize(
    "xml",
    [
        "<a>" * 5000 + "<title>Deep</title>" + "</a>" * 5000,
        "<category>Sea</category>" * 30_000,
        f"<extra>{'a' * 5_000_001}</extra>",
    ],
    ids=["deep", "many", "long"],
)
def test_oversized_xml_beside_the_body_costs_nothing(xml):
    entry = item(f"{xml}<description>Hello</description>{RSS_FIELDS}")
    assert keeps_its_fields(entry) and (entry.text, entry.oversized) == ("Hello", False)


@pytest.mark.parametrize("cause", ["5,000,000 characters", "1,000 levels"])
def test_of_summary_and_content_the_one_within_the_limits_is_kept(cause):
    both = "<description><![CDATA[{}]]></description><content:encoded><![CDATA[{}]]></content:encoded>"
    teaser, whole = item(both.format("Short", OVERSIZED[cause])), item(both.format(OVERSIZED[cause], "Whole"))
    assert (teaser.text, teaser.oversized) == ("Short", True)
    assert teaser.content.startswith("<p>Short</p>") and cause in teaser.content
    assert (whole.content, whole.summary, whole.oversized) == ("<p>Whole</p>", "Whole", False)


@pytest.mark.parametrize("cause", HOSTILE)
def test_a_feed_past_a_limit_is_refused_with_the_cause(cause):
    with pytest.raises(OverLimit, match=cause) as refusal:
        entries(HOSTILE[cause])
    assert str(pickle.loads(pickle.dumps(refusal.value))) == str(refusal.value)


@pytest.mark.parametrize("name", ["SECONDS", "CLEAN_CHARACTERS"])
def test_cleaning_stops_when_it_has_cost_too_much(monkeypatch, name):
    monkeypatch.setattr(limits, name, getattr(limits, name)._replace(most=0))
    with pytest.raises(OverLimit, match=getattr(limits, name).what):
        reconcile(document(article("Hello")).items, [], now=None)


def test_a_long_and_sloppy_article_is_within_the_limits():
    drawing = f"<svg>{'<path/>' * 2000}</svg>"
    [entry] = entries(article(drawing + '<ul><li><p><a href="/a"><b><i>word</b></i></a><br></ul>' * 2000))
    assert entry.text.count("word") == 2000
