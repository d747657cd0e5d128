import io
from datetime import timedelta

import pytest
from django.utils import timezone

from reader.articles import events
from reader.articles.copies import versions_for
from reader.articles.previews import previews_of
from reader.ingest.retention import purge
from reader.ingest.store import ingest
from reader.models import Article, Copy, User
from reader.portability.export import records
from reader.portability.restore import restore
from reader.subscriptions.following import subscribe
from reader.sync.greader.items import items
from tests.reading import search
from tests.site import rss

LONG = "<p>The pilots watched the harbour wall all night.</p>"
CUT = "<p>Now for subscribers.</p>"


@pytest.fixture
def publish(user):
    feed = subscribe(user, "https://news.example/f").feed

    def publish(text, title="Tides", audio=""):
        item = {"guid": "1", "title": title, "link": "https://news.example/1", "description": text}
        enclosure = f'<enclosure url="{audio}" type="audio/mpeg"/>' if audio else ""
        ingest(feed, rss(item).replace(b"</item>", f"{enclosure}</item>".encode()) if text else rss())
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
    publish(LONG.replace("wall", "wall (it held)") + "<p>More.</p>", title="The wall held")
    page = signed_in.get(f"/articles/{pk}/").text
    assert "it held" in page and "The wall held" in page and not Copy.objects.exists()


def test_a_picture_that_is_taken_out_is_kept(user, signed_in, publish):
    first = LONG + '<img src="/picture?id=1">'
    events.record(user, pk := publish(first + '<img src="/picture?id=2" alt="The joke">'), "saved")
    publish(first)
    assert "The joke" in signed_in.get(f"/articles/{pk}/").text


def test_a_correction_that_only_removes_is_offered(user, signed_in, publish):
    events.record(user, pk := publish(LONG + "<p>Smith is to blame.</p>"), "read")
    publish(LONG)
    assert "?version=feed" in signed_in.get(f"/articles/{pk}/").text


def test_an_app_gets_a_replaced_file_and_the_new_one(user, publish):
    events.record(user, pk := publish(LONG, audio="https://old.example/1.mp3"), "saved")
    publish(LONG, audio="https://new.example/1.mp3")
    [item] = items(user, [pk])
    assert [each["href"] for each in item["enclosure"]] == [
        f"https://{host}.example/1.mp3" for host in ("new", "old")
    ]


@pytest.mark.parametrize(
    ("first", "then", "shown"),
    [
        ("<p>More soon.</p>", LONG * 10, 1),
        ("<div>" * 1500 + "Deep", LONG, 1),
        ("<p>A haiku.</p>", CUT * 5, 0),
    ],
    ids=["stub", "oversized", "paywall"],
)
def test_a_newer_version_is_shown_only_if_it_is_clearly_fuller(user, publish, first, then, shown):
    events.record(user, pk := publish(first), "read")
    publish(then)
    assert [item["summary"]["content"] for item in items(user, [pk])] == [(first, then)[shown]]
    assert previews_of(user, [pk])[0].summary.startswith(("A haiku", "The pilots")[shown])


def test_whichever_version_is_there_at_a_mark_is_kept(user, publish):
    events.record(user, publish("<p>More soon.</p>"), "read")
    publish("<p>A long placeholder.</p>" * 20)
    events.record(user, publish(LONG), "saved")
    publish(CUT)
    assert search(user, "soon placeholder pilots subscribers")


def test_a_feed_that_edits_at_every_fetch_fills_no_copy(user, publish):
    events.record(user, pk := publish("<p>0 comments</p>"), "saved")
    for number in range(1, 20):
        publish(f"<p>{number} comments</p>")
    assert len(versions_for(user, [pk])[pk]) == 3
    assert "nothing" in restore(user, io.BytesIO(b"".join(records(user))))


def test_a_restore_keeps_a_short_text_beside_the_longer_notice_that_replaced_it(user, publish):
    events.record(user, publish("<p>A haiku.</p>"), "saved")
    exported = b"".join(records(user))
    pk, bob = publish(CUT), User.objects.create_user("bob")
    subscribe(bob, "https://news.example/f")
    restore(bob, io.BytesIO(exported))
    assert [item["summary"]["content"] for item in items(bob, [pk])] == ["<p>A haiku.</p>"]


@pytest.mark.parametrize("end", [[CUT, "<p>Gone.</p>"], ["", ""]], ids=["cut", "purged"])
def test_the_story_that_replaced_a_saved_stub_is_not_lost_either(user, signed_in, publish, end):
    events.record(user, pk := publish("<p>More soon.</p>"), "saved")
    for text in LONG, *end:
        publish(text)
    purge(timezone.now() + timedelta(days=91))
    assert "More soon" in signed_in.get(f"/articles/{pk}/").text
    assert LONG in signed_in.get(f"/articles/{pk}/?version=kept1").text and search(user, "pilots")


def test_a_mark_keeps_the_fuller_version_that_was_shown_though_the_feed_had_gone_back(user, publish):
    events.record(user, pk := publish("<p>More soon.</p>"), "read")
    for text in LONG * 10, "<p>More soon.</p>":
        publish(text)
    events.record(user, pk, "saved")
    for text in CUT * 40, "<p>Gone.</p>":
        publish(text)
    assert search(user, "pilots")


@pytest.mark.parametrize("text", [" ", "<p>More soon.</p>"], ids=["title alone", "stub"])
def test_a_replaced_title_can_still_be_found(user, publish, text):
    events.record(user, publish(text, title="Zeppelin lands"), "saved")
    publish(LONG * 10, title="Removed")
    assert search(user, "zeppelin")


@pytest.mark.parametrize(("name", "kept"), [("v", True), ("token", False)])
def test_an_address_changes_with_its_query_but_not_with_its_signature(user, publish, name, kept):
    events.record(user, publish(LONG, audio=f"https://files.example/get?{name}=1"), "saved")
    publish(LONG, audio=f"https://files.example/get?{name}=2")
    assert Copy.objects.exists() == kept
