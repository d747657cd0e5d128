from base64 import b64decode

import pytest

from reader.errors import Refusal
from reader.parse.extract import compiled, extract

URL = "https://example.org/post/"
PROSE = (
    "<p>The pilots met on Tuesday, and agreed to publish their tables, after a long debate about the cost of"
    " printing them and about who would keep them up to date.</p>"
)


def article(html, after="", head="<title>Tides | Gazette</title>", **options):
    page = f"<html><head>{head}</head><body><nav><a href=/>Menu</a></nav><article><h1>Tides</h1>"
    page += f"{PROSE * 2}{html}{PROSE * 2}</article>{after}</body></html>"
    return extract(page.encode(), "text/html", URL, **options)


@pytest.mark.parametrize(
    "markup",
    [
        "<p>Run <code>tides --list</code> or press <kbd>T</kbd> now.</p>",
        "<div>Press <kbd>T</kbd>,<br>then <code>go</code>.<ul><li>One</li></ul></div>",
        "<pre>berths:\n  north: 12</pre>",
        '<figure><img src="https://example.org/9f41?w=8" width="300"><figcaption>Quay</figcaption></figure>',
        '<audio src="https://example.org/a.mp3" controls=""></audio>',
        "<table><tbody><tr><th>Day</th><td>1</td></tr></tbody></table>",
        "<p>It is <math><mn>2</mn></math> deep.</p>",
    ],
)
def test_the_pages_own_markup_is_kept(markup):
    assert markup in article(markup)


@pytest.mark.parametrize(
    ("markup", "kept"),
    [
        ('<pre><div class="comment"># low water</div></pre>', "# low water"),
        ('<div class="media"><img data-src="/a" src="data:,"></div>', 'src="https://example.org/a"'),
        ('<h2><a href="#why">Why</a></h2>', "Why</a></h2>"),
        ('<iframe src="https://player.vimeo.com/video/1"></iframe>', 'class="embed"'),
        ('<lite-youtube videoid="abcdefghijk"><button>Play</button></lite-youtube>', 'class="embed"'),
        ('<svg viewBox="0 0 90 90"><rect width="9" height="9"/></svg>', "data:image/svg+xml"),
        ('<noscript class="x"><img src="/a.png"></noscript>', "a.png"),
        ('<figure><button><img src="/zoom"></button></figure>', "/zoom"),
        ('<p>So <script type="math/tex">x^2</script> it is.</p>', "<code>x^2</code>"),
        (
            f'<section id="intro"><h2>Intro</h2>{PROSE}</section>'
            '<section id="related-work"><h2>2 Related work</h2><p>Others tried.</p></section>',
            "Others tried.",
        ),
    ],
)
def test_what_only_looks_like_clutter_is_kept(markup, kept):
    assert kept in article(markup)


def test_the_headline_the_menu_and_boxes_are_left_out():
    boxes = '<aside><p>Elsewhere</p></aside><div class="related"><img src=/r.png></div><p hidden>Unseen</p>'
    content = article(boxes)
    assert not [word for word in ("Tides", "Menu", "Elsewhere", "r.png", "Unseen") if word in content]
    assert "Tides" in article("", head="") and "Tides" not in article("", head="", title="Tides")


def test_a_drawing_keeps_its_styles():
    content = article('<svg viewBox="0 0 90 90"><style>rect{fill:red}</style><rect/></svg>')
    assert b"fill:red" in b64decode(content.partition("base64,")[2].partition('"')[0])


@pytest.mark.parametrize("hiding", ["hidden", 'class="hidden"'])
def test_a_body_that_waits_for_a_script_is_found(hiding):
    page = f"<p>Loading</p><div {hiding}><article>{PROSE * 3}</article></div>"
    assert extract(page.encode(), "text/html", URL).count("The pilots") == 3


def test_a_closing_list_of_links_is_kept():
    page = f'<article>{PROSE * 3}<h2>Sources</h2><ul><li><a href="/a">Almanac</a></li></ul></article>'
    assert "Almanac" in extract(page.encode(), "text/html", URL)


def test_short_chinese_paragraphs_keep_what_stands_between_them():
    prose = "<p>领航员们在星期二开会。经过长时间的讨论。他们同意公布潮汐表并决定由谁来更新。</p>" * 2
    page = f"<article>{prose}<div><table><tr><td><pre>ls</pre></td></tr></table></div>{prose}</article>"
    assert "<pre>ls</pre>" in extract(page.encode(), "text/html; charset=utf-8", URL)


def test_footnotes_come_along():
    notes = '<footer><ol><li id="n1">In winter.</li></ol><p>Copyright</p></footer>'
    content = article('<p>It silts up.<a href="/post/#n1">1</a> So they dredge it every year.</p>', notes)
    assert 'href="#n1"' in content and '<li id="n1">In winter.</li>' in content and "Copyright" not in content


def test_a_selector_takes_just_what_it_matches():
    content = article(
        '<div class="a">One <i class="a">two</i></div>', '<img id="b" src="b">', selector=".a, #b"
    )
    assert content == '<div>One <i>two</i></div>\n<img src="https://example.org/post/b">'
    assert article("", "<main hidden><img src=comic></main>", selector="main").startswith("<img")
    with pytest.raises(Refusal, match="Nothing on the page matches"):
        article("", selector=".gone")


@pytest.mark.parametrize("selector", ["div[", "p::before", "a|b", "//div", "p" * 301, "\\0 "])
def test_a_selector_that_cannot_be_used_is_refused(selector):
    with pytest.raises(Refusal, match="selector"):
        compiled(selector)


@pytest.mark.parametrize("body", [b"", b"<html></html>", b"<!-- x -->", b"<title>x</title>", b"\0\1"])
def test_a_page_without_text_is_refused(body):
    with pytest.raises(Refusal):
        extract(body, "text/html", URL)
