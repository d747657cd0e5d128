"""Hours without a network, and a clock that jumps. Publishers are on loopback, and time is stepped."""

import socket
import threading
from contextlib import ExitStack
from datetime import timedelta

import pytest
from django.utils import timezone

from reader.ingest import due
from reader.ingest.health import condition
from reader.ingest.refresh import refresh
from reader.models import Article, Feed, User
from reader.subscriptions.following import edit, make_due, subscribe
from tests.site import Site, rss

NEWS = rss({"title": "Tides"})


class Network:
    """Stands between Whyshelf and the publishers. A host that is `cut` fails in the way given."""

    def __init__(self, stack, monkeypatch):
        self.stack, self.cut, self.way, self.attempts = stack, set(), "dns", []
        self.sites = {}
        self.closed, self.silent = (stack.enter_context(socket.socket()) for _ in range(2))
        for line in (self.closed, self.silent):
            line.bind(("127.0.0.1", 0))
        self.silent.listen(1000)
        resolve, dial = socket.getaddrinfo, socket.create_connection

        def getaddrinfo(host, *args, **options):
            if host in self.cut:
                self.attempts.append(host)
                if self.way == "dns":
                    raise socket.gaierror(socket.EAI_AGAIN, "Temporary failure in name resolution")
            return resolve(host, *args, **options)

        def create_connection(address, *args):
            if address[0] in self.cut:
                if self.way == "unreachable":
                    raise OSError(101, "Network is unreachable")
                address = {"refused": self.closed, "silent": self.silent}[self.way].getsockname()
            return dial(address, *args)

        monkeypatch.setattr(socket, "getaddrinfo", getaddrinfo)
        monkeypatch.setattr(socket, "create_connection", create_connection)

    def follow(self, user, publishers, each=1, **answer):
        """Returns the new publishers' hosts."""
        hosts = [f"127.0.0.{10 + len(self.sites) + number}" for number in range(publishers)]
        for host in hosts:
            site = self.sites[host] = self.stack.enter_context(Site(host))
            for number in range(each):
                subscribe(user, site.publish(f"/{number}", NEWS, **answer))
        return hosts


@pytest.fixture
def network(monkeypatch):
    with ExitStack() as stack:
        yield Network(stack, monkeypatch)


@pytest.fixture
def run(still_clock):
    """Refreshes as beat would, for a while. `step` is in minutes."""

    def run(step=1, **span):
        for _ in range(timedelta(**span) // timedelta(minutes=step)):
            still_clock(minutes=step)
            refresh()

    return run


def failing():
    return Feed.objects.exclude(error="").count()


@pytest.mark.parametrize(
    ("way", "publishers", "each", "hours"),
    [("dns", 1, 1, 16), ("unreachable", 3, 1, 8), ("refused", 10, 30, 8), ("silent", 2, 1, 8)],
)
def test_fetching_catches_up_when_the_network_returns(
    user, network, run, monkeypatch, way, publishers, each, hours
):
    hosts = network.follow(user, publishers, each)
    run(minutes=1)
    network.cut, network.way = set(hosts), way
    with monkeypatch.context() as patch:
        patch.setattr("reader.fetch.client.MAX_SILENCE", 0.02)
        run(hours=hours, step=30)
    assert failing() == publishers * each
    network.cut = set()
    run(minutes=3)
    assert not failing()


def test_a_busy_feed_catches_up_though_no_other_was_due_during_the_outage(user, network, run):
    hosts = network.follow(user, 1) + network.follow(user, 3, headers={"Cache-Control": "max-age=86400"})
    run(minutes=1)
    network.cut = set(hosts)
    run(hours=8, step=30)
    assert failing() == 1
    network.cut = set()
    run(minutes=3)
    assert not failing()


def test_a_feed_at_home_does_not_hide_that_the_others_fail_together(user, network, run):
    _, *abroad = network.follow(user, 4)
    run(minutes=1)
    network.cut = set(abroad)
    run(hours=8, step=30)
    network.cut = set()
    run(minutes=3)
    assert not failing()


def test_feeds_tried_just_before_a_woken_laptop_found_its_network_catch_up(user, network, run):
    hosts = network.follow(user, 5)
    run(minutes=1)
    network.cut = set(hosts[:2])
    run(hours=16, step=16 * 60)
    assert failing() == 2
    network.cut = set()
    run(minutes=3)
    assert not failing()


@pytest.mark.parametrize(("healthy", "each"), [(1, 1), (2, 5)])
def test_a_dead_publisher_among_healthy_ones_backs_off(user, signed_in, network, run, healthy, each):
    dead = network.follow(user, 1, each)
    network.follow(user, healthy, each, headers={"Cache-Control": "max-age=86400"})
    run(minutes=1)
    network.cut = set(dead)
    run(hours=16, step=5)
    assert len(network.attempts) == 7 * each
    assert "Fetching is" not in signed_in.get("/").text
    assert signed_in.get("/health/").json()["feeds"] == "ok"


def test_a_hanging_feed_backs_off_while_its_publisher_serves_others(user, site, run, monkeypatch):
    over = threading.Event()
    subscribe(user, site.publish("/well", NEWS))
    run(minutes=1)
    monkeypatch.setattr("reader.fetch.client.MAX_SILENCE", 0.5)
    feed = subscribe(user, site.publish("/hangs", lambda handler: over.wait(30))).feed
    run(minutes=4)
    over.set()
    feed.refresh_from_db()
    assert feed.next_fetch_at - feed.fetched_at == timedelta(minutes=15)


def test_retry_after_outlasts_an_outage_and_a_clock_set_back(user, network, run, still_clock):
    [busy] = network.follow(user, 1, status=429, headers={"Retry-After": 86400})
    others = network.follow(user, 2)
    run(minutes=1)
    network.cut = set(others)
    run(hours=8, step=30)
    network.cut = set()
    still_clock(days=-30)
    run(hours=15, step=30)
    assert len(network.sites[busy].requests) == 1
    run(hours=10, step=30)
    assert len(network.sites[busy].requests) == 2


def test_the_shelf_and_health_say_that_fetching_is_failing(user, signed_in, network, run):
    def told():
        return "Fetching is failing" in signed_in.get("/").text, signed_in.get("/health/").json()["feeds"]

    hosts = network.follow(user, 1) + network.follow(user, 3, headers={"Cache-Control": "max-age=86400"})
    run(minutes=1)
    assert told() == (False, "ok")
    network.cut = set(hosts)
    run(hours=1, step=30)
    assert told() == (True, "failing")
    assert "1 of your 4 feeds" in signed_in.get("/").text
    network.cut = set()
    run(minutes=3)
    assert told() == (False, "ok")


def test_the_shelf_speaks_only_of_its_readers_own_unpaused_feeds(user, signed_in, network, run):
    network.follow(user, 1)
    bob = User.objects.create_user("bob")
    network.follow(bob, 1, 3, status=500)
    edit(subscribe(user, bob.subscriptions.first().feed.url), paused=True)
    edit(subscribe(user, bob.subscriptions.last().feed.url), paused=True)
    run(minutes=1)
    assert "Fetching is" not in signed_in.get("/").text
    signed_in.force_login(bob, "reader.web.sessions.SignedIn")
    assert "3 of your 3 feeds" in signed_in.get("/").text


def test_the_shelf_and_health_say_when_nothing_fetches(user, signed_in, network, run, still_clock):
    network.follow(user, 1)
    run(minutes=1)
    still_clock(hours=8)
    assert "Fetching is behind" in signed_in.get("/").text
    assert signed_in.get("/health/").json()["feeds"] == "late"


def test_a_paused_feed_tells_nothing_of_another_readers_fetches(user, signed_in, site):
    url = site.publish("/f", status=500)
    edit(paused := subscribe(user, url), paused=True)
    subscribe(User.objects.create_user("bob"), url)
    refresh()
    page = signed_in.get(f"/feeds/{paused.feed_id}/").text
    assert "<span>Paused</span>" in page and "HTTP 500" not in page
    assert " ago<" not in page


@pytest.mark.parametrize("days", [0.1, 3650])
@pytest.mark.parametrize("left", ["fetched", "subscribed", "leased"])
def test_fetching_goes_on_after_the_clock_is_set_back(user, client, site, still_clock, days, left):
    still_clock(days=days)
    feed = subscribe(user, site.publish("/f", NEWS, headers={"ETag": "a"})).feed
    Feed.objects.update(next_fetch_at=timezone.now())
    if left == "fetched":
        refresh()
    if left == "leased":
        Feed.objects.update(next_fetch_at=timezone.now() - timedelta(days=days))
        due.Lease().take(due.due(), [feed.pk])
    still_clock(days=-days)
    site.publish("/f", rss({"title": "Comets"}))
    assert client.get("/health/").json()["feeds"] == "clock set back"
    assert refresh().new == 1 and Article.objects.filter(feed=feed, title="Comets").exists()
    assert "If-None-Match" not in site.requests[-1][1]
    assert client.get("/health/").json()["feeds"] == "ok"
    assert refresh().checked == 0


def test_a_refresh_asked_for_while_the_clock_was_ahead_is_not_put_off(user, site, run, still_clock):
    subscribe(user, site.publish("/f", NEWS))
    run(minutes=1)
    still_clock(days=3)
    make_due(Feed.objects.all())
    still_clock(days=-3)
    assert refresh().checked == 1


@pytest.mark.parametrize("status", [200, 502], ids=["sign-in page", "proxy"])
def test_fetching_catches_up_after_something_else_answered_for_every_publisher(user, network, run, status):
    network.follow(user, 3)
    run(minutes=1)
    for site in network.sites.values():
        site.publish("/0", b"<html><body>Accept the terms to go online</body></html>", "text/html", status)
    run(hours=16, step=30)
    assert failing() == 3
    for site in network.sites.values():
        site.publish("/0", NEWS)
    run(minutes=3)
    assert not failing()


def test_a_resumed_feed_is_not_taken_for_late(user, network, run):
    network.follow(user, 1)
    run(minutes=1)
    edit(user.subscriptions.get(), paused=True)
    run(hours=30, step=600)
    edit(user.subscriptions.get(), paused=False)
    assert not condition(user).late
