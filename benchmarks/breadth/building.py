"""Building the installation, or copying one that was kept."""

import json
import shutil
import subprocess
import time
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from benchmarks.breadth.bench import Bench, Row
from benchmarks.newsroom import SEARCH_WORD, Newsroom
from rig.installation import eventually
from rig.servers import PostgreSQL

READDRESS = """
from reader.models import Feed
for feed in Feed.objects.all():
    Feed.objects.filter(pk=feed.pk).update(url={urls!r}[feed.url.rpartition("/")[2]])
"""


def publish(bench: Bench, articles: int, files: Path | None) -> None:
    if files:
        for file in sorted(files.iterdir()):
            bench.publishers.publish(file.name, file.read_bytes())
        bench.title, bench.rare, bench.common = "Real feeds", "software", "the"
    else:
        newsroom = Newsroom(bench.publishers, feeds=200, window=articles // 200, seed=3)
        newsroom.publish(articles // 200, over_hours=365 * 24)
        bench.title, bench.rare, bench.common = f"{articles:,}", SEARCH_WORD, newsroom.vocabulary[0]


def build(bench: Bench, model: bool) -> Iterator[Row]:
    app = bench.app.with_owner()
    (app.folder / "feeds.opml").write_text(bench.publishers.opml(folders=8))
    yield Row("`import_opml`", partial(app.run, "import_opml", "feeds.opml"), runs=1)
    yield Row("`refresh`, the first", partial(app.run, "refresh"), runs=1)
    bench.python(f"from benchmarks.history import *; add_history(); add_shelving{bench.rare, bench.common}")
    if model:
        with app.serving() as bench.server:
            client = bench.sign_in()
            eventually(lambda: time.sleep(5) or "is ready" in client.request("/profile/"), seconds=7200)
        bench.server = None
    app.shelf()


def keep(bench: Bench, database: PostgreSQL | None, folder: Path) -> None:
    (folder / "feeds").mkdir(parents=True)
    for name in bench.publishers.urls:
        (folder / "feeds" / name).write_bytes(bench.publishers.body(name))
    _copy(bench.app.folder / "data", folder / "data")
    if database:
        database.rows("CHECKPOINT")
        with database.away():
            _copy(database.folder, folder / "postgresql")
    (folder / "words.json").write_text(json.dumps([bench.title, bench.rare, bench.common]))


def reuse(bench: Bench, database: PostgreSQL | None, folder: Path) -> None:
    """The publishers have new ports."""
    if (folder / "postgresql").exists() != bool(database):
        raise SystemExit(f"{folder} was built on the other database.")
    publish(bench, 0, folder / "feeds")
    bench.title, bench.rare, bench.common = json.loads((folder / "words.json").read_text())
    _copy(folder / "data", bench.app.folder / "data")
    if database:
        with database.away():
            shutil.rmtree(database.folder)
            _copy(folder / "postgresql", database.folder)
    bench.app.run("migrate")
    bench.python(
        READDRESS.format(urls={url.rpartition("/")[2]: url for url in bench.publishers.urls.values()})
    )
    bench.app.run("refresh", "--all")


def _copy(source: Path | str, target: Path | str) -> None:
    subprocess.run(["cp", "-a", source, target], check=True)  # shutil would lose the owner
