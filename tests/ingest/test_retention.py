from datetime import timedelta

import pytest
from django.utils import timezone

from reader.articles import events
from reader.ingest.retention import purge
from reader.ingest.store import ingest
from reader.models import Article, Body, Event, Feed, User
from reader.subscriptions.following import subscribe, unsubscribe
from tests.reading import article, search, shelf
from tests.site import rss

LATER = timezone.now() + timedelta(days=91)
WHOLE = ("Comets", "Listed", "Tides")


def news(*names, text="Words"):
    return rss(
        *({"guid": n, "title": n, "link": f"https://news.example/{n}", "description": text} for n in names)
    )


def purged():
    return sorted(Article.objects.filter(purged=True).values_list("title", flat=True))


@pytest.fixture
def feed(user):
    feed = subscribe(user, "https://news.example/f").feed
    for names in WHOLE, ["Listed"], ["Listed"]:
        ingest(feed, news(*names))
    return feed


def test_only_old_unlisted_articles_are_purged_and_what_they_taught_stays(user, feed):
    events.record(user, article("Comets"), "disliked")
    before = Article.objects.get(title="Comets")
    assert [purge(LATER - timedelta(days=2)), purge(LATER), purge(LATER)] == [0, 2, 0]
    after = Article.objects.get(title="Comets")
    assert (after.features, after.summary, after.events.count()) == (before.features, "", 1)
    assert [hit.id for hit in search(user, "words")] == list(shelf(user)) == [article("Listed")]


@pytest.mark.parametrize("answer", [news(), news(*WHOLE)[:-200]], ids=["empty", "cut short"])
def test_one_answer_does_not_decide_what_is_listed(user, answer):
    feed = subscribe(user, "https://news.example/f").feed
    ingest(feed, news(*WHOLE))
    ingest(feed, answer, now=LATER)
    assert purge(LATER) == purge(LATER + timedelta(days=30)) == 0


def test_nor_do_several_in_one_bad_week(user):
    feed = subscribe(user, "https://news.example/f").feed
    ingest(feed, news(*WHOLE))
    for day in range(6):
        ingest(feed, news(), now=LATER + timedelta(days=day))
        assert purge(LATER + timedelta(days=day)) == 0
    ingest(feed, news(*WHOLE), now=LATER + timedelta(days=6))
    assert purge(LATER + timedelta(days=60)) == 0


@pytest.mark.parametrize("text", ["Words", "Edited words"])
def test_a_purged_article_that_is_listed_again_gets_its_text_back_and_is_not_new(user, feed, text):
    events.record(user, article("Tides"), "skipped")
    purge(LATER)
    shelf(user)
    assert ingest(feed, news(*WHOLE, text=text)) == 0
    assert (purged(), Body.objects.get(pk=article("Comets")).text) == ([], text)
    assert set(shelf(user)) == {article("Comets"), article("Listed")}


@pytest.mark.parametrize("kind", ["read", "liked", "shared", "saved"])
@pytest.mark.parametrize("taken_back", [False, True])
def test_what_a_reader_has_kept_stays_whole(user, signed_in, feed, kind, taken_back):
    events.record(user, pk := article("Comets"), kind)
    if taken_back:
        events.take_back(user, pk, kind)
    before = [signed_in.get(path).text.count("Words") for path in ("/", "/saved/", f"/articles/{pk}/")]
    purge(LATER)
    before[0] -= 1  # Tides
    assert [
        signed_in.get(path).text.count("Words") for path in ("/", "/saved/", f"/articles/{pk}/")
    ] == before
    assert before[2] == 1 and [hit.id for hit in search(user, "comets words")] == [pk]


def test_what_one_reader_has_kept_is_purged_for_another(user, signed_in, feed):
    bob = User.objects.create_user("bob")
    subscribe(bob, feed.url)
    events.record(bob, article("Comets"), "saved")
    purge(LATER)
    assert list(shelf(user)) == [article("Listed")] and not search(user, "comets")
    for title in "Comets", "Tides":
        assert "Words" not in signed_in.get(f"/articles/{article(title)}/").text
        assert "Words" not in signed_in.get(f"/articles/{article(title)}/why/").text


def test_an_abandoned_feed_stays_while_someone_has_acted_on_its_articles(user, feed):
    events.record(user, article("Comets"), "saved")
    unsubscribe(user.subscriptions.get())
    events.take_back(user, article("Comets"), "saved")
    purge(LATER)
    assert [hit.id for hit in search(user, "words")] == [article("Comets")]
    Event.ever.update(kind="skipped")
    purge(LATER)
    assert not Feed.objects.exists()


def test_a_private_feed_goes_with_its_last_reader(user):
    subscription = subscribe(user, "https://ada:secret@news.example/f")
    ingest(subscription.feed, news("Payslip"))
    unsubscribe(subscription)
    assert (Feed.objects.count(), Body.objects.count()) == (0, 0)
