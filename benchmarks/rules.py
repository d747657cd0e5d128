"""A press and a page, with and without 200 query keys. No worker runs, so each request does all its own work.

python -m benchmarks.rules [--articles 50000]
"""

import argparse
import random
import tempfile
from collections.abc import Callable
from statistics import median

from benchmarks.client import seconds
from benchmarks.newsroom import SEARCH_WORD, Newsroom
from rig.installation import Installation

FEEDS, WINDOW, KEYS, RUNS = 200, 10, 200, 7
SHAPES = (
    *("{} OR {}", "{} -{}", "title:{}", '"{} {}" OR {}', "({} OR {}) -title:{}", "{} {}"),
    *("folder:folder1 {}", "{} is:unread", "{} after:30d", "title:/\\b({}|{})\\b/"),
)


def measure(articles: int) -> None:
    """Inside `whyshelf shell`."""
    from django.test import Client

    from benchmarks.history import add_history
    from reader.ingest.store import ingest
    from reader.models import Adjustment, Mute, User
    from reader.models.outdating import changing
    from reader.ranking.cache import cache_of
    from reader.ranking.shelf import bring_up_to_date, top_cards
    from reader.subscriptions.following import subscribe

    user, files, chance = User.objects.get(), _Files(), random.Random(1)
    newsroom, client = Newsroom(files, FEEDS, WINDOW, seed=3), Client(SERVER_NAME="localhost")
    client.force_login(user, "reader.web.sessions.SignedIn")

    def refresh(each: int = 1, hours: float = 1) -> None:
        newsroom.publish(each, over_hours=hours)
        for number, (url, file) in enumerate(files.items()):
            subscription = user.subscriptions.filter(feed__url=url).first()
            ingest((subscription or subscribe(user, url, folder=f"Folder{number % 8}")).feed, file)

    def get(path: str) -> None:
        assert client.get(path).status_code == 200

    def press(path: str, **form: str) -> None:
        assert client.post(path, form | {"shown": ""}, headers={"HX-Request": "true"}).status_code == 200

    def timings() -> dict[str, float]:
        cards = top_cards(user, 75)
        keys = iter({term["key"] for card in cards for term in card.why["terms"] if term["key"][:3] == "kw:"})

        def timed(action: Callable[[], None], before: Callable[[], object], runs: int = RUNS) -> float:
            return 1000 * median((before(), seconds(action))[1] for _ in range(runs))

        def save() -> None:
            press("/mark/", mark=f"{cards.pop().article_id} saved on")

        def settle() -> None:
            bring_up_to_date(user)

        def restart() -> None:
            settle()
            save()  # or the page would be a kept one
            cache_of.cache_clear()

        return {
            "Less like this": timed(lambda: press("/teach/", key=next(keys), action="less"), settle),
            "Save": timed(save, settle),
            "A page after a save": timed(lambda: get("/"), save),
            "A kept page": timed(lambda: get("/"), settle),
            "A search": timed(lambda: get(f"/search/?q={SEARCH_WORD}"), settle),
            f"A page after a refresh that brings {FEEDS}": timed(lambda: get("/"), refresh, 3),
            "The first page of a process": timed(lambda: get("/"), restart, 3),
        }

    for _ in range(articles // FEEDS // WINDOW):
        refresh(WINDOW, 365 * 24)
    add_history()
    usual = timings()
    with changing(user.pk):
        for number in range(KEYS):
            # Each word is in 0.2% to 15% of the articles.
            key = "query:" + SHAPES[number % len(SHAPES)].format(*chance.sample(newsroom.vocabulary[250:], 3))
            if number % 3 == 0:
                Mute.objects.create(user=user, key=key)
            else:
                Adjustment.objects.create(user=user, key=key, value=chance.choice([-0.5, 0.5]))
    print(f"{'Median, ms':40}{'usual':>8}{f'{KEYS} keys':>10}{'ratio':>7}")
    for name, took in timings().items():
        print(f"{name:40}{usual[name]:8.1f}{took:10.1f}{took / usual[name]:7.1f}")


class _Files(dict[str, bytes]):
    """In place of a `FeedServer`, as fetching is not what is timed."""

    def url(self, name: str) -> str:
        return f"https://{name.removesuffix('.xml')}.example/{name}"

    def publish(self, name: str, body: bytes) -> None:
        self[self.url(name)] = body


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--articles", type=int, default=50_000)
    with tempfile.TemporaryDirectory() as folder:
        app = Installation(folder, WHYSHELF_SIMILARITY_MODEL="off").with_owner()
        script = f"from benchmarks.rules import measure; measure({parser.parse_args().articles})"
        print(app.run("shell", "-v0", "-c", script))
