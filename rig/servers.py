"""PostgreSQL, Redis and Miniflux on free loopback ports, to be stopped and started at will."""

import os
import shutil
import signal
import subprocess
import tempfile
from contextlib import contextmanager, suppress
from glob import glob
from unittest import SkipTest

import psycopg
import redis
import requests

from rig.installation import PASSWORD, eventually, free_port


def program(name):
    path = os.pathsep.join([*glob("/usr/lib/postgresql/*/bin"), os.environ["PATH"]])
    if found := shutil.which(name, path=path):
        return found
    raise SkipTest(f"{name} is not installed")


class _Server:
    user = None

    def __enter__(self):
        self.port, self.folder = free_port(), tempfile.mkdtemp(prefix="whyshelf-server-")
        self.options = {"cwd": self.folder, "user": self.user, "stdout": subprocess.DEVNULL}
        self.prepare()
        self.start()
        return self

    def __exit__(self, *error):
        self.stop()
        shutil.rmtree(self.folder)

    def prepare(self):
        pass

    def start(self):
        self.process = subprocess.Popen(self.command(), stderr=subprocess.DEVNULL, **self.options)
        eventually(self.answers)

    def stop(self):
        """As a crash would."""
        self.process.send_signal(self.crash)
        self.process.wait()

    @contextmanager
    def away(self):
        self.stop()
        try:
            yield
        finally:
            self.start()


class PostgreSQL(_Server):
    user = "postgres" if os.geteuid() == 0 else None  # it refuses to run as root
    crash = signal.SIGQUIT

    @property
    def url(self):
        return f"postgres://whyshelf:swordfish@127.0.0.1:{self.port}/postgres"

    def prepare(self):
        command = [program("initdb"), "-D.", "-Uwhyshelf", "-Atrust", "-EUTF8", "--no-locale", "--no-sync"]
        shutil.chown(self.folder, self.user or os.geteuid())
        subprocess.run(command, check=True, **self.options)

    def command(self):
        return [program("postgres"), "-D.", "-h127.0.0.1", f"-p{self.port}", f"-k{self.folder}"]

    def connect(self):
        return psycopg.connect(self.url, autocommit=True)

    def rows(self, query):
        with self.connect() as connection:
            cursor = connection.execute(query)
            return cursor.fetchall() if cursor.description else []

    def one(self, query):
        return self.rows(query)[0][0]

    def answers(self):
        with suppress(psycopg.OperationalError):
            return self.one("SELECT true")


class Redis(_Server):
    crash = signal.SIGKILL

    @property
    def url(self):
        return f"redis://:swordfish@127.0.0.1:{self.port}/0"

    @property
    def client(self):
        return redis.Redis.from_url(self.url)

    def command(self):
        options = ["--bind", "127.0.0.1", "--port", str(self.port), "--requirepass", "swordfish"]
        return [program("redis-server"), *options, "--save", ""]

    def answers(self):
        with suppress(redis.ConnectionError):
            return self.client.ping()


class Miniflux(_Server):
    """With the account "ada". $MINIFLUX names the program, as `.ci/debian13 miniflux` prints it."""

    crash = signal.SIGKILL

    def __init__(self, database):
        self.database = database

    @property
    def url(self):
        return f"http://127.0.0.1:{self.port}"

    def prepare(self):
        self.options["env"] = {
            "DATABASE_URL": f"{self.database.url}?sslmode=disable",
            "LISTEN_ADDR": f"127.0.0.1:{self.port}",
            "BASE_URL": self.url,
            "ADMIN_USERNAME": "ada",
            "ADMIN_PASSWORD": PASSWORD,
            **dict.fromkeys(("RUN_MIGRATIONS", "CREATE_ADMIN", "DISABLE_SCHEDULER_SERVICE"), "1"),
        }

    def command(self):
        return [os.environ.get("MINIFLUX") or program("miniflux")]

    def api(self, method, path, **body):
        with requests.Session() as session:
            session.trust_env = False
            answer = session.request(method, f"{self.url}/v1/{path}", json=body, auth=("ada", PASSWORD))
        assert answer.ok, answer.text
        return answer.json() if answer.content else None

    def answers(self):
        with suppress(requests.ConnectionError):
            return self.api("GET", "me")
