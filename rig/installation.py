"""Whyshelf as its users run it: real commands and a real server, on a scratch data folder."""

import json
import os
import re
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

PASSWORD = "correct-horse-battery"


def free_port():
    """It is left in TIME_WAIT: for a minute a server can bind it, but nobody else is given it."""
    with socket.create_server(("127.0.0.1", 0)) as probe, socket.create_connection(probe.getsockname()):
        probe.accept()[0].close()
        return probe.getsockname()[1]


def eventually(check, seconds=60):
    """The first true value that `check` returns."""
    deadline = time.monotonic() + seconds
    while not (result := check()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.05)
    return result


class Installation:
    def __init__(self, folder, command=None, **env):
        self.folder = Path(folder)
        self.folder.mkdir(parents=True, exist_ok=True)
        self.command = command or [str(Path(sys.executable).with_name("whyshelf"))]
        self.env = os.environ | {"WHYSHELF_DATA_DIR": str(self.folder / "data"), "DATABASE_URL": ""} | env
        self.env.pop("DJANGO_SETTINGS_MODULE", None)

    def attempt(self, *args):
        command = [*self.command, *map(str, args)]
        return subprocess.run(command, env=self.env, cwd=self.folder, capture_output=True, text=True)

    def run(self, *args):
        done = self.attempt(*args)
        assert done.returncode == 0, done.stderr
        return done.stdout

    def with_owner(self, name="ada"):
        self.env["DJANGO_SUPERUSER_PASSWORD"] = PASSWORD
        self.run("migrate")
        self.run("createsuperuser", "--noinput", "--username", name, "--email", "")
        return self

    def shelf(self, limit=25):
        return json.loads(self.run("shelf", "--json", "--limit", limit))

    @contextmanager
    def running(self, *command):
        """Yields the process, with its `log` file."""
        with tempfile.NamedTemporaryFile(dir=self.folder, suffix=".log", delete=False) as output:
            process = subprocess.Popen(command, env=self.env, cwd=self.folder, stdout=output, stderr=output)
        process.log = Path(output.name)
        try:
            yield process
        finally:
            process.terminate()
            try:
                process.wait(30)
            finally:
                process.kill()

    def celery(self, role):
        return self.running(Path(self.command[0]).with_name("celery"), "-A", "reader", role)

    @contextmanager
    def serving(self, *args):
        """Yields the server's process, with its `base` address and `welcome` link."""
        port = free_port()
        with self.running(*self.command, "serve", "--port", str(port), *args) as server:
            log = server.log
            eventually(lambda: "Whyshelf is at" in log.read_text() or server.poll() is not None)
            assert server.poll() is None, log.read_text()
            server.base = f"http://127.0.0.1:{port}"
            server.welcome = lambda: eventually(lambda: re.search(r"http\S+/welcome/\S+", log.read_text()))[0]
            yield server
