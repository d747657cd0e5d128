"""Times every page, command and sync call on one installation with a year of history.

python benchmarks/breadth.py --articles 10000 [--model]
python benchmarks/breadth.py --feeds FOLDER_OF_FEED_FILES
"""

import argparse
import re
import tempfile
import time
from collections.abc import Callable, Iterator
from itertools import count
from pathlib import Path

import numpy as np

from benchmarks.client import Client, resident_megabytes, seconds
from benchmarks.newsroom import SEARCH_WORD, FeedServer, Newsroom
from rig.installation import PASSWORD, Installation, eventually

RUNS = 20
READING_LIST, READ, STARRED = (f"user/-/state/com.google/{s}" for s in ("reading-list", "read", "starred"))
Timing = tuple[str, list[float]]


def timed(
    name: str, action: Callable[[], object], before: Callable[[], object] = list, runs: int = RUNS
) -> Timing:
    """The first run is left out: it compiles templates."""
    return name, [(before(), seconds(action))[1] for _ in range(runs + 1)][1:]


def pages(client: Client, cards: list[dict], words: list[str]) -> Iterator[Timing]:
    one, other = cards[0]["id"], cards[-1]["id"]
    second = re.search(r'rel="next" href="([^"]+)', client.request("/"))[1]
    paths = [
        *("/", second, "/?folder=Folder1", "/?feed=5", "/latest/", "/saved/", "/history/"),
        *(f"/search/?q={word}" for word in words),
        *(f"/articles/{one}/{page}" for page in ("", "why/", "compare/", f"compare/?with={other}")),
        *("/feeds/", "/feeds/5/", "/profile/", "/profile/?q=ka", "/mute/?key=source:5", "/hidden/"),
        *("/hidden/stories/", "/insight/", "/settings/", "/saved/archive/", "/saved/add/"),
        f"/search/?q=title:{words[0]}+OR+({words[1]}+-{words[0]})",
        f"/search/?q={words[1]}&order=relevance",
        *(f"/admin/reader/{model}/" for model in ("feed", "article", "event", "card")),
        "/admin/reader/profileweights/1/change/",
    ]
    for path in paths:
        yield timed(path[:32], lambda path=path: client.request(path))
    numbers = count()
    yield timed("/, not kept", lambda: client.request(f"/?seen=zzzzzz{next(numbers)}"))


def presses(client: Client, cards: list[dict]) -> Iterator[Timing]:
    keys = iter(
        list({t["key"]: 0 for card in cards for t in card["why"]["terms"] if t["key"][:3] == "kw:"}) * 9
    )
    unread = (card["id"] for card in cards[10:])
    edition = client.edition()
    shown = "-".join(edition)

    def less() -> None:
        client.press_on(edition, "/teach/", key=next(keys), action="less")

    def save() -> None:
        client.press("/mark/", mark=f"{next(unread)} saved on", shown=shown)

    def pause() -> None:
        time.sleep(0.7)  # a quick reader

    yield timed("less like this", less, pause)
    yield timed("less, with no pause", less)
    yield timed("save", save, pause)
    yield timed("25 more", lambda: client.press("/further/", shown=shown, size=25))
    yield timed("cards on screen", lambda: client.press("/shown/", ids=shown))
    yield timed("marks, after Back", lambda: client.press("/marks/", shown=shown))
    yield timed("/, soon after a save", lambda: client.request("/"), lambda: (save(), pause()))
    yield timed("/, at once after a save", lambda: client.request("/"), lambda: (pause(), save()))


def sync_calls(client: Client, cards: list[dict]) -> Iterator[Timing]:
    ids = [card["id"] for card in cards]
    calls = {
        "subscription/list?output=json": None,
        "tag/list?output=json": None,
        "unread-count?output=json": None,
        f"stream/items/ids?n=1000&s={READING_LIST}&xt={READ}": None,
        f"stream/items/ids?n=10000&s={STARRED}": None,
        "stream/contents/feed%2F5?n=50": None,
        "stream/items/contents": {"i": ids[:100]},
        "edit-tag": {"i": ids[0], "a": STARRED},
    }
    for call, form in calls.items():
        name = call.replace("user/-/state/com.google/", "").removesuffix("?output=json")
        yield timed(
            f"sync {name}", lambda call=call, form=form: client.request(f"/reader/api/0/{call}", form)
        )
    everything = {"s": READING_LIST}
    yield (
        "sync mark-all-as-read",
        [seconds(lambda: client.request("/reader/api/0/mark-all-as-read", everything))],
    )


def commands(app: Installation, cards: list[dict]) -> Iterator[Timing]:
    for command in (
        "refresh --all",
        "shelf",
        f"mark {cards[1]['id']} liked",
        "teach variety more",
        "export_opml",
    ):
        yield timed(
            f"whyshelf {command.split()[0]}", lambda command=command: app.run(*command.split()), runs=3
        )
    yield timed("whyshelf shelf, to re-rank", app.shelf, lambda: app.run("teach", "variety", "less"), runs=3)
    app.run("teach", "variety", "reset")
    yield "whyshelf export", [seconds(lambda: (app.folder / "export").write_text(app.run("export")))]
    empty = Installation(app.folder / "empty", WHYSHELF_SIMILARITY_MODEL="off").with_owner()
    yield "whyshelf restore", [seconds(lambda: empty.run("restore", app.folder / "export"))]


def during_an_import(client: Client, server: FeedServer) -> Iterator[Timing]:
    """10,000 more articles arrive while the front page is loaded five times a second."""
    Newsroom(server, feeds=200, window=50, seed=2).publish(50, over_hours=48)
    client.press("/feeds/add/", url=list(server.urls.values()))
    times = []
    while "Fetching" in client.request("/feeds/progress/"):
        times.append(seconds(lambda: client.request("/")))
        time.sleep(0.2)
    yield "/, during an import", times


def measure(app: Installation, words: list[str], model: bool) -> Iterator[Timing]:
    yield "whyshelf import_opml", [seconds(lambda: app.run("import_opml", app.folder / "feeds.opml"))]
    yield "whyshelf refresh, first", [seconds(lambda: app.run("refresh"))]
    app.run("shell", "-c", "from benchmarks.history import add_history; add_history()")
    if model:
        with app.serving() as server:
            client = Client(server.base).log_in("ada", PASSWORD)
            eventually(lambda: time.sleep(5) or "is ready" in client.request("/profile/"), seconds=7200)
    cards = app.shelf(200)
    yield from commands(app, cards)
    password, start = app.run("app_password", "benchmark").strip(), time.perf_counter()
    with app.serving() as server:
        Client(server.base).request("/login/")
        yield "whyshelf serve, first answer", [time.perf_counter() - start]
        client = Client(server.base).log_in("ada", PASSWORD)
        client.request("/latest/")
        time.sleep(10)
        print(f"idle: {resident_megabytes(server.pid):.0f} MB")
        yield from pages(client, cards, words)
        yield from presses(client, cards)
        yield from during_an_import(client, FeedServer())
        login = client.request("/accounts/ClientLogin", {"Email": "ada", "Passwd": password})
        client.headers["Authorization"] = f"GoogleLogin auth={login.split('Auth=')[1].strip()}"
        yield from sync_calls(client, cards)
        print(f"after all this: {resident_megabytes(server.pid):.0f} MB")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--articles", type=int, default=10_000, help="synthetic ones, in 200 feeds")
    parser.add_argument("--feeds", type=Path, help="real feed files instead")
    parser.add_argument("--model", action="store_true", help="with the similarity model")
    options, server = parser.parse_args(), FeedServer()
    if options.feeds:
        words = ["software", "the"]
        for file in sorted(options.feeds.iterdir()):
            server.publish(file.name, file.read_bytes())
    else:
        newsroom = Newsroom(server, feeds=200, window=options.articles // 200, seed=3)
        newsroom.publish(options.articles // 200, over_hours=365 * 24)
        words = [SEARCH_WORD, newsroom.vocabulary[0]]
    settings = {
        "WHYSHELF_FETCH_NETWORKS": "127.0.0.0/8",
        "WHYSHELF_SIMILARITY_MODEL": "" if options.model else "off",
    }
    with tempfile.TemporaryDirectory() as folder:
        app = Installation(folder, **settings).with_owner()
        (app.folder / "feeds.opml").write_text(server.opml(folders=8))
        print(f"{'ms':52}{'median':>9}{'95th':>9}")
        for name, times in measure(app, words, options.model):
            middle, worst = np.percentile(times, [50, 95]) * 1000
            print(f"{name:52}{middle:9.1f}{worst:9.1f}", flush=True)


if __name__ == "__main__":
    main()
