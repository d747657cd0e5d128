"""Publishers on loopback, with seeded synthetic feeds: Zipf-distributed words, 3 kB of HTML an article."""

import hashlib
import itertools
import random
import threading
import time
from email.utils import formatdate
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import quote

SEARCH_WORD = "zeppelin"  # in one article of fifty


class FeedServer:
    """Serves bytes with ETags on several loopback addresses, so that per-host limits act as in real use."""

    def __init__(self, hosts: int = 20) -> None:
        self.urls: dict[str, str] = {}
        self._pages: dict[str, tuple[bytes, str]] = {}
        pages = self._pages

        class Handler(BaseHTTPRequestHandler):
            protocol_version = "HTTP/1.1"
            disable_nagle_algorithm = True

            def do_GET(self) -> None:
                body, etag = pages.get(self.path, (b"", ""))
                unchanged = self.headers.get("If-None-Match") == etag
                self.send_response(304 if unchanged else 200 if etag else 404)
                self.send_header("Content-Type", "application/xml")
                self.send_header("Content-Length", "0" if unchanged else str(len(body)))
                self.send_header("ETag", etag)
                self.end_headers()
                self.wfile.write(b"" if unchanged else body)

            def log_message(self, *args: object) -> None:
                pass

        self._servers = [ThreadingHTTPServer((f"127.0.1.{n + 1}", 0), Handler) for n in range(hosts)]
        for server in self._servers:
            threading.Thread(target=server.serve_forever, daemon=True).start()

    def url(self, name: str) -> str:
        host, port = self._servers[len(self.urls) % len(self._servers)].server_address[:2]
        return self.urls.setdefault(name, f"http://{host}:{port}/{quote(name)}")

    def publish(self, name: str, body: bytes) -> str:
        self._pages[f"/{quote(name)}"] = (body, f'"{hashlib.sha1(body).hexdigest()}"')
        return self.url(name)

    def body(self, name: str) -> bytes:
        return self._pages[f"/{quote(name)}"][0]

    def opml(self, folders: int = 0) -> str:
        rows = [f'<outline type="rss" xmlUrl="{url}"/>' for url in self.urls.values()]
        nested = [f'<outline text="Folder{n}">{"".join(rows[n::folders])}</outline>' for n in range(folders)]
        return (
            f'<?xml version="1.0"?><opml version="2.0"><head/><body>{"".join(nested or rows)}</body></opml>'
        )


class Captured:
    """Real feed files in place of a newsroom. Each later edition changes every file and adds no article."""

    articles, search_word = None, "time"

    def __init__(self, server: FeedServer, folder: Path) -> None:
        self._server, self._files, self._tail = server, sorted(folder.iterdir()), b""

    def publish(self, per_feed: int, over_hours: float) -> None:
        for path in self._files:
            self._server.publish(path.name, path.read_bytes() + self._tail)
        self._tail += b"\n"


class Newsroom:
    """`feeds` feeds, each of which lists its newest `window` articles."""

    search_word = SEARCH_WORD

    def __init__(self, server: FeedServer, feeds: int, window: int, seed: int) -> None:
        self._server, self._window, self._random = server, window, random.Random(seed)
        syllables = [consonant + vowel for consonant in "bcdfghklmnprstvz" for vowel in "aeiou"]
        lengths = (self._random.randint(2, 4) for _ in range(20_000))
        self.vocabulary = ["".join(self._random.choices(syllables, k=length)) for length in lengths]
        self._frequency = list(itertools.accumulate(1 / rank for rank in range(1, 20_001)))
        self._items: list[list[str]] = [[] for _ in range(feeds)]
        self.articles = 0

    def publish(self, per_feed: int, over_hours: float) -> None:
        """Add articles to every feed, dated evenly over the past hours."""
        for feed, items in enumerate(self._items):
            site = self._server.url(name := f"feed-{feed}.xml").removesuffix(".xml")
            for remaining in range(per_feed, 0, -1):
                age = (remaining - self._random.random()) / per_feed * over_hours * 3600
                items.insert(0, self._item(f"{site}/{self.articles}", time.time() - age))
            del items[self._window :]
            head = f"<title>Feed {feed}</title><link>{site}</link><language>en</language>"
            self._server.publish(
                name, f'<rss version="2.0"><channel>{head}{"".join(items)}</channel></rss>'.encode()
            )

    def _words(self, count: int) -> str:
        return " ".join(self._random.choices(self.vocabulary, cum_weights=self._frequency, k=count))

    def _item(self, link: str, published: float) -> str:
        self.articles += 1
        words = self._words
        body = "".join(
            f'<p>{words(30)} <a href="{link}/{n}">{words(2)}</a> <b>{words(2)}</b> {words(29)}.</p>'
            for n in range(6)
        )
        if self.articles % 50 == 0:
            body += f"<p>{SEARCH_WORD}</p>"
        return (
            f"<item><title>{words(8).capitalize()}</title><link>{link}</link><guid>{link}</guid>"
            f"<pubDate>{formatdate(published, usegmt=True)}</pubDate><category>{words(1)}</category>"
            f"<description><![CDATA[{body}]]></description></item>"
        )
