"""PostgreSQL, Redis, two workers, beat and two web processes. Each test leaves them all running."""

import random
import signal
import time
from collections import Counter
from contextlib import ExitStack

import pytest

from reader.runtime.worker import LONGEST_QUEUE
from rig.installation import Installation, eventually
from rig.servers import PostgreSQL, Redis
from tests.papers import Papers
from tests.site import Site
from tests.visitor import Visitor

NAMES = ("ada", "bob")


class Cluster:
    def __init__(self, stack, folder):
        self.start = stack.enter_context
        self.database, self.redis, self.site = map(self.start, (PostgreSQL(), Redis(), Site()))
        self.whyshelf = Installation(folder, DATABASE_URL=self.database.url, REDIS_URL=self.redis.url)
        self.papers = Papers(self.site)
        opml = self.papers.opml(folder)
        for name in NAMES:
            self.whyshelf.with_owner(name).run("import_opml", opml, "--user", name)
        self.ada, self.ada_elsewhere = (Visitor(self.start(self.whyshelf.serving())) for _ in range(2))
        self.whyshelf.env["PGAPPNAME"] = "worker"
        self.start_workers()
        self.beat = self.start(self.whyshelf.celery("beat"))

    def start_workers(self):
        self.workers = [self.start(self.whyshelf.celery("worker")) for _ in range(2)]

    def kill_workers(self):
        for worker in self.workers:
            worker.kill()
            worker.wait()

    def stored(self):
        return self.database.one("SELECT count(*) FROM reader_article")

    def publish(self):
        self.papers.publish()
        self.database.rows("UPDATE reader_feed SET next_fetch_at = now()")

    def settle(self):
        """Waits until the workers have stored every article, once, and explained every shelf."""
        behind = "SELECT count(*) FROM reader_shelf WHERE explained_version < version"
        eventually(lambda: self.stored() >= len(self.papers.titles) and not self.database.one(behind), 90)
        titles = [title for (title,) in self.database.rows("SELECT title FROM reader_article")]
        assert sorted(titles) == sorted(self.papers.titles)

    def logs(self):
        return "".join(path.read_text() for path in self.whyshelf.folder.glob("*.log"))


@pytest.fixture(scope="module")
def started(tmp_path_factory):
    with ExitStack() as stack:
        yield Cluster(stack, tmp_path_factory.mktemp("cluster"))


@pytest.fixture
def cluster(started):
    started.settle()
    yield started
    assert "swordfish" not in started.logs()


def test_a_feed_is_fetched_once_for_all_and_every_process_agrees(cluster):
    cluster.site.requests.clear()
    cluster.publish()
    for _ in range(4):  # so that both workers go for the same feeds
        cluster.ada.press("/feeds/refresh/", feed=999)
    cluster.settle()
    assert Counter(path for path, _ in cluster.site.requests) == {f"/{n}": 1 for n in range(8)}
    assert cluster.database.one("SELECT count(DISTINCT user_id) FROM reader_card") == len(NAMES)

    before = cluster.ada_elsewhere.cards()
    assert cluster.ada.save(before[-1]).ok
    cluster.ada_elsewhere.await_reasons()
    assert cluster.ada.cards() == cluster.ada_elsewhere.cards() != before
    assert cluster.ada.get("/health/").json() == {"database": "ok", "cache": "ok", "feeds": "ok"}
    assert "new articles" in cluster.logs() and "Traceback" not in cluster.logs()


def test_idle_workers_hold_no_database_connections(cluster):
    held = "SELECT count(*) FROM pg_stat_activity WHERE application_name = 'worker'"
    for article in cluster.ada.cards():
        assert cluster.ada.save(article).ok
    cluster.settle()
    eventually(lambda: not cluster.database.one(held))


def test_killed_workers_lose_and_double_nothing(cluster):
    chance = random.Random(1)
    for _ in range(3):
        stored = cluster.stored()
        cluster.publish()
        cluster.ada.press("/feeds/refresh/")
        eventually(lambda stored=stored: cluster.stored() > stored)
        assert cluster.ada.less("freshness").ok
        time.sleep(chance.uniform(0, 0.2))
        cluster.kill_workers()
        cluster.database.rows("UPDATE reader_feed SET leased_until = leased_until - interval '30 seconds'")
        cluster.start_workers()
    cluster.ada.press("/feeds/refresh/")
    cluster.settle()
    assert cluster.database.one("SELECT value FROM reader_adjustment WHERE key = 'freshness'") == 0.5**3


def test_reading_and_teaching_outlast_redis_and_reasons_catch_up(cluster):
    ada = cluster.ada
    article = ada.cards()[-1]
    with cluster.redis.away():
        assert ada.less("kw:comet").status_code == ada.save(article).status_code == 200
        assert "data-stored" not in ada.page() and article in cluster.ada_elsewhere.cards("/saved/")
        assert ada.get("/health/").json()["cache"] == "away"
        eventually(lambda: "Redis is away" in cluster.beat.log.read_text())
    cluster.settle()  # with no page to wake a worker
    assert "data-stored" in ada.page()


def test_pages_do_not_each_wait_for_a_hung_redis(cluster):
    eventually(lambda: cluster.ada.get("/health/").json()["cache"] == "ok")
    cluster.redis.process.send_signal(signal.SIGSTOP)
    try:
        answers = [cluster.ada.less(f"kw:word{number}") for number in range(6)]
    finally:
        cluster.redis.process.send_signal(signal.SIGCONT)
    assert all(answers) and min(answer.elapsed.total_seconds() for answer in answers) < 2  # one timeout
    cluster.settle()


def test_everything_outlasts_a_crash_of_postgresql(cluster):
    ada, article = cluster.ada, cluster.ada.cards()[-1]
    assert ada.save(article).ok
    with cluster.database.away():
        health, refused = Visitor(ada, name="").get("/health/"), ada.less("kw:ferry")
        eventually(lambda: "The database failed in" in cluster.logs())
    assert article in ada.cards("/saved/") and ada.less("kw:ferry").ok
    cluster.publish()
    ada.press("/feeds/refresh/")
    cluster.settle()
    assert (health.status_code, health.json()) == (503, {"database": "away"})
    assert refused.status_code == 503 and "Try again" in refused.text


def test_the_queue_is_bounded_while_no_worker_runs(cluster):
    cluster.kill_workers()
    queue = cluster.redis.client
    queue.lpush("celery", *[eventually(lambda: queue.lindex("celery", 0))] * LONGEST_QUEUE)
    eventually(lambda: queue.llen("celery") < 10)
    cluster.start_workers()
