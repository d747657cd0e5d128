import random

import pytest

from reader.parse.html import TAGS, sanitise, sanitise_stored, text_of
from reader.parse.limits import OverLimit
from rig.feed_promises import harmless

BASE = "https://example.org/posts/1"
IMAGE = '<img src="https://example.org/a.jpg">'


def link(address, text):
    return f'<a href="{address}" rel="noopener noreferrer">{text}</a>'


@pytest.mark.parametrize(
    ("written", "clean"),
    [
        ("<p id=a class=b style=c onclick=d dir=rtl lang=he>x", '<p lang="he" dir="rtl">x</p>'),
        ("<script>a</script><style>b</style><svg><a>c</a></svg><form><input></form>d", "d"),
        ("<a href='../about'>x</a>", link("https://example.org/about", "x")),
        ("<a href=mailto:ada@example.org>x</a>", link("mailto:ada@example.org", "x")),
        ('<a href="/?a=%20&utm_medium=x&fbclid=y#z">x</a>', link("https://example.org/?a=%20#z", "x")),
        ('<a href=" java\tscript:alert(1)">x</a>', '<a rel="noopener noreferrer">x</a>'),
        (
            "<audio src=/a.mp3 autoplay></audio>",
            '<audio src="https://example.org/a.mp3" controls=""></audio>',
        ),
        ('<video poster="javascript:x"></video>', '<video controls=""></video>'),
        (
            '<source srcset="/w_1,h_2/a.jpg 1x,//cdn.example/b.jpg 2x, data:x 3x">',
            '<source srcset="https://example.org/w_1,h_2/a.jpg 1x, https://cdn.example/b.jpg 2x">',
        ),
        ('<iframe src="/map" title="A map">No frames</iframe>', link("https://example.org/map", "A map")),
        (
            '<iframe src="//www.youtube.com/embed/abcdefghijk?rel=0" title="Clip"/>Next',
            '<a href="https://www.youtube.com/watch?v=abcdefghijk" class="embed" rel="noopener noreferrer">'
            "Clip</a> Next",
        ),
        ('<iframe src="javascript:alert(1)"></iframe>', ""),
        ("<math><mn>2</mn><annotation>two</annotation></math>", "<math><mn>2</mn></math>"),
        ("a\x00b\ud83d &#55356;&#57225;", "ab 🎉"),
    ],
)
def test_only_safe_markup_survives(written, clean):
    assert sanitise(written, BASE) == clean
    assert sanitise(clean, BASE) == clean


@pytest.mark.parametrize(
    "written",
    [
        "<img src=/loading.gif data-src=/a.jpg>",
        "<img src=\"data:image/svg+xml,<svg></svg>\" data-lazy-src='/a.jpg'>",
        '<img data-original="/a.jpg" style="display:none"><noscript><img src="/a.jpg"></noscript>',
        '<img src="/blank.gif"><noscript><img src="/a.jpg"></noscript>',
    ],
)
def test_a_lazy_image_is_shown_once(written):
    assert sanitise(written, BASE) == IMAGE


def test_an_image_with_only_a_lazy_srcset_gets_a_source():
    assert 'src="https://example.org/a.jpg"' in sanitise('<img data-srcset="/a.jpg 800w">', BASE)


@pytest.mark.parametrize(
    "pixel",
    [
        '<img data-src="/t.gif" width="1" height="1">',
        '<img src="/t.gif" width="1" height="1"/>',
        '<IMG SRC="/t.gif" style="width:1px; height:1px">',
        '<img src="https://feeds.feedburner.com/~r/gazette/~4/abc">',
        '<iframe src="/t" width=0 height=0></iframe>',
    ],
)
def test_tracking_pixels_go(pixel):
    assert sanitise(IMAGE + pixel, BASE) == IMAGE


def test_plain_text_parts_blocks_but_not_words():
    html = '<h1>One</h1><p title="a>b">t<b>w</b>o&nbsp;&amp;lt; 1 < 2<br>three<script>x</script></p>'
    assert text_of(sanitise(html, "")) == "One two &lt; 1 < 2 three"


@pytest.mark.parametrize(
    "written",
    [
        '<img data-lazyload="/a.jpg">',
        '<img src="/theme/lazy_placeholder.gif" data-original-src="/a.jpg">',
        '<img src="/a.jpg" data-orig-file="/huge.jpg">',
    ],
)
def test_a_picture_without_a_source_takes_it_from_any_lazy_attribute(written):
    assert sanitise(written, BASE) == IMAGE


def test_a_picture_sized_by_a_style_sheet_is_no_pixel():
    clean = sanitise('<img src="/a.jpg" srcset="/b.jpg 2x" width="0" height="0">', BASE)
    assert "a.jpg" in clean and "width" not in clean


NAMES = [*sorted(TAGS), *["a", "img", "math", "table", "p", "li"] * 5, "button", "svg", "script", "iframe"]
WRITTEN = """|href=/a?b&c|href="mailto:a b"|href=javascript:x|src=HTTP://A.example/é|srcset="a,b 1x, c (d"
|poster=p|title='<"&>\xa0'|xml:lang=en|xlink:title=t|xlink:href=/x|onclick=x|rel=me|controls=no|width=9
|id=n|name=n|href=#n|hidden|class=embed|style=display:none|src=data:text/html,x|href=data:image/png,x"""
TEXTS = ["word", " ", "\n", "&", "<", ">", "&#13;", "&#1;", "&nbsp;", '"', "<!--", "-->", "<![CDATA["]


def jumble(chance):
    def piece():
        name, attributes = chance.choice(NAMES), " ".join(chance.sample(WRITTEN.split("|"), 2))
        return chance.choice([f"<{name} {attributes}>", f"<{name}>", f"</{name}>", chance.choice(TEXTS)])

    return "".join(piece() for _ in range(chance.randrange(30)))


def test_whatever_was_sanitised_is_restored_unchanged():
    chance = random.Random(1)
    for _ in range(2000):
        stored = sanitise(jumble(chance), BASE)
        assert sanitise_stored(stored) == stored


def test_stored_html_that_was_tampered_with_is_made_safe():
    chance = random.Random(2)
    for _ in range(1000):
        stored = sanitise(jumble(chance), BASE)
        place = chance.randrange(len(stored) + 1)
        harmless(sanitise_stored(stored[:place] + jumble(chance)[:40] + stored[place:]))


@pytest.mark.parametrize(
    "written",
    [
        f"<table>{('<tr>' + '<td>1' * 30) * 5_100}",
        "<p><b>x" * 3 + "<p>x" * 20_000,
        "<table><td>" * 900,
    ],
    ids=["table", "copied", "deep"],
)
def test_html_that_grew_past_the_limits_when_sanitised_is_restored(written):
    stored = sanitise(written, BASE)
    with pytest.raises(OverLimit):
        sanitise(stored, BASE)
    assert sanitise_stored(stored) == stored


@pytest.mark.parametrize(
    "forged",
    [
        "<script>x</script>",
        '<p onclick="x">a</p>',
        link("javascript:x", "a"),
        '<a href="javascript:x" href="https://a.example/" rel="noopener noreferrer">a</a>',
        '<a href="https://a.example/">a</a>',
        '<img src="/sign-out">',
        '<source srcset="https://a.example/ 1x, /sign-out 2x">',
        "</div>a<div>",
        "<b>a",
    ],
)
def test_html_that_only_looks_sanitised_is_sanitised(forged):
    assert sanitise_stored(forged) == sanitise(forged, "") != forged


def test_costly_html_that_was_never_sanitised_is_refused():
    with pytest.raises(OverLimit):
        sanitise_stored("<div>" * 20_000)


WATCH = "https://www.youtube.com/watch?v=abcdefghijk"
PLAYLIST = "https://youtube.com/embed/videoseries?list=L"


@pytest.mark.parametrize(
    ("embed", "address"),
    [
        ('<iframe title="Clip" src="//youtube.com/embed/abcdefghijk?start=9"></iframe>', f"{WATCH}&amp;t=9"),
        ('<embed title="Clip" src="//www.youtube.com/v/abcdefghijk&hl=en">', WATCH),
        (f'<iframe title="Clip" src="{PLAYLIST}">', PLAYLIST),
        ('<lite-youtube videoid="abcdefghijk" playlabel="Clip"><a href="/x">Play</a></lite-youtube>', WATCH),
        ('<lite-youtube videoid="abcdefghijk" title="Clip" params="start=9">', f"{WATCH}&amp;t=9"),
        ('<lite-youtube videoid="abcdefghijk" videotitle="Clip" videoStartAt="9"/>', f"{WATCH}&amp;t=9"),
        ('<lite-vimeo videoid="12" videotitle="Clip"></lite-vimeo>', "https://player.vimeo.com/video/12"),
    ],
)
def test_an_embedded_video_becomes_a_link_that_keeps_its_start(embed, address):
    expected = f'<a href="{address}" class="embed" rel="noopener noreferrer">Clip</a> <p>Next</p>'
    assert sanitise(f"{embed}<p>Next</p>", BASE) == expected
