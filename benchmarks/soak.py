"""Memory of one `whyshelf serve` on SQLite, while feeds publish and a reader reads.

python -m benchmarks.soak [--minutes 15] [--model]
"""

import argparse
import os
import random
import sqlite3
import tempfile
import time
from contextlib import closing
from pathlib import Path

from benchmarks.client import Client, resident_megabytes
from benchmarks.newsroom import FeedServer, Newsroom
from benchmarks.traffic import Traffic
from rig.installation import PASSWORD, Installation

FEEDS, WINDOW = 100, 20


def soak(whyshelf: Installation, minutes: int) -> bool:
    publishers = FeedServer()
    newsroom = Newsroom(publishers, FEEDS, WINDOW, seed=1)
    newsroom.publish(WINDOW, over_hours=72)
    (opml := whyshelf.folder / "feeds.opml").write_text(publishers.opml())
    whyshelf.with_owner().run("import_opml", opml)
    whyshelf.run("refresh")
    traffic, chance = Traffic(), random.Random(1)
    with whyshelf.serving() as server:
        client, start = Client(server.base).log_in("ada", PASSWORD), time.monotonic()
        print("| Minute | Articles | Memory, MB | Threads | Open files |\n|---|---|---|---|---|")
        for minute in range(1, minutes + 1):
            newsroom.publish(1, over_hours=1 / 60)
            client.press("/feeds/refresh/")
            while time.monotonic() < start + 60 * minute:
                traffic.sitting(client, chance, pause=0.5)
            with closing(sqlite3.connect(whyshelf.folder / "data/whyshelf.sqlite3")) as database:
                [(articles,)] = database.execute("SELECT count(*) FROM reader_article")
            threads, files = (len(os.listdir(f"/proc/{server.pid}/{kind}")) for kind in ("task", "fd"))
            memory = resident_megabytes(server.pid)
            print(f"| {minute} | {articles} | {memory:.0f} | {threads} | {files} |", flush=True)
    traffic.report()
    complaints = server.log.read_text().count(" ERROR ")
    print(f"Errors in the log: {complaints}. Articles stored: {articles} of {newsroom.articles}.")
    return not (traffic.errors or complaints) and articles == newsroom.articles


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--minutes", type=int, default=15)
    parser.add_argument("--model", action="store_true", help="with the default similarity model")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        installation = Installation(
            Path(folder),
            REDIS_URL="",
            WHYSHELF_FETCH_NETWORKS="127.0.0.0/8",
            WHYSHELF_SIMILARITY_MODEL="" if options.model else "off",
        )
        raise SystemExit(not soak(installation, options.minutes))
