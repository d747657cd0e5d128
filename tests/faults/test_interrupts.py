"""Ctrl-C, sent as a terminal sends it: to the command's whole process group."""

import json
import os
import signal
import subprocess
import sys
import threading
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import pytest
from django.db import transaction

from reader.models import Article, Feed
from reader.subscriptions.following import subscribe
from rig.installation import eventually
from tests.faults.checks import assert_stored_once
from tests.site import Site, rss


@pytest.fixture(autouse=True)
def in_the_foreground():
    """Tests that run as a background job ignore SIGINT, and their processes would inherit that."""
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, before)


@contextmanager
def interrupted(whyshelf, *args):
    """Presses Ctrl-C when the block ends. Whatever the command waits for outlasts the wait for its end."""
    with subprocess.Popen(
        [*whyshelf.command, *args],
        env=whyshelf.env,
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
    ) as process:
        try:
            yield process
            os.killpg(process.pid, signal.SIGINT)
            assert (process.communicate(timeout=12)[1], process.returncode) == ("", 130)
        finally:
            process.kill()


@pytest.fixture
def hanging():
    over = threading.Event()
    with Site("127.0.0.2") as site:
        site.url = site.publish("/f", lambda handler: over.wait(60))
        yield site
        over.set()


def test_a_refresh_keeps_what_it_stored_and_leaves_the_rest_due(whyshelf, user, papers, hanging):
    subscribe(user, hanging.url)
    with interrupted(whyshelf, "refresh"):
        eventually(lambda: hanging.requests and Article.objects.count() == len(papers.titles))
    assert_stored_once(papers)
    hanging.publish("/f", rss({"title": "Late"}))
    assert "checked: 1, failed: 0. New articles: 1." in whyshelf.run("refresh")


def has_children(process):
    with suppress(FileNotFoundError, ProcessLookupError):  # a thread has just ended
        return any(path.read_text() for path in Path(f"/proc/{process.pid}/task").glob("*/children"))


def test_a_refresh_does_not_wait_for_its_parsers(whyshelf, user, site):
    items = (
        {"guid": str(n), "title": f"Tide {n}", "description": "<p>High water</p>" * 100} for n in range(5000)
    )
    subscribe(user, site.publish("/f", rss(*items)))
    with interrupted(whyshelf, "refresh") as process:
        eventually(lambda: has_children(process))
    assert Feed.objects.values_list("error", "leased_until", "fetched_at").get() == ("", None, None)


def test_add_feed_does_not_wait_for_a_publisher(whyshelf, hanging):
    with interrupted(whyshelf, "add_feed", hanging.url):
        eventually(lambda: hanging.requests)


def test_a_command_does_not_wait_for_the_database(whyshelf, user, hanging):
    subscribe(user, hanging.url)
    with ExitStack() as writer, interrupted(whyshelf, "refresh"):
        eventually(lambda: hanging.requests)
        writer.enter_context(transaction.atomic())
        Feed.objects.update(title="Locked")


def pressing_in(whyshelf, module, name, *args):
    """Runs a command in which Ctrl-C comes as soon as the named function has first returned."""
    script = f"""
import django, os, pkgutil, signal
os.environ["DJANGO_SETTINGS_MODULE"] = "reader.settings"
django.setup()
owner = pkgutil.resolve_name({module!r})
real = owner.{name}
def press(*args):
    owner.{name} = real
    result = real(*args)
    signal.raise_signal(signal.SIGINT)
    return result
owner.{name} = press
from reader.cli import main
main()
"""
    done = subprocess.run([sys.executable, "-c", script, *args], env=whyshelf.env, capture_output=True)
    return done.returncode, done.stderr


def test_ctrl_c_just_as_the_feeds_are_leased_leaves_them_due(whyshelf, papers):
    assert pressing_in(whyshelf, "reader.ingest.due:Lease", "__init__", "refresh") == (130, b"")
    whyshelf.run("refresh")
    assert_stored_once(papers)


@pytest.mark.only_on("sqlite")
def test_ctrl_c_inside_a_search_trigger_is_not_taken_for_a_database_error(whyshelf, tmp_path):
    star = {"id": "1", "title": "Tides", "alternate": [{"href": "http://127.0.0.1:9/1"}]}
    (stars := tmp_path / "starred.json").write_text(json.dumps({"items": [star]}))
    assert pressing_in(whyshelf, "reader.articles.index", "spaced", "import_starred", stars) == (130, b"")


@pytest.mark.parametrize(("sent", "status"), [(signal.SIGINT, 130), (signal.SIGTERM, 0)])
def test_serve_ends_quietly(whyshelf, user, hanging, sent, status):
    subscribe(user, hanging.url)
    with whyshelf.serving() as server:
        eventually(lambda: hanging.requests)
        server.send_signal(sent)
        assert server.wait(12) == status
    assert "Traceback" not in server.log.read_text()
