import pytest

from reader.feeds.sanitise import plain, sanitise

BASE = "https://example.org/posts/1"
IMAGE = '<img src="https://example.org/a.jpg">'


def link(address, text):
    return f'<a href="{address}" rel="noopener noreferrer">{text}</a>'


@pytest.mark.parametrize(
    ("written", "clean"),
    [
        ("<p id=a class=b style=c onclick=d dir=rtl lang=he>x", '<p dir="rtl" lang="he">x</p>'),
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
            link("https://www.youtube.com/watch?v=abcdefghijk", "Clip") + " Next",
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
    assert plain(html) == "One two &lt; 1 < 2 three"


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
