from datetime import timedelta

import pytest
from django.utils import timezone

from reader.articles import events
from reader.ingest.retention import purge
from reader.ingest.store import ingest
from reader.models import Article, Copy, User
from reader.subscriptions.following import subscribe
from reader.sync.greader.items import items
from tests.reading import search
from tests.site import rss

LONG = "<p>The pilots watched the harbour wall all night.</p>"
CUT = "<p>Now for subscribers.</p>"


@pytest.fixture
def publish(user):
    feed = subscribe(user, "https://news.example/f").feed

    def publish(text, title="Tides"):
        item = {"guid": "1", "title": title, "link": "https://news.example/1", "description": text}
        ingest(feed, rss(item) if text else rss())
        return Article.objects.get().pk

    return publish


@pytest.mark.parametrize("kind", ["read", "liked", "shared", "saved"])
def test_a_reader_keeps_what_they_had_and_is_offered_the_newer_version(user, signed_in, publish, kind):
    events.record(user, pk := publish(LONG), kind)
    publish(CUT, title="Removed")
    page = signed_in.get(f"/articles/{pk}/").text
    assert LONG in page and CUT not in page and "?version=feed" in page and "Removed" not in page
    assert CUT in signed_in.get(f"/articles/{pk}/?version=feed").text
    assert "The pilots watched" in signed_in.get("/latest/?all=1").text
    assert [hit.id for word in ("pilots", "subscribers") for hit in search(user, word)] == [pk, pk]
    assert [item["summary"]["content"] for item in items(user, [pk])] == [LONG]


def test_a_reader_who_had_not_kept_it_gets_the_newer_version(user, publish):
    bob = User.objects.create_user("bob")
    subscribe(bob, "https://news.example/f")
    events.record(user, pk := publish(LONG), "saved")
    publish(CUT)
    assert [item["summary"]["content"] for item in items(bob, [pk])] == [CUT] and not search(bob, "pilots")


def test_an_edit_that_loses_nothing_is_simply_taken(user, signed_in, publish):
    events.record(user, pk := publish(LONG), "saved")
    publish(LONG + "<p>Update: it held.</p>", title="The wall held")
    page = signed_in.get(f"/articles/{pk}/").text
    assert "it held" in page and "The wall held" in page and not Copy.objects.exists()


def test_a_picture_that_is_taken_out_is_kept(user, signed_in, publish):
    events.record(user, pk := publish(LONG + '<img src="/comic.png" alt="The joke">'), "saved")
    publish(LONG)
    assert "The joke" in signed_in.get(f"/articles/{pk}/").text


@pytest.mark.parametrize("end", [[CUT, "<p>Gone.</p>"], ["", ""]], ids=["cut", "purged"])
def test_the_story_that_replaced_a_saved_stub_is_not_lost_either(user, signed_in, publish, end):
    events.record(user, pk := publish("<p>More soon.</p>"), "saved")
    for text in LONG, *end:
        publish(text)
    purge(timezone.now() + timedelta(days=91))
    assert "More soon" in signed_in.get(f"/articles/{pk}/").text
    assert LONG in signed_in.get(f"/articles/{pk}/?version=later").text and search(user, "pilots")
