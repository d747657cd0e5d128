from datetime import UTC, datetime

import pytest

from reader.articles.events import record
from reader.ingest import visit
from reader.ingest.refresh import refresh
from reader.models import Article, Event, Feed, Mute, User
from reader.portability.export import records
from reader.ranking.cache import holdings_of
from reader.ranking.teaching import teach
from reader.subscriptions.following import edit, subscribe
from reader.subscriptions.readdressing import change_address
from tests.reading import article, search, shelf, terms
from tests.site import rss

pytestmark = pytest.mark.django_db(transaction=True)
TITLES = ["Tides", "Comets", "Violins"]


def file(host, titles):
    return rss(
        *(
            {"title": title, "link": f"https://{host}/{title}", "description": f"All about {title}"}
            | {"pubDate": datetime(2020, 1, 1 + n, 9, 30, tzinfo=UTC)}
            for n, title in enumerate(titles)
        )
    )


def titles(user):
    return sorted(Article.objects.filter(pk__in=shelf(user)).values_list("title", flat=True))


def save(client, subscription, address):
    form = {"address": address, "title": "Mine", "folder": "Sea", "next": f"/feeds/{subscription.feed_id}/"}
    return client.post(form["next"], form, follow=True)


@pytest.fixture
def dead(user, site):
    subscription = subscribe(
        user, site.publish("/old", file("old.example", TITLES)), title="Mine", folder="Sea"
    )
    refresh()
    site.publish("/old", status=410)
    refresh(Feed.objects.all())
    site.publish("/new", file("new.example", [*TITLES, "Glaciers"]))
    return subscription


@pytest.mark.parametrize("others_follow", [[], ["/old"], ["/new"], ["/old", "/new"]])
def test_the_reader_keeps_everything_and_others_see_no_change(signed_in, user, site, dead, others_follow):
    record(user, article("Tides"), "read")
    record(user, article("Comets"), "saved")
    teach(user, f"source:{dead.feed_id}", "pin")
    Mute.objects.create(user=user, key=f"source:{dead.feed_id}", folder="Elsewhere")
    unread, bob = titles(user), User.objects.create_user("bob")
    for path in others_follow:
        subscribe(bob, site.base + path)
    refresh()
    before = list(records(bob))

    assert "Its address is now" in save(signed_in, dead, site.base + "/new").text
    assert titles(user) == unread
    refresh()
    now = user.subscriptions.get()
    assert (now.title, now.folder, now.feed.url, now.feed.error) == ("Mine", "Sea", site.base + "/new", "")
    assert titles(user) == sorted([*unread, "Glaciers"]) and Article.objects.visible_to(user).count() == 4
    marks = Event.objects.filter(user=user, article__feed=now.feed).values_list("article__title", "kind")
    assert {*marks} == {("Tides", "read"), ("Comets", "saved")}
    assert all(f"pin:source:{now.feed_id}" in terms(card) for card in shelf(user).values())
    assert user.mutes.get().key == f"source:{now.feed_id}"
    assert len(search(user, "comets")) == 1 and len(holdings_of(user).events) == 2
    assert list(records(bob)) == before
    assert subscribe(User.objects.create_user("cy"), site.base + "/new").feed != now.feed


def test_what_was_held_back_by_a_pause_stays_with_the_others(user, site, dead):
    subscribe(User.objects.create_user("bob"), dead.feed.url)
    edit(dead, paused=True)
    site.publish("/old", file("old.example", [*TITLES, "Held back"]))
    Feed.objects.update(next_fetch_at=datetime(2020, 1, 1, tzinfo=UTC))
    assert refresh().new == 1
    assert change_address(dead, site.base + "/new").paused and titles(user) == sorted(TITLES)


@pytest.mark.parametrize(("path", "said"), [("/missing", "HTTP 404"), ("/new#top", "already follow")])
def test_an_address_that_cannot_be_used_changes_nothing(signed_in, user, site, dead, path, said):
    subscribe(user, site.base + "/new")
    assert said in save(signed_in, dead, site.base + path).text
    assert user.subscriptions.get(pk=dead.pk).feed.url == site.base + "/old"


def test_a_password_stays_while_the_host_does(signed_in, user, site):
    subscription = subscribe(user, site.base.replace("//", "//ada:secret@") + "/old")
    assert save(signed_in, subscription, site.base + "/old").status_code == 200 and site.requests == []
    assert "secret" not in save(signed_in, subscription, site.publish("/new", rss())).text
    assert Feed.objects.get().url == site.base.replace("//", "//ada:secret@") + "/new"


def test_a_refresh_that_is_under_way_stores_nothing_of_the_old_address(user, site, monkeypatch):
    subscription, success = subscribe(user, site.publish("/old", file("old.example", TITLES))), visit.success

    def edited_meanwhile(*args):
        change_address(subscription, site.base + "/new")
        return success(*args)

    monkeypatch.setattr(visit, "success", edited_meanwhile)
    assert refresh().new == 0
    assert Feed.objects.values_list("url", "fetched_at").get() == (site.base + "/new", None)
