"""The real RSS Guard 4, without a screen, against a real server."""

import json
import os
import shutil
import sqlite3
import subprocess
from base64 import b64encode
from contextlib import closing, contextmanager, suppress
from datetime import timedelta
from itertools import accumulate
from operator import xor
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.parse import urlsplit

import pytest
from django.test.testcases import LiveServerThread
from django.utils import timezone

from reader.articles.events import record
from reader.ingest.store import ingest
from reader.subscriptions.following import unsubscribe
from reader.sync import clients
from rig.installation import eventually
from tests.reading import article, follow
from tests.site import rss

# It asks Google for icons, so the server is also its proxy, and passes nothing on.
CONFIG = """
[main]
update_on_start=false
[feeds]
feeds_update_on_startup=true
feeds_update_on_startup_delay=0.5
[proxy]
proxy_type=3
host=127.0.0.1
port={port}
"""


# Its web engine does not start as root.
OWNER = 65534 if os.getuid() == 0 else os.getuid()


@pytest.fixture
def home():
    """Not `tmp_path`, which no other user can enter."""
    with TemporaryDirectory() as folder:
        yield Path(folder)


@pytest.fixture
def port(transactional_db):
    def as_proxy(application):
        def answer(environ, start_response):  # a proxy is asked for a whole address
            return application(environ | {"PATH_INFO": urlsplit(environ["PATH_INFO"]).path}, start_response)

        return answer

    server = LiveServerThread("127.0.0.1", as_proxy)
    server.start()
    server.is_ready.wait()
    server.httpd.daemon_threads = False  # its last requests must end before the tables are emptied
    yield server.port
    server.terminate()


def scrambled(password):
    """As it stores a password, when every byte of its key is 1."""
    return b64encode(
        b"\3\0" + bytes(accumulate((byte ^ 1 for byte in b"\0" + password.encode()), xor))
    ).decode()


def test_rss_guard_syncs_as_a_freshrss_account(port, user, home):
    if not (program := shutil.which("rssguard")):
        pytest.skip("RSS Guard is not on PATH")
    north, west = follow(user, "north", 3, folder="Science / Sky"), follow(user, "west", 2)
    record(user, article("west 0"), "saved")
    unsubscribe(west.subscriptions.get())
    (config := home / "config").mkdir()
    (config / "config.ini").write_text(CONFIG.format(port=port))
    (config / "key.private").write_text(str(0x0101010101010101))
    database = home / "database" / "database.db"
    for path in home, *home.rglob("*"):
        os.chown(path, OWNER, -1)

    @contextmanager
    def running():
        env = {
            "HOME": str(home),
            "TMPDIR": str(home),
            "QT_QPA_PLATFORM": "offscreen",
            "LANG": "C.UTF-8",
        }
        process = subprocess.Popen(
            [program, "--data", home, "--no-single-instance"], env=env, cwd=home, user=OWNER
        )
        try:
            yield
        finally:
            process.kill()
            process.wait()

    def rows(query):
        with (
            suppress(sqlite3.OperationalError),
            closing(sqlite3.connect(f"file:{database}?mode=rw", uri=True)) as db,
        ):
            return sorted(db.execute(query))

    def articles():
        return rows("SELECT title, is_read, is_important FROM Messages WHERE feed != 'feed/top-picks'")

    with running():  # it makes its tables one at a time, and this is the last
        eventually(lambda: rows("SELECT name FROM sqlite_master WHERE name = 'LabelsInMessages'"))
    account = {"service": 1, "url": f"http://127.0.0.1:{port}", "username": "ada", "batch_size": 100}
    account |= {"password": scrambled(clients.create(user, "desk")), "intelligent_synchronization": True}
    with closing(sqlite3.connect(database)) as db, db:
        db.execute("INSERT INTO Accounts (type, custom_data) VALUES ('greader', ?)", [json.dumps(account)])
    with running():
        eventually(lambda: len(rows("SELECT id FROM Feeds") or []) == 3)
    assert rows("SELECT title FROM Categories") == [("Science ／ Sky",)]

    expected = [("north 0", 0, 0), ("north 1", 0, 0), ("north 2", 0, 0), ("west 0", 1, 1)]
    with running():
        eventually(lambda: articles() == expected)
    ingest(north, rss({"title": "Backdated", "pubDate": timezone.now() - timedelta(days=9)}))
    record(user, article("north 0"), "read")
    with running():
        eventually(lambda: articles() == [("Backdated", 0, 0), ("north 0", 1, 0), *expected[1:]])
