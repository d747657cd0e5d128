"""What is timed, and the installation that it is timed on."""

import json
import subprocess
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from benchmarks.client import Client
from benchmarks.newsroom import FeedServer
from rig.installation import PASSWORD, Installation

FEED = 5  # the id of one that is followed


class Row(NamedTuple):
    """`before` makes whatever the action needs and is not timed, so a row can be run without the others."""

    name: str
    action: Callable[[], object]
    before: Callable[[], object] = list
    runs: int = 20  # a first run is added and left out, unless this is 1
    until: Callable[[], object] | None = None  # in place of `runs`


@dataclass
class Bench:
    app: Installation
    publishers: FeedServer
    title: str = ""  # of its column
    rare: str = ""  # words to search for
    common: str = ""
    server: subprocess.Popen | None = None

    @cached_property
    def cards(self) -> list[dict]:
        return self.app.shelf(200)

    @cached_property
    def client(self) -> Client:
        return self.sign_in()

    def sign_in(self) -> Client:
        return Client(self.server.base).log_in("ada", PASSWORD)

    def python(self, code: str) -> str:
        return self.app.run("shell", "-v0", "-c", code).strip()

    def beside(self, name: str, **settings: str) -> Installation:
        """An empty installation."""
        settings |= {"WHYSHELF_FETCH_NETWORKS": "127.0.0.0/8", "WHYSHELF_SIMILARITY_MODEL": "off"}
        return Installation(self.app.folder / name, **settings).with_owner()

    def new_feed(self, name: str) -> str:
        items = "".join(f"<item><title>Item {n} of {name}</title></item>" for n in range(20))
        body = f'<rss version="2.0"><channel><title>{name}</title>{items}</channel></rss>'
        return self.publishers.publish(name, body.encode())

    def new_page(self, name: str) -> str:
        return self.publishers.publish(name, f"<html><title>{name}</title><body>{_text(self)}".encode())

    def stars(self, name: str, count: int) -> str:
        """Another reader's starred.json."""
        feed = self.new_feed(name)
        items = [
            {
                "title": f"Star {n} of {name}",
                "canonical": [{"href": f"{feed}/{n}"}],
                "summary": {"content": _text(self)},
                "origin": {"streamId": f"feed/{feed}"},
                "published": 1_700_000_000 + n,
            }
            for n in range(count)
        ]
        return json.dumps({"id": "user/-/state/com.google/starred", "items": items})

    def with_stars(self, name: str) -> Installation:
        other = self.beside(name)
        (other.folder / "starred.json").write_text(self.stars(name, 1000))
        other.run("import_starred", "starred.json")
        return other

    @contextmanager
    def other_reader(self, name: str) -> Iterator[dict[str, str]]:
        """Yields what is typed to copy from it."""
        password = (other := self.with_stars(name)).run("app_password", "import").strip()
        with other.serving() as server:
            yield {"address": server.base, "login": "ada", "password": password}


def _text(bench: Bench) -> str:
    return "".join(f"<p>{' '.join(card['title'] for card in bench.cards[n::25])}.</p>" for n in range(6))
