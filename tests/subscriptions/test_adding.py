"""What the pages say when feeds are added."""

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from reader.ingest.refresh import refresh
from reader.ingest.visit import find_feeds
from reader.models import Feed
from reader.subscriptions.following import import_opml, subscribe
from tests.site import rss

TIDES = rss({"title": "Tides"})


def declaring(site, links):
    tags = (f'<link rel="alternate" type="application/rss+xml" title="{t}" href="{to}">' for t, to in links)
    return site.publish("/", f"<html>{''.join(tags)}</html>".encode(), "text/html; charset=utf-8")


def add(client, address, **fields):
    return client.post("/feeds/add/", {"address": address, **fields}, follow=True).text


def test_a_site_whose_feed_is_dead_is_refused_even_if_its_comments_work(signed_in, site):
    site.publish("/comments/feed", TIDES)
    page = add(signed_in, declaring(site, [("Posts", "/posts"), ("", "/comments/feed")]))
    assert "names a feed that cannot be read" in page and "HTTP 404" in page and not Feed.objects.exists()


@pytest.mark.parametrize(
    ("label", "path"),
    [("Gazette » Comments Feed", "/c"), ("Kommentar-Feed", "/c"), ("", "/?feed=comments-rss2")],
)
def test_posts_come_before_comments(site, label, path):
    comments, posts = site.publish(path, TIDES), site.publish("/commentisfree", TIDES)
    found = find_feeds(declaring(site, [(label, path), ("Comment is free", posts)]))
    assert [choice.url for choice in found] == [posts, comments]


def test_a_feed_goes_by_its_own_name_and_never_by_its_format(signed_in, site):
    page = declaring(site, [("RSS 2.0", site.publish("/f", TIDES))])
    assert "You now follow Harbour Gazette." in add(signed_in, page)
    url = site.publish("/f", rss(title=""))
    assert find_feeds(page)[0].title == url


def test_a_mastodon_profile_is_found_without_its_page(site):
    url = site.publish("/@ada.rss", TIDES)
    assert find_feeds(site.publish("/@ada", status=403))[0].url == url


def test_adding_a_followed_feed_moves_it_only_to_a_folder_that_is_named(signed_in, user, site):
    subscribe(user, url := site.publish("/f", TIDES), title="Mine", folder="Sea")
    assert "You already follow Mine. It is now in Coast." in add(signed_in, url + "#top", folder="Coast")
    assert "You already follow Mine.<" in add(signed_in, url + "?")
    assert user.subscriptions.get().folder == "Coast"


@pytest.mark.parametrize("stored", ["https://news.example/", "https://news.example/#top"])
@pytest.mark.parametrize(
    "typed", ["news.example#top", "news.example/?", "https://NEWS.example:443", "news.example/?utm_source=x"]
)
def test_another_spelling_makes_no_second_copy(user, stored, typed):
    user.subscriptions.create(feed=Feed.objects.create(url=stored))
    subscribe(user, typed)
    assert not import_opml(user, f'<opml><body><outline xmlUrl="{typed}"/></body></opml>'.encode()).added
    assert Feed.objects.count() == 1


def test_progress_ends_with_how_many_failed(signed_in, site, transactional_db):
    outlines = "".join(f'<outline xmlUrl="{site.base}/{n}"/>' for n in range(5))
    file = SimpleUploadedFile("feeds.opml", f"<opml><body>{outlines}</body></opml>".encode())
    assert "Fetching 5 feeds" in signed_in.post("/feeds/import/", {"file": file}).text
    for working, said in (0, "None of your 5 feeds"), (3, "2 of your 5 feeds"), (5, "Your feeds are fetched"):
        for n in range(working):
            site.publish(f"/{n}", TIDES)
        refresh(Feed.objects.all())
        assert said in signed_in.get("/feeds/progress/").text
        assert "/feeds/progress/" not in signed_in.get("/").text


@pytest.mark.parametrize("end", [b"<item>", b"Tides", b"Gazette"])
def test_a_feed_cut_off_before_its_first_item_is_failing(signed_in, user, site, transactional_db, end):
    subscribe(user, site.publish("/f", TIDES.partition(end)[0]))
    refresh()
    page = signed_in.get("/feeds/").text
    assert "cut off before its first article" in page and "Working" not in page
