"""Time and peak memory of `import_reader` from a real Miniflux. $MINIFLUX names the program.

Run as `python -m benchmarks.moving_in [ENTRIES ...]`.
"""

import os
import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from rig.installation import PASSWORD, Installation
from rig.servers import Miniflux, PostgreSQL

FEEDS, WORDS_AN_ENTRY = 200, 300
WORDS = (Path(__file__).parents[1] / "reader/similarity/subjects.txt").read_text().split()


def fill(database, entries):
    """One entry in fifty is starred, and one in ten unread. Nothing is fetched."""
    chance = random.Random(1)

    def words(count):
        return " ".join(chance.choices(WORDS, k=count))

    database.rows(
        "INSERT INTO feeds (id, user_id, category_id, title, feed_url, site_url)"
        " SELECT n, 1, 1, 'Feed ' || n, 'http://127.0.0.1:9/' || n, ''"
        f" FROM generate_series(1, {FEEDS}) n"
    )
    columns = "user_id, feed_id, hash, published_at, changed_at, title, url, author, content, status, starred"
    with (
        database.connect() as connection,
        connection.cursor().copy(f"COPY entries ({columns}) FROM STDIN") as copy,
    ):
        for n in range(entries):
            date = time.strftime("%F %T+00", time.gmtime(time.time() - 600 * (entries - n)))
            content = "".join(f"<p>{words(50)}</p>" for _ in range(WORDS_AN_ENTRY // 50))
            status = "unread" if n > 0.9 * entries else "read"
            link = f"https://feed{n % FEEDS}.example/{n}"
            copy.write_row(
                [1, 1 + n % FEEDS, n, date, date, words(8), link, "", content, status, n % 50 == 0]
            )


def measure(entries):
    with PostgreSQL() as database, Miniflux(database) as miniflux, tempfile.TemporaryDirectory() as folder:
        fill(database, entries)
        database.rows("ANALYZE")
        app = Installation(folder, WHYSHELF_FETCH_NETWORKS="127.0.0.1/32", WHYSHELF_SIMILARITY_MODEL="off")
        command = [*app.with_owner().command, "import_reader", miniflux.url, "--login", "ada"]
        start = time.perf_counter()
        with subprocess.Popen(command, env=app.env, stdin=subprocess.PIPE, text=True) as process:
            process.stdin.write(PASSWORD)
            process.stdin.close()
            _, status, usage = os.wait4(process.pid, 0)
        assert status == 0
        print(
            f"{entries:,} entries: {time.perf_counter() - start:.0f} s,"
            f" {usage.ru_utime + usage.ru_stime:.0f} s of CPU,"
            f" {usage.ru_maxrss / 1000:.0f} MB in the largest process",
            flush=True,
        )


if __name__ == "__main__":
    for size in map(int, sys.argv[1:] or [5_000, 50_000]):
        measure(size)
