"""A refresh of many feeds: beside hosts that hang, and beside another worker."""

import threading
from collections import Counter
from contextlib import ExitStack, suppress

import pytest

from reader import tasks
from reader.ingest import backlog, due
from reader.ingest import refresh as refreshing
from reader.ingest.refresh import refresh
from reader.models import Article, Feed
from reader.subscriptions.following import subscribe
from tests.site import Site, rss

NEWS = rss({"title": "Tides"})


@pytest.fixture
def hosts(settings):
    settings.FETCH_NETWORKS = "127.0.0.0/8"
    with ExitStack() as stack:
        yield [stack.enter_context(Site(f"127.0.2.{number}")) for number in range(1, 11)]


@pytest.fixture
def over(monkeypatch):
    """Set when the hosts stop hanging. A refresh has two usual places, and two for overtaking."""
    for name, value in {"AT_ONCE": 2, "OVERTAKING": 2, "STUCK_SECONDS": 0, "HURRIED_SECONDS": 0.5}.items():
        monkeypatch.setattr(refreshing, name, value)
    monkeypatch.setattr(backlog, "LATEST", 1000)
    yield (event := threading.Event())
    event.set()


def held_until(event):
    def page(handler):
        event.wait(60)
        with suppress(OSError):
            handler.send_response(200)
            handler.end_headers()
            handler.wfile.write(NEWS)

    return page


def test_healthy_feeds_pass_hanging_hosts_and_slow_ones_still_arrive(user, hosts, over):
    for host in hosts[:6]:
        subscribe(user, host.publish("/f", held_until(over)))
    for host in hosts[6:]:
        subscribe(user, host.publish("/f", NEWS))
    first = []

    def progress(done, total):
        if not first:
            first.extend(Article.objects.values_list("feed__url", flat=True))
            over.set()

    outcome = refresh(progress=progress)
    assert first[0].removesuffix("/f") in {host.base for host in hosts[6:]}
    assert (outcome.checked, outcome.new, outcome.failed) == (10, 10, {})
    assert [len(host.requests) for host in hosts[:2]] == [1, 1]
    assert max(len(host.requests) for host in hosts) == 2


def test_a_long_file_waits_for_a_usual_place(user, hosts, over, monkeypatch):
    monkeypatch.setattr(refreshing, "OVERTAKING_BYTES", 1000)
    monkeypatch.setattr(refreshing, "HURRIED_SECONDS", 60)
    for host in hosts[:2]:
        subscribe(user, host.publish("/f", held_until(over)))
    subscribe(user, hosts[2].publish("/f", NEWS + b" " * 1000))
    subscribe(user, hosts[3].publish("/f", NEWS))
    outcome = refresh(progress=lambda *_: over.set())
    assert (outcome.new, outcome.failed, len(hosts[2].requests)) == (4, {}, 2)


def test_a_second_worker_takes_other_hosts_and_no_feed_is_asked_for_twice(user, hosts, monkeypatch):
    monkeypatch.setattr(refreshing, "AT_ONCE", 2)
    monkeypatch.setattr(refreshing, "OVERTAKING", 0)
    monkeypatch.setattr(backlog, "SHARE", 4)
    for number in range(3):
        for host in hosts:
            subscribe(user, host.publish(f"/{number}", NEWS))
    second = []

    def progress(done, total):
        if not second:
            second.append(refresh())

    first = refresh(progress=progress)
    assert (first.checked, first.left, second[0].checked) == (6, 0, 24)
    assert set(Counter(Feed.objects.values_list("lease", flat=True)).values()) == {6, 24}
    assert [len(host.requests) for host in hosts] == [3] * 10


def test_a_slow_feed_is_asked_again_only_after_the_untried_ones(user, hosts):
    slow, other = (subscribe(user, host.base + "/f").feed for host in hosts[:2])
    waiting = backlog.Backlog(due.due(), due.Lease())
    waiting.put_back_slow(waiting.next(large=True)[0])
    assert [waiting.next(large=True) for _ in range(3)] == [(other, True), (slow, False), None]


def test_a_refresh_out_of_time_leaves_slow_hosts_behind_the_others(user, hosts):
    slow, other = (subscribe(user, host.base + "/f").feed for host in hosts[:2])
    with due.Lease() as lease:
        waiting = backlog.Backlog(due.due(), lease)
        waiting.put_back_slow(waiting.next(large=True)[0])
        waiting.leave()
    assert list(due.due().order_by("next_fetch_at")) == [other, slow]


def test_a_long_backlog_lets_shelves_take_in_what_has_arrived(user, site, monkeypatch):
    for number in range(backlog.PER_HOST + 1):
        subscribe(user, site.publish(f"/{number}", rss({"title": f"Tide {number}"})))
    cards_when_woken = {}
    monkeypatch.setattr(tasks, "RUN_SECONDS", -1)
    monkeypatch.setattr(tasks, "wake", lambda task: cards_when_woken.update({task.name: user.cards.count()}))
    tasks.refresh_due()
    assert cards_when_woken[tasks.refresh_due.name] == backlog.PER_HOST
