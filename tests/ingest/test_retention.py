from datetime import timedelta

import pytest
from django.utils import timezone

from reader.ingest.retention import purge
from reader.ingest.store import ingest
from reader.ingest.subscriptions import subscribe, unsubscribe
from reader.models import Article, Body, Event, Feed
from tests.site import rss

LATER = timezone.now() + timedelta(days=91)


def news(*names, text="Words"):
    return rss(
        *({"guid": n, "title": n, "link": f"https://news.example/{n}", "description": text} for n in names)
    )


def act(user, title, kind):
    Event.objects.create(user=user, article=Article.objects.get(title=title), kind=kind)


@pytest.fixture
def feed(user):
    feed = subscribe(user, "https://news.example/f").feed
    ingest(feed, news("Comets", "Listed", "Saved"))
    ingest(feed, news("Listed"))
    act(user, "Saved", "saved")
    act(user, "Comets", "read")
    return feed


def test_only_old_unlisted_unsaved_articles_are_purged_and_what_they_taught_stays(feed):
    before = Article.objects.get(title="Comets")
    assert [purge(LATER - timedelta(days=2)), purge(LATER), purge(LATER)] == [0, 1, 0]
    after = Article.objects.get(purged=True)
    assert (after.pk, after.features, after.summary, after.events.count()) == (
        before.pk,
        before.features,
        "",
        1,
    )
    assert after.revision > before.revision
    assert sorted(Body.objects.values_list("title", flat=True)) == ["Listed", "Saved"]


@pytest.mark.parametrize("text", ["Words", "Edited words"])
def test_a_purged_article_does_not_come_back(feed, text):
    purge(LATER)
    assert ingest(feed, news("Comets", text=text)) == 0
    assert Article.objects.values_list("purged", "summary", "body").get(title="Comets") == (True, "", None)


def test_an_abandoned_feed_stays_while_someone_has_acted_on_its_articles(user, feed):
    unsubscribe(user.subscriptions.get())
    purge(LATER)
    assert Article.objects.visible_to(user).get(title="Saved").body.text == "Words"
    Event.objects.update(kind="skipped")
    purge(LATER)
    assert not Feed.objects.exists()


def test_a_private_feed_goes_with_its_last_reader(user):
    subscription = subscribe(user, "https://ada:secret@news.example/f")
    ingest(subscription.feed, news("Payslip"))
    unsubscribe(subscription)
    assert (Feed.objects.count(), Body.objects.count()) == (0, 0)
