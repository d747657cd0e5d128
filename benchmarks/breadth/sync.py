"""Every call of the two sync protocols, and the Atom feeds."""

import json
import re
from collections.abc import Iterator
from functools import partial
from hashlib import md5
from itertools import count, cycle

from benchmarks.breadth.bench import FEED, Bench, Row
from benchmarks.client import Client

EVERYTHING, READ, STARRED = (f"user/-/state/com.google/{s}" for s in ("reading-list", "read", "starred"))
LABEL = "user/-/label/"


class App:
    def __init__(self, bench: Bench) -> None:
        self._password = bench.app.run("app_password", "benchmark").strip()
        self.client = Client(bench.server.base)
        self.client.headers["Authorization"] = f"GoogleLogin auth={self._password}"

    def log_in(self) -> str:
        return self.client.request("/accounts/ClientLogin", {"Email": "ada", "Passwd": self._password})

    def call(self, name: str, **form: object) -> str:
        return self.client.request(f"/reader/api/0/{name}", form or None)

    def fever(self, query: str = "", **form: object) -> str:
        key = md5(f"ada:{self._password}".encode()).hexdigest()
        return self.client.request(f"/fever/?api&{query}", form | {"api_key": key})

    def undo_reading(self) -> str:
        return self.fever(unread_recently_read=1)


def calls(bench: Bench) -> Iterator[Row]:
    app = App(bench)
    yield Row("An account's first sync", partial(app.call, "stream/items/ids"), runs=1)
    for rows in _google_reader, _fever, _atom, _subscriptions:
        yield from rows(bench, app)


def _google_reader(bench: Bench, app: App) -> Iterator[Row]:
    call, ids = app.call, [card["id"] for card in bench.cards]
    listed, each = partial(call, "stream/items/ids"), cycle(ids)
    label = partial(call, "edit-tag", i=ids[:10], a=f"{LABEL}synced")
    yield Row("`ClientLogin`", app.log_in)
    for name in "token", "user-info", "subscription/list", "subscription/export", "tag/list", "unread-count":
        yield Row(f"`{name}`", partial(call, name))
    yield Row("1,000 unread ids", partial(listed, n=1000, s=EVERYTHING, xt=READ))
    yield Row("All unread ids", partial(listed, n=200_000, s=EVERYTHING, xt=READ))
    yield Row("Starred ids", partial(listed, n=10_000, s=STARRED))
    yield Row("A label's ids", partial(listed, n=1000, s=f"{LABEL}tag1"))
    yield Row("A feed's 50 items", partial(call, f"stream/contents/feed%2F{FEED}", n=50))
    yield Row("Top picks", partial(call, "stream/contents", s="feed/top-picks"))
    yield Row("100 items by id", partial(call, "stream/items/contents", i=ids[:100]))
    yield Row("`edit-tag`, a star", lambda: call("edit-tag", i=next(each), a=STARRED))
    yield Row(
        "`edit-tag`, 100 read",
        partial(call, "edit-tag", i=ids[100:], a=READ),
        partial(call, "edit-tag", i=ids[100:], r=READ),
    )
    yield Row(
        "1,000 unread ids, after a star",
        partial(listed, n=1000, xt=READ),
        lambda: call("edit-tag", i=next(each), a=STARRED),
    )
    yield Row("`rename-tag`", partial(call, "rename-tag", s=f"{LABEL}synced", dest=f"{LABEL}renamed"), label)
    yield Row("`disable-tag`", partial(call, "disable-tag", s=f"{LABEL}synced"), label)
    for name, stream in ("a feed", f"feed/{FEED}"), ("everything", EVERYTHING):
        mark = partial(call, "mark-all-as-read", s=stream)
        yield Row(f"`mark-all-as-read`, {name}", mark, lambda: (app.undo_reading(), listed()), 3)
    app.undo_reading()


def _fever(bench: Bench, app: App) -> Iterator[Row]:
    fever = app.fever
    unread = json.loads(fever("unread_item_ids"))["unread_item_ids"].split(",")
    each, some = cycle(unread), ",".join(unread[-50:])
    for name in "groups", "feeds", "favicons", "unread_item_ids", "saved_item_ids", "links":
        yield Row(f"Fever: `{name}`", partial(fever, name))
    yield Row("Fever: 50 `items`", partial(fever, f"items&since_id={unread[len(unread) // 2]}"))
    yield Row("Fever: 50 `items` by id", partial(fever, f"items&with_ids={some}"))
    yield Row("Fever: an item read", lambda: fever("mark=item&as=read", id=next(each)))
    yield Row("Fever: an item saved", lambda: fever("mark=item&as=saved", id=next(each)))
    feed = partial(fever, "mark=feed&as=read", id=FEED)
    yield Row("Fever: a feed read", feed, app.undo_reading, 3)
    yield Row("Fever: `unread_recently_read`, a feed", app.undo_reading, feed, 3)


def _atom(bench: Bench, app: App) -> Iterator[Row]:
    for name, kind in ("Saved", "saved"), ("a tag", "tag:tag1"), ("Top picks", "picks"):
        path = re.search(r"/atom/\?token=\w+", bench.client.press("/settings/atom/", list=kind))[0]
        yield Row(f"Atom: {name}", partial(app.client.request, path))


def _subscriptions(bench: Bench, app: App) -> Iterator[Row]:
    numbers, edit = count(), partial(app.call, "subscription/edit", ac="edit", s=f"feed/{FEED}")

    def add() -> None:
        app.call("subscription/quickadd", quickadd=bench.new_feed(f"synced{next(numbers)}"))

    opml = app.call("subscription/export")
    yield Row("`subscription/edit`", lambda: edit(t=f"Feed {next(numbers)}"))
    yield Row("`subscription/quickadd`", add, runs=5)
    yield Row(
        "`subscription/import`, the same feeds",
        partial(
            app.client.request,
            "/reader/api/0/subscription/import",
            opml.encode(),
            **{"Content-Type": "text/xml"},
        ),
        runs=5,
    )
