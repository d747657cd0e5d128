from datetime import timedelta
from io import BytesIO
from zipfile import ZIP_BZIP2

import pytest

from reader.articles import tags
from reader.errors import Refusal
from reader.ingest.refresh import refresh
from reader.ingest.retention import purge
from reader.ingest.store import ingest
from reader.models import Article, Feed
from reader.portability.export import records
from reader.portability.moving import files
from reader.portability.restore import restore
from reader.subscriptions.following import import_opml, subscribe, unsubscribe
from tests.portability import exports
from tests.portability.exports import encoded, import_file, zipped
from tests.portability.papers import NOW, marked, reports, unread
from tests.reading import search
from tests.site import rss

NORTH = "https://north.example/rss"
REPORTS = reports("north")
TITLES = [report["title"] for report in REPORTS]
FILE = rss(*REPORTS)


@pytest.mark.parametrize(
    ("export", "read", "labelled", "text"),
    [
        (exports.freshrss, 2, True, True),
        (exports.inoreader, 2, True, True),
        (exports.feedbin, 1, False, True),
        (exports.feedly, 2, True, False),
        (exports.tiny_tiny_rss, 2, True, True),
        (exports.newsblur, 1, True, True),
        (exports.miniflux, 2, False, True),
    ],
)
def test_every_export_lands_on_the_followed_articles(user, bob, export, read, labelled, text):
    subscribe(bob, NORTH)
    ingest(feed := subscribe(user, NORTH, folder="Sea").feed, FILE)
    data = export(NORTH, *REPORTS[:3])
    assert "Saved 1 starred article." in import_file(user, data)
    assert "Saved 0 starred articles. Already saved: 1." in import_file(user, data)
    ingest(feed, FILE + b" ")
    assert Article.objects.count() == 6
    assert (marked(user, "saved"), unread(user)) == ({TITLES[0]}, set(TITLES[read:]))
    assert tags.counts(user) == ({"Sky": 1} if labelled else {})
    assert len(search(user, "every word")) == text
    assert list(user.events.filter(teaches=True).values_list("kind", flat=True)) == ["saved"]
    assert unread(bob) == set(TITLES) and not search(bob, "every word")


@pytest.mark.parametrize("export", [exports.freshrss, exports.feedly])
def test_one_zip_is_enough_for_a_newcomer(user, site, transactional_db, export):
    import_file(user, export(site.publish("/north", FILE), *REPORTS[:3]))
    refresh(Feed.objects.all())
    assert (user.subscriptions.get().folder, unread(user)) == ("Sea", set(TITLES[2:]))
    assert Article.objects.visible_to(user).count() == 6


@pytest.mark.parametrize("order", ["follow stars fetch", "stars follow fetch"])
def test_stars_that_name_an_old_address_land_in_the_feed_that_it_redirects_to(user, site, order):
    new = site.publish("/new", FILE)
    old = site.publish("/old", status=301, headers={"Location": new})
    gone = REPORTS[0] | {
        "link": "https://north.example/old",
        "title": "Gone",
        "pubDate": REPORTS[0]["pubDate"] - timedelta(9),
    }
    steps = {
        "follow": lambda: subscribe(user, new),
        "stars": lambda: import_file(user, exports.miniflux(old, *REPORTS[:2], gone)),
        "fetch": lambda: ingest(user.subscriptions.get().feed, FILE),
    }
    for step in [*order.split(), "stars"]:
        steps[step]()
    assert (Feed.objects.count(), Article.objects.visible_to(user).count()) == (1, 7)
    assert unread(user) == {"Gone", *TITLES[2:]}


def test_a_star_whose_old_address_is_dead_is_found_by_its_link_and_title(user):
    ingest(subscribe(user, NORTH).feed, FILE)
    import_file(user, exports.newsblur("https://old.example/rss", *REPORTS[:3]))
    assert (Article.objects.count(), unread(user)) == (6, set(TITLES[1:]))


def test_a_star_that_came_before_its_feed_is_not_saved_twice(user):
    import_file(user, data := exports.feedbin(NORTH, *REPORTS[:3]))
    ingest(subscribe(user, NORTH).feed, FILE)
    import_file(user, data)
    assert (user.events.filter(kind="saved").count(), unread(user)) == (1, set(TITLES[1:]))


def test_an_unread_article_that_was_purged_here_comes_back_for_its_reader_alone(user, bob):
    ingest(feed := subscribe(bob, NORTH).feed, FILE)
    for hours, file in enumerate([rss(*REPORTS[3:]), rss(*REPORTS[3:]) + b" "], 1):
        ingest(feed, file, now=NOW + timedelta(hours=hours))
    assert purge(NOW + timedelta(days=100)) == 3
    import_file(user, exports.freshrss(NORTH, *REPORTS[:3]))
    assert (unread(user), unread(bob)) == (set(TITLES[2:]), set(TITLES[3:]))


@pytest.mark.parametrize("order", ["import fetch", "fetch import"])
@pytest.mark.parametrize("differs", [{"link": ""}, {"title": "As the other reader had it"}])
def test_articles_without_a_date_are_recognised(user, order, differs):
    had = [report | differs for report in REPORTS[:3]]
    listed = [
        {"title": title, "link": each["link"], "description": exports.TEXT}
        for title, each in zip(TITLES, had, strict=False)
    ]
    feed = subscribe(user, NORTH).feed
    steps = {
        "import": lambda: import_file(user, exports.miniflux(NORTH, *had)),
        "fetch": lambda: ingest(feed, rss(*listed)),
    }
    for step in order.split():
        steps[step]()
    assert (Article.objects.visible_to(user).count(), unread(user)) == (3, {TITLES[2]})


def test_what_cannot_be_brought_is_named(user):
    assert "1 note" in import_file(user, exports.tiny_tiny_rss(NORTH, *REPORTS[:3]))
    members = {"a/read/May.html": exports.bookmarks(REPORTS[4]), "me.txt": "Ada", "__MACOSX/._me.txt": ""}
    assert import_file(user, zipped(members)) == (
        "Left out, as not starred and in none of your feeds: 1. Passed over 1 file in the zip: me.txt."
    )
    report = import_opml(
        user,
        b"""<opml><body><outline text="News" frss:opmlUrl="https://a.example/list">
        <outline text="A" type="rss" xmlUrl="https://a.example/" frss:filtersActionRead="x"/></outline>
        <outline text="B" type="HTML+XPath" xmlUrl="https://b.example/" frss:xPathItem="//a"/>
        <outline text="C" type="JSONFeed" xmlUrl="https://c.example/" frss:cssFullContent=""/>
        </body></opml>""",
    )
    assert (report.added, report.lost) == (["A", "C"], ["A: dynamic OPML, filters"])
    assert report.refused == ["B: It is a page that FreshRSS scraped, not a feed."]


REFUSED = {
    "empty": (b"", "takes OPML, and the exports of FreshRSS"),
    "numbers": (b"[1, 2]", "takes OPML"),
    "other JSON": (b'{"feeds": []}', "takes OPML"),
    "a feed": (FILE, "takes OPML"),
    "a zip in a zip": (zipped({"a.zip": exports.freshrss(NORTH, *REPORTS[:3])}), "takes OPML"),
    "no items": (b'{"items": []}', "no feeds and no articles"),
    "our own": (b'{"type":"whyshelf","version":1}\n{}', "Use Restore"),
    "a bad item": (encoded({"items": [{"title": "A"}, {"title": []}]}), "Article 2 .*title"),
    "cut JSON": (zipped({"a.opml": exports.opml(NORTH), "b.json": '{"items": [{'}), "b.json: .*valid JSON"),
    "a cut zip": (exports.freshrss(NORTH, *REPORTS[:3])[:-40], "damaged or cut short"),
    "bzip2": (zipped({"a.json": "[]"}, ZIP_BZIP2), "unusual compression"),
    "too many values": (b"[{}," + b"1," * 10_000_000 + b"1]", "10,000,000 values"),
}


@pytest.mark.parametrize("name", REFUSED)
def test_a_file_that_cannot_be_read_is_refused_and_changes_nothing(user, name):
    data, message = REFUSED[name]
    with pytest.raises(Refusal, match=message):
        import_file(user, data)
    assert not Feed.objects.exists()


def claiming(data, size):
    """The zip, with another unpacked size for each file."""
    head, *entries = data.split(b"PK\1\2")
    return b"PK\1\2".join([head, *(each[:20] + size.to_bytes(4, "little") + each[24:] for each in entries)])


@pytest.mark.parametrize(
    ("members", "size", "message"),
    [(1, files.MAX_BYTES + 1, "200 MB"), (6, files.MAX_BYTES, "1 GB"), (1, 10, "damaged")],
)
def test_a_zip_bomb_is_not_unpacked(user, members, size, message):
    with pytest.raises(Refusal, match=message):
        import_file(user, claiming(zipped({f"{n}.json": " " * 100_000 for n in range(members)}), size))


def test_tags_are_exported_and_restored(user, bob):
    import_file(user, exports.freshrss(NORTH, *REPORTS[:3]))
    assert "1 tag" in restore(bob, BytesIO(b"".join(records(user))))
    assert list(bob.tags.values_list("name", "article__title")) == [("Sky", TITLES[0])]


@pytest.mark.parametrize(
    ("name", "encoding"), [("Caf\xe9", "cp437"), ("Cafe\u0301", "utf-8")], ids=["Windows", "macOS"]
)
def test_a_folder_that_was_zipped_again_gives_the_same(user, name, encoding):
    """Neither says in which encoding its names are."""
    written = name.encode(encoding)
    members = {
        f"feedly/my boards/board-{'?' * len(written)}-bookmarks.html": exports.bookmarks(REPORTS[0]),
        "feedly/desktop.ini": "\r\n[.ShellClassInfo]\r\n".encode("utf-16"),
        "feedly/boards.json": encoded([{"id": 1, "title": "Sky"}]),
    }
    assert import_file(user, zipped(members).replace(b"?" * len(written), written)) == (
        "Saved 1 starred article. Added 1 tag."
        " Passed over 2 files in the zip: feedly/desktop.ini, feedly/boards.json."
    )
    assert tags.counts(user) == {"Caf\xe9": 1}


@pytest.mark.parametrize("named", ["new", "dead"])
def test_stars_find_a_feed_that_is_followed_at_another_address_and_not_yet_fetched(
    user, site, transactional_db, named
):
    new = site.publish("/new", FILE)
    subscribe(user, site.publish("/old", status=301, headers={"Location": new}))
    import_file(user, exports.miniflux(f"{site.base}/{named}", *REPORTS[:3]))
    refresh(Feed.objects.all())
    assert (Article.objects.visible_to(user).count(), unread(user)) == (6, set(TITLES[2:]))


def test_a_star_with_no_feed_is_read_in_the_feed_that_is_followed_later(user, bob, site, transactional_db):
    import_file(user, exports.feedbin(NORTH, *REPORTS[:3]))
    for reader in user, bob:
        import_opml(reader, exports.opml(site.publish("/north", FILE)).encode())
    refresh(Feed.objects.all())
    assert (unread(user), unread(bob)) == (set(TITLES[1:]), set(TITLES))
    assert user.events.filter(kind="saved").count() == 1


def test_a_star_with_no_feed_is_not_saved_again_after_its_feed_is_left(user):
    ingest(subscribe(user, NORTH).feed, FILE)
    import_file(user, data := exports.feedbin(NORTH, *REPORTS[:3]))
    unsubscribe(user.subscriptions.get())
    import_file(user, data)
    assert user.events.filter(kind="saved").count() == 1


def test_articles_follow_a_feed_that_moves_while_the_import_fetches_it(user, site, transactional_db):
    new = site.publish("/new", rss(REPORTS[0]))
    subscribe(user, old := site.publish("/old", status=301, headers={"Location": new}))
    import_file(user, exports.tiny_tiny_rss(old, *REPORTS[:3]))
    assert (Feed.objects.get().url, unread(user)) == (new, {TITLES[2]})


@pytest.mark.parametrize("order", ["import fetch", "fetch import"])
@pytest.mark.parametrize(("listed", "articles"), [(REPORTS, 6), (REPORTS[:1], 2)], ids=["many", "one"])
def test_a_link_is_enough_if_the_feed_has_others(user, order, listed, articles):
    """A feed with one link, such as a forecast's, puts a new article there each day."""
    had = REPORTS[0] | {"title": "The first headline", "pubDate": NOW - timedelta(days=1)}
    feed = subscribe(user, NORTH).feed
    steps = {
        "import": lambda: import_file(user, exports.newsblur(NORTH, had, None, None)),
        "fetch": lambda: ingest(feed, rss(*listed)),
    }
    for step in [*order.split(), "import"]:
        steps[step]()
    assert Article.objects.visible_to(user).count() == articles
    assert (len(unread(user)), len(marked(user, "saved"))) == (articles - 1, 1)
