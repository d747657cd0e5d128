"""An article's page, from the feed's bytes."""

import io
import struct
from base64 import b64decode, b64encode, urlsafe_b64decode
from xml.etree import ElementTree

import lxml.html
import pytest

from reader.articles import events
from reader.articles.previews import previews_of
from reader.ingest.store import ingest
from reader.models import Article, Body, Copy, Shelf, User
from reader.parse.html import sanitise_stored
from reader.portability.export import records
from reader.portability.restore import restore
from reader.subscriptions.following import subscribe
from reader.sync.greader.items import items
from tests.parse.reading import channel, item

LINK = "https://news.example/post"
PEERTUBE = "https://tube.example/w/9c9de5e8a1e2484aB199e8"


def png(side):
    header = b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR" + struct.pack(">II", side, side) + bytes(9)
    return f"data:image/png;base64,{b64encode(header).decode()}"


@pytest.fixture
def show(user, signed_in):
    """Publishes one item, and returns its page's <article>."""
    feed = subscribe(user, "https://news.example/f").feed

    def show(html="", more="", title="Tides", link=LINK):
        fields = f"<guid>1</guid><title>{title}</title><link>{link}</link>{more}"
        ingest(
            feed,
            channel(f"<item>{fields}<content:encoded><![CDATA[{html}]]></content:encoded></item>").encode(),
        )
        content = Body.objects.get().content
        assert sanitise_stored(content) == content
        return lxml.html.fromstring(signed_in.get(f"/articles/{Article.objects.get().pk}/").text).find(
            ".//article"
        )

    return show


def words(page):
    return " ".join(page.find_class("text")[0].text_content().split())


def pictures(page):
    tokens = (source.strip("/").partition(".")[2] for source in page.xpath(".//img/@src"))
    return [
        urlsafe_b64decode(token).decode().split()[0].removeprefix("https://news.example") for token in tokens
    ]


def media(*files):
    return "".join(f'<media:content url="{url}" medium="image" width="{width}"/>' for url, width in files)


@pytest.mark.parametrize(
    ("html", "attached", "shown"),
    [
        ("Quay", media(("/1.png", ""), ("/2.png", ""), ("/3", "")), ["/1.png", "/2.png", "/3"]),
        ("Quay", media(("/p.php?id=1", ""), ("/p.php?id=2", "")), ["/p.php?id=1", "/p.php?id=2"]),
        ("Quay", media(("/a.jpg?width=140", 140), ("/a.jpg?width=460", 460)), ["/a.jpg?width=460"]),
        ("Quay", f"<media:group>{media(('/x.jpg', 90), ('/y.jpg', 900))}</media:group>", ["/y.jpg"]),
        ('<img src="/a-300x200.jpg">', media(("/a.jpg", ""), ("/b.jpg", "")), ["/a-300x200.jpg", "/b.jpg"]),
        ('<img src="/a.jpg">', media(("/crop.jpg", "")), ["/a.jpg"]),
        ("Quay", '<media:thumbnail url="/t.jpg"/>', ["/t.jpg"]),
        ('<img src="/custom_emojis/e.png">', media(("/1.png", "")), ["/1.png", "/custom_emojis/e.png"]),
        ('<img src="/me.png" width="40">', media(("/1.png", "")), ["/1.png", "/me.png"]),
        ('<img src="/me.png" width="40">', media(("/me.png", "")), ["/me.png"]),
    ],
)
def test_each_attached_photo_shows_once(show, html, attached, shown):
    assert pictures(show(html, attached)) == shown


def test_a_data_picture_shows_and_a_placeholder_does_not(show):
    others = f'<img src="{png(1)}"><img src="data:text/html,x"><img src="data:image/svg+xml,<svg></svg>">'
    assert show(f'<img src="{png(40)}">{others}').xpath(".//img/@src") == [png(40)]
    assert Article.objects.get().image == ""


def test_a_drawing_becomes_a_well_formed_image_and_an_icon_goes(show):
    chart = """<svg viewbox="0 0 90 90" onload=x><title>Berths</title><script>x</script><rect id=r />
    <svg><use xlink:href="#r"/></svg><image href="https://else.example/"/><text>1&nbsp;&lt; 2</text></svg>"""
    [image] = show(f'<svg width="16" height="16"><rect/></svg>{chart}').xpath(".//img")
    file = b64decode(image.get("src").partition(",")[2])
    drawing = ElementTree.fromstring(file)
    assert (image.get("alt"), drawing.attrib) == ("Berths", {"viewBox": "0 0 90 90"})
    assert "".join(drawing.itertext()).strip() == "1\xa0< 2" and b"#r" in file and b"else" not in file


@pytest.mark.parametrize(
    ("svg", "shown"),
    [
        ('<svg class="silicon" viewBox="0 0 90 40"><rect/></svg>', 1),
        ('<svg viewBox="0 0 90 40"><path stroke="red" d="M0 0L9 9"/></svg>', 1),
        ('<svg viewBox="0 0 90 40"><foreignObject><div>a<br class="b">c</div></foreignObject></svg>', 1),
        ('<svg viewBox="0 0 24 24"><rect/><rect/></svg>', 0),
        ('<svg viewBox="0 0 512 512"><path d="M0 0L9 9"/></svg>', 0),
    ],
)
def test_drawings_are_told_from_icons(show, svg, shown):
    files = [b64decode(source.partition(",")[2]) for source in show(f"Chart {svg}").xpath(".//img/@src")]
    assert len([ElementTree.fromstring(file) for file in files]) == shown


@pytest.mark.parametrize(
    "formula",
    [
        '<script type="math/tex">x<2</script>',
        '<script type="math/tex; mode=display">% <![CDATA[ x<2 %]]]]><![CDATA[></script>',
        '<span class="MathJax_Preview">x&lt;2</span><script type="math/tex">x<2</script>',
        '<math><mi>x</mi><mo>&lt;</mo><mn>2</mn></math><script type="math/tex">x<2</script>',
    ],
)
def test_a_formula_that_was_left_to_mathjax_shows_once(show, formula):
    assert words(show(f"So {formula}")) == "So x<2"


@pytest.mark.parametrize(
    ("href", "place"),
    [
        ("#main", '<h2 id="main">Here</h2>'),
        (f"{LINK}/?utm_source=x#fn:1", "<p id='fn:1'>Here</p>"),
        ("#caf%C3%A9", '<a name="café">Here</a>'),
    ],
)
def test_a_link_to_a_place_in_the_article_jumps_there(show, href, place):
    page = show(f'<a href="{href}">1</a><a href="/other#main">2</a><a href="#gone">3</a>{place}')
    jump, other, gone = page.find_class("text")[0].xpath(".//a[@href]")
    assert page.get_element_by_id(jump.get("href")[1:]).text == "Here" and not jump.get("target")
    assert jump.get("href").startswith("#in-")
    assert (other.get("href"), gone.get("href")) == ("https://news.example/other#main", f"{LINK}#gone")


def test_addresses_are_links_except_in_code(show):
    text = "See https://a.example/x. (https://b.example/F_(g)) www.c.example, "
    page = show(
        f"<p>{text}<b>or</b> https://d.example/?a=1&amp;b=2。次 http://e.example <code>http://f.example</code>"
    )
    assert page.find_class("text")[0].xpath(".//a/@href") == [
        *("https://a.example/x", "https://b.example/F_(g)", "https://www.c.example"),
        *("https://d.example/?a=1&b=2", "http://e.example"),
    ]
    assert words(page) == f"{text}or https://d.example/?a=1&b=2。次 http://e.example http://f.example"


@pytest.mark.parametrize("after", ["؟", "—and", "\u200f", "](x)", ",https://b.example"])
def test_an_address_ends_where_its_sentence_goes_on(show, after):
    assert show(f"https://a.example/x{after}").find_class("text")[0].findtext(".//a") == "https://a.example/x"


@pytest.mark.parametrize(
    "hidden",
    [
        "<div style='color: red; DISPLAY : none'><div>Two</div><br>two</div>",
        "<p hidden>Two</p>",
        "<font style=visibility:hidden><font>Two</font> two</font>",
        '<span class="a sr-only">Two</span>',
        '<div class="hidden">Two</div>',
        '<div class="d-none">Two</div>',
        '<span class="mwe-math-mathml-a11y"><math><mi>Two</mi></math></span>',
        '<math></math><span class="katex-html" aria-hidden="true">Two</span>',
        '<mjx-math aria-hidden="true">Two</mjx-math><math></math>',
    ],
)
def test_hidden_text_is_in_no_page_summary_or_app(show, user, hidden):
    assert words(show(f'One {hidden} <span aria-hidden="true">three</span>')) == "One three"
    article = Article.objects.get()
    assert article.summary == "One three" and "Two" not in str(list(items(user, [article.pk])))


def test_text_for_wide_screens_is_not_hidden(show):
    assert words(show('<p class="hidden md:block">One</p> <p class="d-none d-lg-flex">two</p>')) == "One two"


def test_an_article_stored_by_an_earlier_version_loses_nothing_at_its_next_edit(show, user):
    html = '<p>One <span hidden>two</span><a href="#n">1</a></p><p id="n">Note</p>'
    earlier = f'<p>One <span>two</span><a href="{LINK}#n" rel="noopener noreferrer">1</a></p><p>Note</p>'
    show(earlier)
    before = Article.objects.get()
    events.record(user, before.pk, "saved")
    assert words(show(html)) == "One 1Note"
    assert Article.objects.get().fingerprint == before.fingerprint and not Copy.objects.exists()


@pytest.mark.parametrize(
    ("summary", "shown"),
    [
        ("Why the timetable failed", True),
        (
            "Last winter the operator sold its spare vessel, and then […] The post Tides appeared first.",
            False,
        ),
        ("Tides", False),
    ],
)
def test_a_summary_is_a_subtitle_unless_it_repeats_the_article(show, summary, shown):
    html = "<p>Last winter the operator sold its <b>spare</b> vessel, and then the other one.</p>"
    assert bool(show(html, f"<description>{summary}</description>").find_class("subtitle")) == shown


@pytest.mark.parametrize(
    "elements",
    [
        "<slash:comments>3</slash:comments><comments>/talk</comments>",
        '<atom:link rel="replies" type="application/atom+xml" href="/f"/>'
        '<atom:link rel="replies" type="text/html" href="/talk"/>',
    ],
)
def test_the_comments_are_linked(show, elements):
    assert show("Text", elements).xpath(".//a[. = 'Comments']/@href") == ["https://news.example/talk"]


def test_arabic_runs_right_to_left_and_its_code_does_not(show):
    html = "<p>iPhone هاتف جديد من الشركة <code>f(x)</code></p><p>Only English.</p><pre>a = (b)</pre>"
    page = show(f'<div dir="rtl">{html}</div>', title="iPhone 15 يصل اليوم")
    directions = [each.get("dir") for each in page.xpath(".//h1 | .//*[@hx-disable]/div/div//*")]
    assert directions == ["rtl", "rtl", "ltr", "ltr", "ltr"]


def test_lines_of_code_have_no_direction_of_their_own(show):
    page = show('<p>هذا مثال</p><pre><div>s = "مرحبا بالعالم"</div><div>}</div></pre>')
    assert page.xpath(".//pre/descendant-or-self::*/@dir") == ["ltr"]


def test_a_file_named_in_its_query_has_a_player(show):
    assert show("Notes", '<enclosure url="/get.php?f=4.mp3" type="application/octet-stream"/>').xpath(
        ".//audio"
    )


def test_a_videos_address_alone_in_plain_text_is_offered(show):
    assert show("<figure><div>\nhttps://youtu.be/abcdefghijk\n</div></figure>").xpath(".//a/@data-frame")


@pytest.mark.parametrize(
    ("file", "kind"),
    [
        ("/4.mp3", "mp3"),
        ("/4.M4A?x=1", "application/octet-stream"),
        ("/4", "mp3"),
        ("/4", "binary/octet-stream"),
    ],
)
def test_an_episode_has_a_player_and_its_length(show, user, file, kind):
    more = f'<enclosure url="{file}" type="{kind}"/><itunes:duration>1:02:05</itunes:duration>'
    page = show(f'<a href="{file}">Download</a>', more)
    assert page.xpath(".//audio/@src") == [f"https://news.example{file}"]
    assert "1 h 2 min" in page.text_content() and "min read" not in page.text_content()
    assert previews_of(user, [Article.objects.get().pk])[0].duration == 3725


@pytest.mark.parametrize(
    ("written", "seconds"), [("3725.4", 3725), ("62:05", 3725), ("45 min", 2700), ("soon", 0), ("9" * 30, 0)]
)
def test_a_length_is_read_however_it_is_written(written, seconds):
    assert item(f"<itunes:duration>{written}</itunes:duration>").duration == seconds


def test_an_episode_that_the_text_plays_has_one_player(show):
    page = show(
        '<audio style="visibility: hidden"><source src="/4.mp3?_=1"></audio>',
        '<enclosure url="/4.mp3" type="audio/mpeg"/>',
    )
    assert [len(player) for player in page.iter("audio")] == [1]


@pytest.mark.parametrize(
    ("address", "player"),
    [
        ("https://www.youtube.com/embed/abcdefghijk", "https://www.youtube-nocookie.com/embed/abcdefghijk"),
        ("https://youtu.be/abcdefghijk?t=1m", "https://www.youtube-nocookie.com/embed/abcdefghijk"),
        ("https://vimeo.com/123/abc", "https://player.vimeo.com/video/123"),
        (PEERTUBE, PEERTUBE.replace("/w/", "/videos/embed/")),
    ],
)
def test_a_video_is_offered_and_its_frame_allows_that_player_alone(show, signed_in, address, player):
    for page in show(f'See <iframe src="{address}"></iframe>'), show("Notes", link=address):
        [frame] = page.xpath(".//a/@data-frame")
        assert not page.xpath(".//iframe | .//img")
        response = signed_in.get(frame)
        assert f'src="{player}?' in response.text
        assert f"frame-src {player}" in response["Content-Security-Policy"].split("; ")
    signed_in.force_login(User.objects.create_user("bob"), "reader.web.sessions.SignedIn")
    assert signed_in.get(frame).status_code == 404


def test_a_place_in_an_episode_is_one_readers_own_and_is_restored(show, user, signed_in):
    more = '<enclosure url="/4.mp3"/><itunes:duration>900</itunes:duration><comments>/talk</comments>'
    [file], article = show("Notes", more).xpath(".//audio/@data-file"), Article.objects.get()
    path, version = f"/articles/{article.pk}/playback/", Shelf.objects.get().version
    assert signed_in.post(path, {"file": file, "seconds": 90, "percent": 0}).status_code == 400
    signed_in.post(path, {"file": file, "seconds": 90, "percent": 150})
    assert signed_in.get(path, {"file": file}).json() == {"seconds": 90, "speed": 1.5}
    assert signed_in.get(path, {"file": "another"}).json() == {"seconds": 0, "speed": 1.5}
    assert Shelf.objects.get().version == version and not user.events.exists()

    user.subscriptions.update(selector="main")
    exported, bob = b"".join(records(user)), User.objects.create_user("bob")
    subscribe(bob, "https://news.example/f")
    signed_in.force_login(bob, "reader.web.sessions.SignedIn")
    assert signed_in.get(path, {"file": file}).json() == {"seconds": 0, "speed": 1}

    article.feed.delete()
    restore(bob, io.BytesIO(exported))
    restored = bob.playbacks.get()
    assert (restored.file, restored.seconds, restored.speed) == (file, 90, 1.5)
    assert (restored.article.duration, restored.article.comments) == (900, article.comments)
    assert bob.subscriptions.get().selector == "main"


def test_the_place_saved_last_stays_and_no_wrong_clock_holds_it(show, signed_in, still_clock):
    [file] = show("Notes", '<enclosure url="/4.mp3"/>').xpath(".//audio/@data-file")
    path = f"/articles/{Article.objects.get().pk}/playback/"

    def save(seconds, ago):
        at = int(signed_in.get(path)["Server-Time"]) - ago
        signed_in.post(path, {"file": file, "seconds": seconds, "percent": 100, "at": at})
        return signed_in.get(path, {"file": file}).json()["seconds"]

    assert [save(20, ago=2), save(10, ago=3), save(30, ago=1), save(40, ago=-(10**16))] == [20, 20, 30, 40]
    still_clock(seconds=1)
    assert save(50, ago=1) == 50
    still_clock(days=-1)
    assert save(60, ago=1) == 60
