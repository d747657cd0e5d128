import threading
import time
from datetime import timedelta

import pytest
from django.utils import timezone

from reader.ingest import due
from reader.ingest.prepare import prepare
from reader.ingest.refresh import refresh
from reader.ingest.store import Overtaken, ingest, store
from reader.models import Article, Body, Feed, User
from reader.subscriptions.following import edit, make_due, subscribe
from reader.subscriptions.ownership import is_private
from tests.reading import shelf
from tests.site import rss


def news(*names):
    return rss(*({"guid": name, "title": name, "link": f"https://news.example/{name}"} for name in names))


def titles(user):
    return sorted(Article.objects.followed_by(user).values_list("title", flat=True))


def refresh_all():
    return refresh(Feed.objects.all())


@pytest.fixture
def bob(db):
    return User.objects.create_user("bob")


def test_a_feed_is_fetched_once_for_all_its_readers_and_then_rests(user, bob, site):
    url = site.publish("/f", news("Tides", "Comets"))
    subscribe(user, url)
    subscribe(bob, url)
    assert (refresh().new, refresh().checked, len(site.requests)) == (2, 0, 1)
    assert titles(user) == titles(bob) == ["Comets", "Tides"]
    assert Feed.objects.get().title == "Harbour Gazette"


def test_new_articles_are_added_and_edited_ones_updated(user, site):
    item = {"guid": "1", "title": "Tides", "link": "https://news.example/1"}
    subscribe(user, site.publish("/f", rss(item | {"description": "High"})))
    refresh()
    [first] = shelf(user)
    site.publish("/f", rss({"guid": "2", "title": "Comets"}, item | {"description": "Low"}))
    assert refresh_all().new == 1
    assert Body.objects.get(pk=first).text == "Low" and len(shelf(user)) == 2


def test_validators_follow_every_answer_and_are_distrusted_now_and_then(user, site):
    def asked_after(status, headers):
        site.publish("/f", news("Tides") if status == 200 else b"", status=status, headers=headers)
        assert not refresh_all().failed
        return site.requests[-1][1]["If-None-Match"], site.requests[-1][1]["If-Modified-Since"]

    subscribe(user, site.base + "/f")
    assert asked_after(200, {"ETag": "a", "Last-Modified": "Monday"}) == (None, None)
    assert asked_after(304, {"ETag": "b"}) == ("a", "Monday")
    assert asked_after(200, {"ETag": "c"}) == ("b", "Monday")
    assert asked_after(304, {}) == ("c", None)
    Feed.objects.update(downloaded_at=timezone.now() - timedelta(days=4))
    assert asked_after(200, {}) == (None, None)


def test_bad_feeds_say_why_and_stop_no_other(user, site):
    page = subscribe(
        user, site.publish("/page", b"<html>Hello</html>", "text/html", headers={"ETag": "a"})
    ).feed
    busy = subscribe(user, site.publish("/busy", status=429, headers={"Retry-After": 86400})).feed
    subscribe(user, site.publish("/f", news("Tides")))
    assert len(refresh().failed) == 2
    page.refresh_from_db()
    busy.refresh_from_db()
    assert titles(user) == ["Tides"]
    assert ("feed" in page.error, page.failures, page.etag) == (True, 1, "")
    assert busy.next_fetch_at - busy.fetched_at == timedelta(days=1)


def test_a_gone_feed_is_left_alone_until_the_reader_insists(user, site):
    subscribe(user, site.publish("/f", status=410))
    assert (refresh().checked, refresh_all().checked) == (1, 0)
    site.publish("/f", news("Tides"))
    make_due(Feed.objects.all())
    assert refresh().new == 1
    assert Feed.objects.values_list("error", "failures").get() == ("", 0)


def test_paused_and_offline_feeds_are_not_fetched(user, site):
    edit(subscribe(user, site.base + "/paused"), paused=True)
    ingest(subscribe(user, site.base + "/offline").feed, news("Tides"))
    make_due(Feed.objects.all())
    assert (refresh_all().checked, site.requests, titles(user)) == (0, [], ["Tides"])


def test_a_host_gets_two_requests_at_a_time(user, site):
    inside, counts, pair = set(), [], threading.Barrier(2)

    def slow(handler):
        inside.add(threading.get_ident())
        pair.wait(10)
        time.sleep(0.05)  # for a third to come
        counts.append(len(inside))
        inside.remove(threading.get_ident())
        handler.send_error(404)

    for number in range(8):
        subscribe(user, site.publish(f"/{number}", slow))
    assert (refresh().checked, max(counts)) == (8, 2)


def test_a_lease_holds_off_other_refreshes_until_it_runs_out_or_is_overruled(user, site):
    feed = subscribe(user, site.base + "/f").feed
    due.Lease().take(due.due(), [feed.pk])
    assert refresh().checked == 0
    Feed.objects.update(leased_until=timezone.now())
    assert refresh().checked == 1
    due.Lease().take(Feed.objects.all(), [feed.pk])
    assert refresh_all().checked == 1


def test_articles_prepared_before_another_worker_stored_are_turned_away(user):
    feed, now = subscribe(user, "https://news.example/f").feed, timezone.now()
    late = prepare(news("Tides"), "", feed.url, "", [], now)
    ingest(Feed.objects.get(), news("Tides"))
    with pytest.raises(Overtaken):
        store(feed, late, now, etag="late")
    assert (titles(user), Feed.objects.get().etag) == (["Tides"], "")


def move(site, old, new):
    return site.publish(old, status=301, headers={"Location": new})


def test_a_moved_feed_keeps_its_articles_for_those_who_knew_the_old_address(user, bob, site):
    old = site.publish("/secret-token", news("Payslip"))
    first = subscribe(user, old)
    refresh()
    new = site.publish("/new", news("Tides"))
    move(site, "/secret-token", new)
    refresh_all()
    assert Feed.objects.get().url == new
    assert subscribe(user, old) == subscribe(user, new) == first
    subscribe(bob, new)
    refresh()
    assert (titles(user), titles(bob)) == (["Payslip", "Tides"], ["Tides"])


def test_two_addresses_of_one_feed_become_one_subscription(user, bob, site):
    old = move(site, "/old", site.publish("/new", news("Tides")))
    subscribe(user, old)
    subscribe(user, site.base + "/new")
    subscribe(bob, old, folder="Sea")
    refresh()
    assert titles(user) == titles(bob) == ["Tides"]
    assert (Feed.objects.count(), bob.subscriptions.get().folder) == (1, "Sea")


def test_a_private_feed_is_never_joined_to_another(user, bob, site):
    new = site.publish("/new", news("Tides"))
    own = Feed.objects.create(url=move(site, "/own", new), owner=user)
    subscribe(user, own.url)
    subscribe(user, move(site, "/locked", new).replace("//", "//ada:secret@"))
    subscribe(bob, new)
    refresh()
    assert [is_private(each.feed) for each in user.subscriptions.all()] == [True, True]
    assert Feed.objects.count() == 3


def test_a_redirect_to_something_else_does_not_move_the_feed(user, site):
    url = subscribe(user, move(site, "/f", site.publish("/parked", b"<html>For sale</html>"))).feed.url
    assert refresh().failed
    assert Feed.objects.get().url == url
