"""Times Whyshelf and Miniflux on the same 200 synthetic feeds of 50 articles. Miniflux needs PostgreSQL.

python benchmarks/race.py PATH_TO_MINIFLUX [--real FOLDER]

With --real, the feeds are the files in a folder. "Read and return" opens the top article, which marks it
read, pauses, and loads the front page again; the pause is not counted.
"""

import argparse
import base64
import re
import subprocess
import tempfile
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from itertools import count
from pathlib import Path
from statistics import median

from benchmarks.client import Client, seconds
from benchmarks.newsroom import Captured, FeedServer, Newsroom
from rig.installation import PASSWORD, Installation, eventually, free_port
from rig.servers import PostgreSQL

Timings = dict[str, float]
Publisher = Newsroom | Captured


def time_page(client: Client, path: Callable[[], str]) -> float:
    assert client.request(path()).count("<article") == 25
    return median([seconds(lambda: client.request(path())) for _ in range(43)][3:])


def time_reading(client: Client, front: str, read_top: Callable[[str], object]) -> float:
    rounds = []
    for _ in range(15):
        reading = seconds(partial(read_top, client.request(front)))
        time.sleep(0.5)
        rounds.append(reading + seconds(lambda: client.request(front)))
    return median(rounds)


def time_refreshes(refresh: Callable[[], float], newsroom: Publisher) -> Timings:
    timings = {"First ingest": refresh(), "Refresh, nothing new": min(refresh(), refresh())}
    newsroom.publish(per_feed=2, over_hours=1)
    return timings | {"Refresh, 2 new a feed" if newsroom.articles else "Refresh, files changed": refresh()}


def check_stored(stored: int, newsroom: Publisher) -> None:
    """Readers differ on which items of real files are repeats, so those are not counted."""
    assert stored == newsroom.articles if newsroom.articles else stored > 0


def race_miniflux(program: str, server: FeedServer, newsroom: Publisher) -> Timings:
    with PostgreSQL() as database:
        address = f"127.0.0.1:{free_port()}"
        env = {
            "DATABASE_URL": f"{database.url}?sslmode=disable",
            "LISTEN_ADDR": address,
            "RUN_MIGRATIONS": "1",
        }
        env |= {
            "CREATE_ADMIN": "1",
            "ADMIN_USERNAME": "ada",
            "ADMIN_PASSWORD": PASSWORD,
            "LOG_LEVEL": "error",
        }
        env |= {"DISABLE_SCHEDULER_SERVICE": "1", "BATCH_SIZE": "100000", "MEDIA_PROXY_MODE": "none"}
        process, client = subprocess.Popen([program], env=env), Client(f"http://{address}")

        def answers() -> object:
            with suppress(OSError):
                return client.request("/")

        def refresh() -> float:
            database.rows("UPDATE feeds SET next_check_at = now() - interval '1 hour'")
            return seconds(lambda: subprocess.run([program, "-refresh-feeds"], env=env, check=True))

        try:
            eventually(answers)
            basic = "Basic " + base64.b64encode(f"ada:{PASSWORD}".encode()).decode()
            client.request("/v1/import", server.opml(), Authorization=basic)
            client.request("/v1/users/1", '{"entries_per_page": 25}', "PUT", Authorization=basic)
            timings = time_refreshes(refresh, newsroom)
            check_stored(database.one("SELECT count(*) FROM entries"), newsroom)
            database.rows("VACUUM ANALYZE")
            client.log_in("ada", PASSWORD, "/", "/login")
            front = time_page(client, lambda: "/unread")
            pages = dict.fromkeys(("Front page", "Front page, drawn afresh", "Less like this"), front)
            pages["Search"] = time_page(client, lambda: f"/search?q={newsroom.search_word}")
            top = re.compile(r'href="(/unread/entry/\d+)')
            reading = time_reading(client, "/unread", lambda page: client.request(top.search(page)[1]))
            return timings | pages | {"Read and return": reading}
        finally:
            process.terminate()
            process.wait()


def read_top_card(client: Client, page: str) -> None:
    article = re.search(r'href="/articles/(\d+)/', page[page.index("<article") :])[1]
    client.request(f"/articles/{article}/")
    client.press("/mark/", mark=f"{article} read on")


def race_whyshelf(server: FeedServer, newsroom: Publisher) -> Timings:
    with tempfile.TemporaryDirectory() as folder:
        app = Installation(folder, WHYSHELF_FETCH_NETWORKS="127.0.0.0/8", WHYSHELF_SIMILARITY_MODEL="off")
        (app.folder / "feeds.opml").write_text(server.opml())
        app.with_owner().run("import_opml", "feeds.opml")
        timings = time_refreshes(lambda: seconds(lambda: app.run("refresh", "--all")), newsroom)
        check_stored(app.run("export").count('{"type":"article"'), newsroom)
        for card in app.shelf()[::3]:
            app.run("mark", card["id"], "saved")
        terms = (term for card in app.shelf() for term in card["why"]["terms"] if term["value"] > 0)
        keys = list(dict.fromkeys(term["key"] for term in terms if term["key"].startswith("kw:")))[:15]
        with app.serving() as running:
            client, numbers = Client(running.base).log_in("ada", PASSWORD), count()
            timings["Front page"] = time_page(client, lambda: "/")
            # No article has such an id, so this is the front page under an address that was never kept.
            timings["Front page, drawn afresh"] = time_page(client, lambda: f"/?seen=zzzzzz{next(numbers)}")
            timings["Search"] = time_page(client, lambda: f"/search/?q={newsroom.search_word}")
            timings["Read and return"] = time_reading(client, "/", partial(read_top_card, client))
            press = partial(client.press_on, client.edition(), "/teach/", action="less")
            clicks = [seconds(partial(press, key=key)) for key in keys]
        return timings | {"Less like this": median(clicks)}


def published(seed: int, real: Path | None = None) -> tuple[FeedServer, Publisher]:
    server = FeedServer()
    newsroom = Captured(server, real) if real else Newsroom(server, feeds=200, window=50, seed=seed)
    newsroom.publish(per_feed=50, over_hours=6 * 24)
    return server, newsroom


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("miniflux")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--real", type=Path, metavar="FOLDER", help="feed files, in place of synthetic feeds")
    options = parser.parse_args()
    theirs = race_miniflux(options.miniflux, *published(options.seed, options.real))
    print(f"{'ms':28}{'Miniflux':>10}{'Whyshelf':>10}{'ratio':>8}")
    for job, ours in race_whyshelf(*published(options.seed, options.real)).items():
        print(f"{job:28}{theirs[job] * 1e3:10.1f}{ours * 1e3:10.1f}{theirs[job] / ours:8.2f}")
    print("Miniflux has no “less like this”, so that row is set against its front page.")


if __name__ == "__main__":
    main()
