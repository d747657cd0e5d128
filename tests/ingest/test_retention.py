import io
import math
from datetime import timedelta

import pytest
from django.utils import timezone

from reader.articles import events
from reader.ingest.retention import purge
from reader.ingest.store import ingest
from reader.models import Article, Body, Event, Feed, User
from reader.portability import export
from reader.portability.restore import restore
from reader.ranking.cache import cache_of
from reader.ranking.shelf import CurrentShelf
from reader.subscriptions.following import subscribe, unsubscribe
from tests.reading import article, follow, items, search, shelf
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


@pytest.mark.parametrize("restart", [False, True])
def test_only_purged_articles_that_the_reader_acted_on_are_loaded(user, feed, restart):
    events.record(user, article("Comets"), "disliked")
    events.record(user, article("Tides"), "skipped")
    shelf(user)
    purge(LATER)
    if restart:
        cache_of.cache_clear()
    snapshot = CurrentShelf(user).snapshot
    assert set(snapshot.corpus.ids) == {article("Comets"), article("Listed")}
    assert list(snapshot.log.rows["article"]) == list(snapshot.lessons["article"]) == [article("Comets")]


def test_a_purged_article_can_be_asked_about_marked_and_saved(user, signed_in, feed):
    events.record(user, tides := article("Tides"), "skipped")
    purge(LATER)
    assert "marked it read" in signed_in.get(f"/articles/{tides}/why/").text
    assert "Comets" in signed_in.get(f"/articles/{tides}/compare/?with={article('Comets')}").text
    events.record(user, tides, "saved")
    snapshot = CurrentShelf(user).snapshot
    assert list(snapshot.corpus.ids[snapshot.marked("saved") & snapshot.read]) == [tides]

    events.record_all(user, [article("Comets")], "skipped")  # as an app does
    assert list(shelf(user)) == [article("Listed")]
    ingest(feed, news(*WHOLE))
    assert list(shelf(user)) == [article("Listed")]


def test_what_was_kept_does_not_water_down_a_favourite_and_is_restored_so(user):
    favourite, _ = follow(user, "alder", 12), follow(user, "birch", 18)
    events.record_all(user, list(favourite.articles.values_list("pk", flat=True)), "read")
    for _ in range(2):
        ingest(favourite, rss(*items("later", ["One", "Two"]), title="Alder"))
    assert purge(LATER) == 12

    def learned(user):
        return sorted(
            (term["label"], term["value"])
            for card in shelf(user).values()
            for term in card.why["terms"]
            if term["key"].startswith("source:")
        )

    before = learned(user)
    # It has 2 of the 20 articles on offer.
    assert before[-1][1] == pytest.approx(0.65 * math.log(13 / (12 * 3 / 21 + 1)))
    assert before[-1][0].startswith("You opened 12 articles")
    exported = io.BytesIO(b"".join(export.records(user)))
    user.delete()
    Feed.objects.all().delete()
    restore(bob := User.objects.create_user("bob"), exported)
    assert learned(bob) == before and len(search(bob, "story of alder")) == 12
