"""Every page, and every button on one."""

import re
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from functools import partial
from html import unescape
from itertools import count, cycle
from urllib.parse import quote

from benchmarks.breadth.bench import FEED, Bench, Row
from benchmarks.newsroom import FeedServer, Newsroom
from rig.installation import PASSWORD, eventually

SIGNED = "from reader.web.signed import signed_path; print(signed_path({!r}, 1, {!r}))"
PICTURE = b'<svg xmlns="http://www.w3.org/2000/svg" width="9" height="9"/>'
ADMIN = {"feeds": "feed", "articles": "article", "events": "event", "cards": "card", "accounts": "user"}
ADMIN |= {"adjustments": "adjustment", "experiments": "experiment", "explainers": "explainer"}


def pages(bench: Bench) -> Iterator[Row]:
    get, rare, common = bench.client.request, bench.rare, bench.common
    article, other = f"/articles/{bench.cards[0]['id']}/", bench.cards[-1]["id"]
    paths = {
        "Front page": "/",
        "Second page": _last(r'rel="next" href="([^"]+)', get("/")),
        "A folder": "/?folder=Folder1",
        "A feed": f"/?feed={FEED}",
        "Latest": "/latest/",
        "Saved": "/saved/",
        "Saved, by tag": "/saved/?tag=tag1",
        "Saved, searched": f"/saved/?q={common}",
        "The archive": "/saved/archive/",
        "The form to save an address": "/saved/add/",
        "Tags": "/tags/",
        "History": "/history/",
        "Disliked": "/disliked/",
        "Put down": "/lowered/",
        "Search, a rare word": f"/search/?q={rare}",
        "Search, the commonest word": f"/search/?q={common}",
        "Search, the commonest word, by relevance": f"/search/?q={common}&order=relevance",
        "Search, the commonest word, by score": f"/search/?q={common}&order=score",
        "Search, with `title:`, `OR` and `-`": f"/search/?q=title:{rare}+OR+({common}+-{rare})",
        "Search, with a pattern": f"/search/?q={quote('title:/^[a-k].*e$/')}",
        "An article": article,
        "An article's tags": f"{article}tags/",
        "Where a player stopped": f"{article}playback/",
        "A picture": bench.python(SIGNED.format("image", bench.publishers.publish("a.svg", PICTURE))),
        "A video's frame": bench.python(
            SIGNED.format("video", "https://vimeo.com/1")
        ),  # which is not fetched
        "Why?": f"{article}why/",
        "Choose one to compare": f"{article}compare/",
        "Compare": f"{article}compare/?with={other}",
        "Feeds": "/feeds/",
        "A feed's settings": f"/feeds/{FEED}/",
        "The form to add feeds": "/feeds/add/",
        "OPML": "/feeds/export/",
        "Progress of fetching": "/feeds/progress/",
        "Progress of the model": "/backlog/",
        "Progress of an import": "/import/progress/",
        "Profile": "/profile/",
        "Profile, searched": "/profile/?q=ka",
        "Subjects": "/profile/subjects/",
        "A weight's evidence": f"/profile/evidence/?key=source:{FEED}",
        "Mute preview": f"/mute/?key=source:{FEED}",
        "Mute preview, of a query": f"/mute/?key=query:{common}+-{rare}",
        "Hidden": "/hidden/",
        "Hidden by one mute": _last(r'href="(/hidden/\d+/)"', get("/hidden/")),
        "Repeats of a story": "/hidden/stories/",
        "Insight": "/insight/",
        "Settings": "/settings/",
        "Health": "/health/",
        "The form to sign in": "/admin/login/",
        "Admin": "/admin/",
        **{f"Admin: {name}": f"/admin/reader/{model}/" for name, model in ADMIN.items()},
        "Admin: weights": "/admin/reader/profileweights/1/change/",
    }
    for name, path in paths.items():
        yield Row(name, partial(get, path))
    numbers = count()
    yield Row("Front page, drawn afresh", lambda: get(f"/?seen=zzzzzz{next(numbers)}"))


def presses(bench: Bench) -> Iterator[Row]:
    for rows in _on_the_shelf, _on_an_article, _on_rules, _on_feeds, _on_settings:
        yield from rows(bench)


def _on_the_shelf(bench: Bench) -> Iterator[Row]:
    client, edition = bench.client, bench.client.edition()
    terms = {term["key"]: card["id"] for card in bench.cards for term in card["why"]["terms"]}
    unread, answers = cycle(card["id"] for card in bench.cards[10:]), []
    press = partial(client.press, shown="-".join(edition))

    def less_of(kind: str) -> Callable[[], None]:
        """Each call presses another card's chip."""
        chips = cycle({article: key for key, article in terms.items() if key.startswith(kind)}.items())

        def less() -> None:
            article, key = next(chips)
            client.press_on(edition, "/teach/", key=key, action="less", article=article)

        return less

    def mark(kind: str = "saved") -> None:
        answers.append(press("/mark/", mark=f"{next(unread)} {kind} on"))

    def undo() -> None:
        press("/undo/", undo=_last(r'name="undo" value="([^"]+)', answers[-1]))

    def all_as(unread: str = "") -> None:
        client.press("/skip/", next="/latest/", unread=unread, folder="Folder1")

    yield Row("**Less like this**, until the cards below are drawn anew", less := less_of("kw:"), _pause)
    yield Row("Less like this, with no pause between presses", less)
    if any(key.startswith("similar:") for key in terms):
        yield Row("Less like this, on a likeness", less_of("similar:"), _pause)
    yield Row("Save", mark, _pause)
    yield Row("Not interested", partial(mark, "disliked"), _pause)
    yield Row("Undo", undo, lambda: (mark("liked"), _pause()))
    yield Row("25 more", partial(press, "/further/", size=25))
    yield Row("Noting the cards on screen", partial(client.press, "/shown/", ids="-".join(edition)))
    yield Row("Marks and counts, after Back", partial(press, "/marks/"))
    yield Row("Front page, 0.7 s after a save", partial(client.request, "/"), lambda: (mark(), _pause()))
    yield Row("Front page, at once after a save", partial(client.request, "/"), lambda: (_pause(), mark()))
    yield Row("Mark a folder read", all_as, lambda: (all_as("unopened"), _pause()), 3)
    yield Row("Mark a folder unread", partial(all_as, "unopened"), lambda: (all_as(), _pause()), 3)


def _on_an_article(bench: Bench) -> Iterator[Row]:
    press, article, numbers = bench.client.press, f"/articles/{bench.cards[2]['id']}/", count()
    tag = partial(press, f"{article}tags/", tags="new")
    untag = partial(press, f"{article}tags/", remove="new")
    saved = bench.app.run(
        "save", bench.new_page("saved")
    ).strip()  # as a real feed's links leave this machine
    place = {"file": "0" * 16, "seconds": 60, "percent": 100}
    yield Row("Tag an article", tag, untag)
    yield Row("Take a tag off", untag, tag)
    yield Row("Rename a tag", partial(press, "/tags/rename/", old="new", new="newer"), tag)
    yield Row("Delete a tag", partial(press, "/tags/delete/", old="new"), tag)
    yield Row("Save an address", lambda: press("/saved/add/", url=bench.new_page(f"page{next(numbers)}")))
    yield Row("Ask for the full text", partial(press, f"/articles/{saved}/full-text/"))
    yield Row("Noting where a player stopped", partial(press, f"{article}playback/", **place))
    yield Row("Noting that Why? was seen", partial(press, f"{article}seen/"))


def _on_rules(bench: Bench) -> Iterator[Row]:
    get, press, query = bench.client.request, bench.client.press, f"{bench.common} -{bench.rare}"
    keep, remove = (partial(press, f"/search/{action}/", q=query) for action in ("keep", "remove"))
    mute, reset = partial(press, "/mute/", key=f"query:{query}"), partial(press, "/teach/", action="reset")
    factors, mutes = cycle([2, 1]), []

    def muted() -> None:
        mute()
        mutes.append(_last(r'"(/hidden/\d+/end/)"', get("/hidden/")))

    yield Row("Keep a search", keep, remove)
    yield Row("Remove a kept search", remove, keep)
    yield Row("Mute a query", mute, partial(reset, key=f"query:{query}"))
    yield Row("Unmute", lambda: press(mutes[-1]), muted)
    yield Row(
        "Less of a query",
        partial(press, "/profile/add/", words=f"{bench.rare} is:unread", action="less"),
        lambda: (reset(key=f"query:{bench.rare} is:unread"), _pause()),
    )
    offered = [unescape(key) for key in re.findall(r'"offered" value="([^"]+)', get("/profile/subjects/"))]
    choices = cycle([offered[:3], []])
    yield Row("Choose subjects", lambda: press("/profile/subjects/", offered=offered, subject=next(choices)))
    yield Row("Set freshness", lambda: press("/profile/freshness/", factor=next(factors)))
    yield Row("Resume learning", partial(press, "/profile/learning/", learning="on"))


def _on_feeds(bench: Bench) -> Iterator[Row]:
    get, press, numbers, added = bench.client.request, bench.client.press, count(), []

    def add() -> None:
        press("/feeds/add/", address=bench.new_feed(f"added{next(numbers)}"))

    def one_more() -> None:
        add()
        added.append(max(map(int, re.findall(r'href="/feeds/(\d+)/"', get("/feeds/")))))
        _pause()

    yield Row("Add a feed", add, _pause, 5)
    yield Row("Unsubscribe", lambda: press(f"/feeds/{added[-1]}/leave/"), one_more, 5)
    yield Row("Edit a feed", lambda: press(f"/feeds/{FEED}/", title=f"Feed {next(numbers)}", folder="Other"))
    yield Row(
        "Rename a folder",
        partial(press, "/feeds/folder/", old="Folder2", new="Renamed"),
        partial(press, "/feeds/folder/", old="Renamed", new="Folder2"),
    )
    press("/feeds/folder/", old="Renamed", new="Folder2")
    yield Row("Check a feed now", partial(press, "/feeds/refresh/", feed=FEED))


def _on_settings(bench: Bench) -> Iterator[Row]:
    press, clients = bench.client.press, []
    yield Row("Save the settings", partial(press, "/settings/", time_zone="UTC", show_counts="on"))
    yield Row("Choose a view", partial(press, "/settings/view/", layout="cards"))
    yield Row("Mutes in apps", partial(press, "/settings/clients/mutes/"))
    yield from _made_and_revoked(bench, "an app's password", "/settings/clients/", name="phone")
    yield from _made_and_revoked(bench, "an Atom address", "/settings/atom/", list="saved")
    yield Row("Sign in", bench.sign_in, runs=3)
    yield Row("Sign out", lambda: clients[-1].press("/logout/"), lambda: clients.append(bench.sign_in()), 3)


def _made_and_revoked(bench: Bench, what: str, path: str, **form: str) -> Iterator[Row]:
    make, made = partial(bench.client.press, path, **form), []
    yield Row(f"Make {what}", make)
    yield Row(
        f"Revoke {what}",
        lambda: bench.client.press(made[-1]),
        lambda: made.append(_last(rf'"({path}\d+/revoke/)"', make())),
    )


def long_jobs(bench: Bench) -> Iterator[Row]:
    """These change the installation for good, so they come last."""
    client, files = bench.client, []
    get, press = client.request, client.press

    def finished() -> None:
        eventually(lambda: not get("/import/progress/"), 600)
        get("/import/")

    def from_a_file() -> None:
        client.upload("/feeds/import/", "starred.json", files[-1])
        finished()

    def subscribe() -> None:
        Newsroom(publishers := FeedServer(), feeds=200, window=50, seed=2).publish(50, over_hours=48)
        press("/feeds/add/", url=list(publishers.urls.values()))

    def arrived() -> bool:
        time.sleep(0.2)
        return "Fetching" not in get("/feeds/progress/")

    yield Row("Download the export", partial(get, "/settings/export/"), runs=1)
    yield Row("Front page, during an import of 10,000", partial(get, "/"), subscribe, until=arrived)
    yield Row("Upload 1,000 stars", from_a_file, lambda: files.append(bench.stars("uploaded", 1000)), 1)
    yield Row(
        "Upload an export of 1,000 articles",
        lambda: client.upload("/settings/restore/", "whyshelf.jsonl", files[-1]),
        lambda: files.append(bench.with_stars("restored").run("export")),
        1,
    )
    with ExitStack() as stack:
        form = {}
        yield Row(
            "Copy 1,000 stars from a running reader",
            lambda: (press("/import/server/", **form), finished()),
            lambda: form.update(stack.enter_context(bench.other_reader("by-page"))),
            1,
        )
    yield Row("Forget everything", partial(press, "/profile/forget/"), runs=1)
    same = dict.fromkeys(("old_password", "new_password1", "new_password2"), PASSWORD)
    yield Row("Change the password", partial(press, "/settings/password/", **same), runs=1)


def _pause() -> None:
    time.sleep(0.7)  # a quick reader


def _last(pattern: str, page: str) -> str:
    return re.findall(pattern, page)[-1]
