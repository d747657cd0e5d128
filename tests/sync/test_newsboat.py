"""The real Newsboat, in a pseudo-terminal, against a real server."""

import os
import pty
import re
import select
import shutil
import subprocess
import time

import pytest

from reader.models import Event
from tests.reading import follow

OLDEST = (2, 24)  # the first with a FreshRSS source


@pytest.fixture
def program():
    if not (path := os.environ.get("NEWSBOAT") or shutil.which("newsboat")):
        pytest.skip("Newsboat is not on PATH, and NEWSBOAT is not set")
    version = re.search(r"(\d+)\.(\d+)", subprocess.run([path, "-v"], capture_output=True, text=True).stdout)
    if tuple(map(int, version.groups())) < OLDEST:
        pytest.skip(f"Newsboat {version[0]} is too old to sync")
    return path


def test_newsboat_reads_stars_and_marks_all(program, live_server, user, api, tmp_path):
    follow(user, "north", 3)
    follow(user, "south", 2)
    (tmp_path / "urls").touch()
    (tmp_path / "config").write_text(
        f"""urls-source "freshrss"
        freshrss-url "{live_server.url}"
        freshrss-login "ada"
        freshrss-password "{api.password}"
        freshrss-flag-star "s"
        freshrss-show-special-feeds no
        confirm-mark-feed-read no
        """
    )
    command = [program, "-C", "config", "-u", "urls", "-c", "cache.db"]
    options = {"cwd": tmp_path, "env": {"HOME": str(tmp_path), "TERM": "xterm", "LANG": "C.UTF-8"}}
    printed = subprocess.run(
        [*command, "-x", "reload", "print-unread"], capture_output=True, text=True, timeout=60, **options
    )
    assert printed.stdout.strip() == "10 unread articles"  # each of the five is also a pick

    terminal, its_side = pty.openpty()

    def press(keys, *, shows="", stores=None):
        os.write(terminal, keys.encode())
        screen, deadline = b"", time.monotonic() + 60
        while shows.encode() not in screen or (
            stores and set(Event.objects.values_list("article__title", "kind")) != stores
        ):
            assert time.monotonic() < deadline, screen.decode(errors="replace")
            if select.select([terminal], [], [], 0.05)[0]:
                screen += os.read(terminal, 65536)

    newsboat = subprocess.Popen(command, stdin=its_side, stdout=its_side, stderr=its_side, **options)
    try:
        press("", shows="Top picks")
        press("\n", shows="south 0")
        read = {(user.picks.get(rank=1).article.title, "read")}
        press("\n", shows="It is recent")
        starred = read | {(title, "saved") for title, _ in read}
        press("\x05s\n", stores=starred)  # Ctrl-E edits the flags; the read is sent at this next key
        press("q", shows="north 2")
        press("q", shows="Your feeds")
        swept = {
            (f"north {number}", "skipped") for number in range(3) if (f"north {number}", "read") not in read
        }
        press(":2\nA", stores=starred | swept)
    finally:
        newsboat.kill()
        newsboat.wait()
        os.close(terminal)
        os.close(its_side)
