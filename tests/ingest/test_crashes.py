"""Real `whyshelf` processes on the tests' database, racing each other and killed in mid-flight."""

import os
import subprocess
import sys
import time

import pytest
from django.db import connection

from reader.ingest.refresh import refresh
from reader.models import Article, Body, Feed
from reader.subscriptions.following import subscribe
from tests.site import rss

FEEDS, ITEMS = 20, 20

pytestmark = pytest.mark.django_db(transaction=True)


def start_refresh():
    name = connection.settings_dict["NAME"]
    server = os.environ.get("TEST_DATABASE_URL", "").rpartition("/")[0] or "sqlite://"
    command = [sys.executable, "-c", "from reader.cli import main; main()", "refresh", "--all"]
    return subprocess.Popen(command, env=os.environ | {"DATABASE_URL": f"{server}/{name}"})


@pytest.fixture(autouse=True)
def feeds(user, site):
    def serve(handler):
        fresh = handler.headers["If-None-Match"] != "same"
        handler.send_response(200 if fresh else 304)
        handler.send_header("ETag", "same")
        handler.end_headers()
        items = ({"guid": f"{n}", "title": f"Tide {n} at {handler.path}"} for n in range(ITEMS))
        handler.wfile.write(rss(*items) if fresh else b"")

    for number in range(FEEDS):
        subscribe(user, site.publish(f"/{number}", serve))


def assert_each_article_is_stored_once():
    assert Article.objects.values("title").distinct().count() == FEEDS * ITEMS
    assert Article.objects.count() == Body.objects.count() == FEEDS * ITEMS
    assert {*Feed.objects.values_list("error", "leased_until")} == {("", None)}


def test_refreshes_at_the_same_time_double_nothing():
    assert [process.wait() for process in [start_refresh() for _ in range(3)]] == [0, 0, 0]
    assert_each_article_is_stored_once()


def test_killed_refreshes_lose_nothing():
    for _ in range(3):
        stored = Article.objects.count()
        with start_refresh() as process:
            while process.poll() is None and Article.objects.count() == stored:
                time.sleep(0.002)
            process.kill()
    assert start_refresh().wait() == 0
    assert_each_article_is_stored_once()


@pytest.mark.only_on("sqlite")
def test_only_a_refresh_commits_without_waiting_for_the_disk():
    def synchronous():
        return connection.cursor().execute("PRAGMA synchronous").fetchone()[0]

    usual, during = synchronous(), set()
    refresh(progress=lambda *_: during.add(synchronous()))
    assert during == {1} and synchronous() == usual
