"""Times an import of 2,000 feeds, the first half on hosts that accept a connection and never answer.

python -m benchmarks.hanging_hosts [--feeds-a-host N]
"""

import argparse
import os
import socket
import sqlite3
import tempfile
import time
from contextlib import closing

from benchmarks.newsroom import FeedServer, Newsroom
from rig.installation import Installation

EACH = 1000  # healthy feeds, and hanging ones
MOST_SECONDS = 180


def hanging_urls(listeners: list[socket.socket], feeds_a_host: int) -> list[str]:
    for host in range(-(-EACH // feeds_a_host)):
        listeners.append(socket.create_server((f"127.0.{2 + host // 250}.{1 + host % 250}", 0)))
    return ["http://{}:{}/{}".format(*listeners[n % len(listeners)].getsockname(), n) for n in range(EACH)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--feeds-a-host", type=int, default=1, help="of the hanging ones")
    server, listeners = FeedServer(hosts=100), []
    Newsroom(server, feeds=EACH, window=5, seed=1).publish(per_feed=5, over_hours=24)
    urls = [*hanging_urls(listeners, parser.parse_args().feeds_a_host), *server.urls.values()]
    outlines = "".join(f'<outline type="rss" xmlUrl="{url}"/>' for url in urls)
    with tempfile.TemporaryDirectory() as folder:
        app = Installation(folder, WHYSHELF_FETCH_NETWORKS="127.0.0.0/8", WHYSHELF_SIMILARITY_MODEL="off")
        (app.folder / "feeds.opml").write_text(f'<opml version="2.0"><body>{outlines}</body></opml>')
        app.with_owner().run("import_opml", "feeds.opml")
        with app.serving() as running, closing(sqlite3.connect(app.folder / "data/whyshelf.sqlite3")) as rows:
            start, arrived, files, marks = time.monotonic(), 0, 0, [EACH // 2, EACH * 9 // 10, EACH]
            while marks and time.monotonic() - start < MOST_SECONDS:
                time.sleep(0.25)
                [(arrived,)] = rows.execute("SELECT count(downloaded_at) FROM reader_feed")
                files = max(files, len(os.listdir(f"/proc/{running.pid}/fd")))
                while marks and arrived >= marks[0]:
                    print(f"{marks.pop(0)} healthy feeds after {time.monotonic() - start:.0f} s")
    print(f"{arrived} of {EACH} arrived, with at most {files} files open.")


if __name__ == "__main__":
    main()
