import pytest

from reader.feeds import limits
from reader.feeds.identity import reconcile
from reader.feeds.limits import OverLimit
from tests.feeds.reading import channel, document, entries


def article(html):
    return channel(f"<item><description><![CDATA[{html}]]></description></item>")


LAUGHS = '<!ENTITY e0 "ha">' + "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(12))
LONG_LINK = f'<a href="/{"a" * 7000}">'
HOSTILE = {
    "25,000 items": channel("<item></item>" * 25_001),
    "5,000,000 tags": channel("<" * 5_000_001),
    "of entity expansion": f"<!DOCTYPE rss [{LAUGHS}]>" + channel("<item>&e12;</item>"),
    "bytes of entity": f'<!DOCTYPE rss [<!ENTITY e "{"a" * 50_000}">]>' + channel("&e;" * 30_000),
    "200 levels": channel(f"<item>{'<a>' * 5000}{'</a>' * 5000}</item>"),
    "200 levels of": '{"items": ' + "[" * 100_000,
    "200 levels of nesting": '{"title": "", "items": ' + "[" * 300 + "]" * 300 + "}",
    "JSON values": '{"items": [' + "{}," * 1_500_000,
    "bytes in one item": article("a" * 5_000_001),
    "tags in one item": channel(f"<item><description>{'&lt;br>' * 50_001}</description></item>"),
    "1,000 levels": article("<div>" * 20_000),
    "1,000 levels of": article("<ul/><!--</ul>-->" * 10_000),
    "attributes on one tag": article(f"<p {' '.join(f'a{n}' for n in range(100_000))}>"),
    "repeated markup": article(f"<p>{LONG_LINK}</p>{'<p>x</p>' * 20_000}"),
    "of repeated markup": article(f"<p>{LONG_LINK}<script></a></script></p>{'<p>x</p>' * 20_000}"),
}


@pytest.mark.parametrize("cause", HOSTILE)
def test_a_feed_past_a_limit_is_refused_with_the_cause(cause):
    with pytest.raises(OverLimit, match=cause):
        entries(HOSTILE[cause])


@pytest.mark.parametrize("name", ["SECONDS", "CLEAN_CHARACTERS"])
def test_cleaning_stops_when_it_has_cost_too_much(monkeypatch, name):
    monkeypatch.setattr(limits, name, getattr(limits, name)._replace(most=0))
    with pytest.raises(OverLimit, match=getattr(limits, name).what):
        reconcile(document(article("Hello")).items, [], now=None)


def test_a_long_and_sloppy_article_is_within_the_limits():
    drawing = f"<svg>{'<path/>' * 2000}</svg>"
    [entry] = entries(article(drawing + '<ul><li><p><a href="/a"><b><i>word</b></i></a><br></ul>' * 2000))
    assert entry.text.count("word") == 2000
