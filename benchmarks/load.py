"""50 users and 2,000 feeds on PostgreSQL and Redis, with 20 readers at once while every feed is refreshed.

python -m benchmarks.load [--pause SECONDS]
"""

import argparse
import random
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

from benchmarks.client import Client, resident_megabytes, seconds
from benchmarks.newsroom import FeedServer, Newsroom
from benchmarks.traffic import Traffic
from rig.installation import PASSWORD, Installation, eventually
from rig.servers import PostgreSQL, Redis

USERS, FEEDS, READERS = 50, 2000, 20
POPULAR, FOLLOWED = 200, 60  # besides a fiftieth of all feeds, each user follows 60 of the 200 popular ones
OLD, NEW = 5, 2  # articles a feed, before and during the measurement
LONGEST = 900  # seconds, for each phase

ACCOUNTS = """
from django.contrib.auth.hashers import make_password
from reader.subscriptions.following import subscribe
from reader.models import User

password = make_password({password!r})
for number, urls in enumerate({follows!r}):
    user = User.objects.create(username=f"reader{{number}}", password=password)
    for url in urls:
        subscribe(user, url)
"""


def populate(whyshelf: Installation) -> Newsroom:
    publishers, chance = FeedServer(), random.Random(1)
    newsroom = Newsroom(publishers, FEEDS, OLD + NEW, seed=1)
    newsroom.publish(OLD, over_hours=72)
    urls = list(publishers.urls.values())
    follows = [urls[number::USERS] + chance.sample(urls[:POPULAR], FOLLOWED) for number in range(USERS)]
    (whyshelf.folder / "accounts.py").write_text(ACCOUNTS.format(password=PASSWORD, follows=follows))
    whyshelf.run("migrate")
    whyshelf.run("shell", "-c", "exec(open('accounts.py').read())")
    took = seconds(lambda: whyshelf.run("refresh"))
    print(f"First refresh, with every shelf ranked: {newsroom.articles} articles in {took:.0f} s", flush=True)
    return newsroom


def measure(whyshelf: Installation, database: PostgreSQL, stack: ExitStack, pause: float) -> bool:
    newsroom, traffic = populate(whyshelf), Traffic()
    servers = [stack.enter_context(whyshelf.serving()) for _ in range(2)]
    workers = [stack.enter_context(whyshelf.celery(role)) for role in ("worker", "worker", "beat")]
    clients = [Client(servers[n % 2].base).log_in(f"reader{n}", PASSWORD) for n in range(READERS)]
    newsroom.publish(NEW, over_hours=1)
    database.rows("UPDATE reader_feed SET next_fetch_at = now()")
    clients[0].press("/feeds/refresh/")
    start, refreshing, connections = time.monotonic(), True, 0

    def read(number: int) -> None:
        chance = random.Random(number)
        while refreshing:
            traffic.sitting(clients[number], chance, pause)

    with ThreadPoolExecutor(READERS) as threads:
        readers = threads.map(read, range(READERS))
        try:
            while database.one("SELECT count(*) FROM reader_feed WHERE next_fetch_at <= now()"):
                connections = max(connections, database.one("SELECT sum(numbackends) FROM pg_stat_database"))
                assert time.monotonic() < start + LONGEST, "the refresh did not finish"
                time.sleep(1)
        finally:
            refreshing, took = False, time.monotonic() - start
        list(readers)
    behind = "SELECT count(*) FROM reader_shelf WHERE explained_version < version"
    settling = seconds(lambda: eventually(lambda: time.sleep(1) or not database.one(behind), LONGEST))

    traffic.report()
    stored = database.one("SELECT count(*) FROM reader_article")
    logs = [line for process in servers + workers for line in process.log.read_text().splitlines()]
    complaints = [line for line in logs if " ERROR " in line or " WARNING " in line]
    print(f"Errors and warnings in the logs: {len(complaints)}", *complaints[:10], sep="\n")
    print(f"Refresh: {took:.0f} s; every shelf explained {settling:.0f} s later")
    print(f"Articles stored: {stored} of {newsroom.articles}. Most database connections: {connections}")
    memory = ", ".join(f"{resident_megabytes(process.pid):.0f}" for process in servers + workers)
    print(f"Memory of web, web, worker, worker and beat: {memory} MB")
    return not (traffic.errors or complaints) and stored == newsroom.articles


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pause", type=float, default=1, help="a reader's mean time between two requests")
    options = parser.parse_args()
    with ExitStack() as stack:
        database, redis = stack.enter_context(PostgreSQL()), stack.enter_context(Redis())
        installation = Installation(
            stack.enter_context(tempfile.TemporaryDirectory()),
            DATABASE_URL=database.url,
            REDIS_URL=redis.url,
            WHYSHELF_FETCH_NETWORKS="127.0.0.0/8",
            WHYSHELF_SIMILARITY_MODEL="off",
        )
        raise SystemExit(not measure(installation, database, stack, options.pause))
