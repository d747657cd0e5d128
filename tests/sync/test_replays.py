from datetime import timedelta

import pytest
from django.utils import timezone

from reader.articles.events import record
from reader.ingest.store import ingest
from reader.models import Article, Event, User
from reader.ranking.teaching import teach
from reader.subscriptions.following import edit, subscribe, unsubscribe
from reader.sync.greader.names import PICKS
from tests.faults.test_busy import locked
from tests.reading import article, follow
from tests.site import rss
from tests.sync.apps import APPS, CapyReader, FluentReader, Readrops, ReadYou

every_app = pytest.mark.parametrize("kind", APPS)


def publish(feed, title, age=timedelta(0), now=None):
    ingest(feed, rss({"title": title, "guid": title, "pubDate": timezone.now() - age}), now=now)


def all_titles(**wanted):
    return sorted(Article.objects.filter(**wanted).values_list("title", flat=True))


@pytest.fixture
def sync(still_clock):
    def sync(*apps):
        for app in apps:
            still_clock(seconds=300.6)
            app.sync()
        still_clock(seconds=300.6)

    return sync


@every_app
def test_late_and_backdated_articles_arrive_once_each(user, sync, kind):
    north, south = follow(user, "north", 40, folder="A / B"), follow(user, "south", 20)
    app, other = kind(user), CapyReader(user)
    sync(app)
    for turn in range(6):
        publish(north, f"Fresh {turn}")
        publish(south, f"Backdated {turn}", timedelta(days=turn + 3))
        # A slow refresh, which began before the last sync and is stored after it.
        publish(south, f"Late {turn}", now=timezone.now() - timedelta(minutes=20))
        record(user, article(f"north {turn}"), "read")
        sync(*[other] * (turn % 2), app)
        assert app.titles() == all_titles()
    assert len(app.stored) == len(set(app.stored)) > len(app.titles()) + 20  # with the picks
    assert app.titles(unread=True) == all_titles(events=None)


@every_app
def test_old_articles_arrive_with_a_feed_that_is_followed_or_resumed(user, sync, kind):
    bob, paused = User.objects.create_user("bob"), subscribe(user, "https://west.example/rss")
    edit(paused, paused=True)
    follow(bob, "west", 3)
    follow(bob, "south", 3)
    follow(user, "north", 3)
    sync(app := kind(user))
    assert len(app.titles()) == 3
    subscribe(user, "https://south.example/rss")
    edit(paused, paused=False)
    sync(app, app)
    assert app.titles() == all_titles()


@pytest.mark.parametrize("kind", [each for each in APPS if each is not FluentReader])  # which lists no stars
def test_a_star_from_an_unfollowed_feed_has_a_feed(user, sync, kind):
    follow(user, "north", 1)
    west = follow(user, "west", 2)
    record(user, article("west 0"), "saved")
    unsubscribe(west.subscriptions.get())
    app = kind(user)
    sync(app, app)
    assert app.titles() == ["north 0", "west 0"] and "Saved from other feeds" in app.feeds.values()


@every_app
def test_mutes_apply_if_the_reader_chooses(user, signed_in, sync, kind):
    feed = follow(user, "north", ["Football today", "Chess today"])
    teach(user, "phrase:football", "mute")
    sync(app := kind(user))
    assert app.titles(unread=True) == ["Chess today", "Football today"]
    signed_in.post("/settings/clients/mutes/", {"mute_in_apps": "on"})
    publish(feed, "Football tomorrow")
    publish(feed, "Chess tomorrow")
    sync(app)
    assert app.titles(unread=True) == ["Chess today", "Chess tomorrow"]
    assert "Football tomorrow" not in app.titles() and not Event.objects.exists()
    user.mutes.update(until=timezone.now())
    signed_in.post("/settings/clients/mutes/")
    sync(app)
    assert app.titles() == all_titles()


@every_app
def test_a_sync_does_not_wait_for_the_write_lock_and_loses_nothing(transactional_db, user, sync, kind):
    feed = follow(user, "north", 2)
    sync(app := kind(user))
    publish(feed, "During")
    with locked():
        sync(app)
    publish(feed, "After")
    sync(app)
    assert app.titles() == all_titles()


def test_fluent_reader_stores_nothing_twice_after_a_large_feed(user, sync):
    follow(user, "north", 300)
    app = FluentReader(user)
    sync(app, app)
    assert len(app.stored) == 250


def test_readrops_gets_2500_items_in_one_answer(user, sync):
    follow(user, "north", [f"n{number}" for number in range(2500)])
    sync(app := Readrops(user))
    assert len(app.stored) == 2500 and app.unread == {pk for _, pk, _ in app.stored}


def test_read_you_does_not_read_a_pick_that_returns(user, sync):
    follow(user, "north", 20)
    sync(app := ReadYou(user))
    south = follow(user, "south", 20, hours_apart=0.01)
    sync(app)
    unsubscribe(south.subscriptions.get())
    sync(app, app)
    assert len(app.api.ids(PICKS)) == 20 and user.picks.filter(returned=True).exists()
    assert not Event.objects.exists()


def test_titles_survive_being_read_as_html(user, sync):
    follow(user, "north", 4)
    given = ["Vec<T> in Rust", "Write &amp; for it", "AT&T: 1 < 2", "I <3 feeds"]
    for each, title in zip(Article.objects.all(), given, strict=True):
        each.title = each.body.title = title
        each.save()
        each.body.save()
    sync(app := ReadYou(user))
    assert app.titles() == ["AT&T: 1 < 2", "I ＜3 feeds", "Vec＜T＞ in Rust", "Write ＆amp; for it"]
