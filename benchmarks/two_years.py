"""Day 730 against day 90 of a reader with 300 feeds, 1,000 articles a day and 89,000 that are not purged.

python -m benchmarks.two_years [--opened 30] [--keep FOLDER]

Times are processor time. No worker runs, so each request does all its own work.
"""

import argparse
import json
import random
import tempfile
import time
from collections.abc import Callable, Iterator
from datetime import timedelta
from itertools import accumulate
from os import getpid
from pathlib import Path
from statistics import median
from typing import Any

from benchmarks.client import resident_megabytes
from rig.installation import Installation

FEEDS, A_DAY, LIVE_DAYS, RUNS, STARTS = 300, 1000, 89, 9, 3
WORDS, KEYWORDS, AUTHORS = 200_000, 16, 5000
SKIPPED = 0.8  # of the articles that were not opened


def build(days: int, opened: int) -> None:
    """Inside `whyshelf shell`. The live articles are the same, however many days lie before them."""
    from django.db import transaction
    from django.utils import timezone

    from reader.models import Article, Body, Copy, Event, Feed, Subscription, User
    from reader.models.writing import insert

    user, now = User.objects.get(), timezone.now()
    frequency = list(accumulate(1 / rank for rank in range(1, WORDS + 1)))
    with transaction.atomic():
        feeds = Feed.objects.bulk_create(
            Feed(url=f"https://site{n}.example/feed", title=f"Feed {n}", language="en", revision=1)
            for n in range(FEEDS)
        )
        Feed.objects.update(next_fetch_at=None, fetched_at=now)
        Subscription.objects.bulk_create(
            Subscription(user=user, feed=feed, folder=f"Folder{feed.pk % 8}", grouped=days * A_DAY)
            for feed in feeds
        )
        for ago in reversed(range(days)):
            chance, purged, articles = random.Random(ago), ago >= LIVE_DAYS, []
            for n in range(A_DAY):
                feed, author = chance.choice(feeds).pk, f"Author {chance.randrange(AUTHORS)}"
                words = [
                    f"w{word}x" for word in chance.choices(range(WORDS), cum_weights=frequency, k=KEYWORDS)
                ]
                features = [f"outlet:site{feed}.example", f"author:{author}", *(f"kw:{w}" for w in words)]
                at = now - timedelta(days=ago + 1 - n / A_DAY)
                articles.append(
                    {"feed_id": feed, "revision": 1, "title": " ".join(words[:8]), "author": author}
                    | {"link": f"https://site{feed}.example/{ago}/{n}", "published": at, "first_seen": at}
                    | {"summary": "" if purged else " ".join(words), "purged": purged}
                    | {"features": "\n".join(dict.fromkeys(features))}
                )
            bodies, copies, events = [], [], []
            for pk, article in zip(insert(Article, articles), articles, strict=True):
                title, text = article["title"], article["summary"] or article["title"]
                own = {"user_id": user.pk, "article_id": pk}
                # Half of what is opened comes from a tenth of the feeds.
                if chance.random() < opened / A_DAY * (5 if article["feed_id"] % 10 == 0 else 5 / 9):
                    kinds = ["read", *["saved"] * (chance.random() < 0.1)]
                    version = {"title": title, "summary": "", "image": "", "content": text, "enclosures": []}
                    copies += [own | {"title": title, "text": text, "versions": [version]}] * purged
                else:
                    kinds = ["skipped"] * (ago > 0 and chance.random() < SKIPPED)
                events += [own | {"kind": kind, "at": article["published"], "version": 1} for kind in kinds]
                bodies += [{"article_id": pk, "title": title, "text": text, "content": text}] * (not purged)
            for model, rows in (Body, bodies), (Copy, copies), (Event, events):
                insert(model, rows)


def signed_in() -> Any:
    from django.test import Client

    from reader.models import User

    client = Client(SERVER_NAME="localhost")
    client.force_login(User.objects.get(), "reader.web.sessions.SignedIn")
    return client


def milliseconds(action: Callable[[], Any]) -> float:
    start = time.process_time()
    assert action().status_code == 200
    return 1000 * (time.process_time() - start)


def start() -> dict[str, float]:
    """The first shelf of this process."""
    client = signed_in()
    client.get("/login/")  # which imports the views, as a server does before it listens
    return {"The first shelf, ms": milliseconds(lambda: client.get("/"))} | {
        "Memory after it, MB": resident_megabytes(getpid())
    }


def use() -> dict[str, float]:
    from reader.models import User
    from reader.ranking.shelf import bring_up_to_date, top_cards

    user, client = User.objects.get(), signed_in()
    cards = top_cards(user, 75)
    keys = iter(sorted({t["key"] for card in cards for t in card.why["terms"] if t["key"][:3] == "kw:"}))

    def press(path: str, **form: str) -> Any:
        return client.post(path, form | {"shown": ""}, headers={"HX-Request": "true"})

    def timed(action: Callable[[], Any], before: Callable[[], object]) -> float:
        return median((before(), milliseconds(action))[1] for _ in range(RUNS))

    def mark_unread() -> None:
        press("/mark/", mark=f"{(pk := cards.pop().article_id)} read on")
        bring_up_to_date(user)
        client.post("/mark/", {"mark": f"{pk} read off"})

    found = {
        "Less like this, ms": timed(
            lambda: press("/teach/", key=next(keys), action="less"), lambda: bring_up_to_date(user)
        ),
        "The shelf after marking one unread, ms": timed(lambda: client.get("/"), mark_unread),
    }
    user.adjustments.all().delete()
    return found


def measure(app: Installation) -> dict[str, float]:
    def call(name: str) -> dict[str, float]:
        script = f"import json; from benchmarks.two_years import {name}; print(json.dumps({name}()))"
        return json.loads(app.run("shell", "-v0", "-c", script))

    app.run("shell", "-v0", "-c", "from reader.models.packs import Pack; Pack.objects.all().delete()")
    unpacked = {"The first shelf after an upgrade, ms": call("start")["The first shelf, ms"]}
    app.run("teach", "variety", "less")
    app.run("shelf")  # which stores the pack, as the worker would
    app.run("teach", "variety", "reset")
    starts = [call("start") for _ in range(STARTS)]
    return {name: median(each[name] for each in starts) for name in starts[0]} | call("use") | unpacked


def installations(folder: Path, opened: int) -> Iterator[Installation]:
    for days in 90, 730:
        app = Installation(folder / f"{days}-{opened}", WHYSHELF_SIMILARITY_MODEL="off")
        if not (app.folder / "data").exists():
            app.with_owner().run(
                "shell", "-c", f"from benchmarks.two_years import build; build({days}, {opened})"
            )
        yield app


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--opened", type=int, default=30, help="articles a day, which stay the reader's")
    parser.add_argument("--keep", type=Path, help="a folder for the databases, to build them only once")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        young, old = map(measure, installations(options.keep or Path(scratch), options.opened))
    print(f"{'Median':42}{'day 90':>8}{'day 730':>9}{'ratio':>7}")
    for name, first in young.items():
        print(f"{name:42}{first:8.0f}{old[name]:9.0f}{old[name] / first:7.2f}")
