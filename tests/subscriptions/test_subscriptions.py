import pytest

from reader.errors import Refusal
from reader.fetch.discovery import Choice
from reader.ingest.visit import find_feeds
from reader.models import Feed, Mute, Shelf, User
from reader.subscriptions.following import (
    edit,
    export_opml,
    import_opml,
    rename_folder,
    subscribe,
)
from tests.site import Site, rss

URL = "https://news.example/f"


def test_a_feed_is_found_at_its_own_address(site):
    url = site.publish("/f", rss())
    assert find_feeds(f" feed:{url} ") == [Choice(url, "Harbour Gazette")]


@pytest.mark.parametrize("scheme", ["", "feed://"])
def test_a_site_without_https_is_found_without_its_scheme(site, scheme):
    url = site.publish("/f", rss())
    assert find_feeds(url.replace("http://", scheme))[0].url == url


def test_a_password_is_not_sent_in_the_clear_on_a_guess(site):
    with pytest.raises(Refusal, match="secure"):
        find_feeds(site.publish("/f", rss()).replace("http://", "ada:secret@"))
    assert site.requests == []


def test_a_page_offers_the_feeds_that_it_declares(site):
    page = """<html><head><base href="/blog/"><link rel="alternate" type="application/json" href="/api">
    <link rel="Alternate" type="application/rss+xml" title="Café" href="rss?a=1&amp;b=2">
    <link rel="alternate" type="application/atom+xml" href="javascript:alert(1)">
    <link rel="alternate" type="application/feed+json" href="{}"></head></html>"""
    site.publish("/blog/rss?a=1&b=2", rss(title=""))
    with Site() as other:
        elsewhere = other.publish("/f", rss(title=""))
        url = site.publish("/", page.format(elsewhere.removeprefix("http:")).encode(), "text/html")
        url = url.replace("//", "//ada:secret@")
        assert find_feeds(url) == [Choice(url + "blog/rss?a=1&b=2", "Café"), Choice(elsewhere, elsewhere)]


@pytest.mark.parametrize(
    ("page", "path"), [(b'<a href="/news/rss.php">Follow</a>', "/news/rss.php"), (b"", "/atom.xml")]
)
def test_an_undeclared_feed_is_found_by_a_link_or_in_a_usual_place(site, page, path):
    url = site.publish(path, rss())
    site.publish("/feed", b"<html>Not found</html>", "text/html")
    assert [choice.url for choice in find_feeds(site.publish("/about", page, "text/html"))] == [url]


def test_a_site_without_a_feed_says_so(site):
    with pytest.raises(Refusal, match="not a feed"):
        find_feeds(site.publish("/", b"<html>Hello</html>", "text/html"))


def test_a_reader_joins_their_own_feed_and_nobody_elses(user):
    own = Feed.objects.create(url=URL, owner=user)
    assert subscribe(User.objects.create_user("bob"), URL).feed != own
    assert subscribe(user, URL).feed == own


def test_an_import_reports_what_it_did_without_passwords(user):
    subscribe(user, URL, title="Mine")
    addresses = [
        URL,
        f"{URL}/",
        f"{URL}/",
        "https://ada:secret@news.example/f",
        "ftp://ada:secret@news.example",
        "",
    ]
    body = "".join(f'<outline type="rss" xmlUrl="{address}"/>' for address in addresses)
    report = import_opml(user, f"<opml><body>{body}</body></opml>".encode())
    assert (report.added, report.skipped) == ([f"{URL}/", URL], [URL, f"{URL}/"])
    assert len(report.refused) == 2
    assert "secret" not in repr(report)


def test_an_export_imports_as_the_same_subscriptions(user):
    subscribe(user, URL + "?a=1&b=2", title='Salt & "Tide"', folder="Sea / North")
    subscribe(user, "https://ada:secret@news.example/f")
    bob = User.objects.create_user("bob")
    import_opml(bob, export_opml(user).encode())
    assert {*bob.subscriptions.values_list("feed", "title", "folder")} == {
        *user.subscriptions.values_list("feed", "title", "folder")
    }


def test_an_edit_outdates_the_shelf(user):
    subscription = subscribe(user, URL)
    version = Shelf.objects.get().version
    edit(subscription, title=" Harbour\0news ", paused=True)
    assert user.subscriptions.values_list("title", "paused").get() == ("Harbour news", True)
    assert Shelf.objects.get().version > version


def test_mutes_follow_a_renamed_folder(user):
    subscribe(user, URL, folder="Sea")
    for key, folder in [("kw:a", "Sea"), ("kw:b", "Sea"), ("kw:b", "Coast")]:
        Mute.objects.create(user=user, key=key, folder=folder)
    rename_folder(user, "Sea", "Coast")
    assert user.subscriptions.get().folder == "Coast"
    assert sorted(user.mutes.values_list("key", "folder")) == [("kw:a", "Coast"), ("kw:b", "Coast")]
