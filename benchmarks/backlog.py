"""How soon a server that starts on a backlog has read it with the default model, while a reader loads pages.

    python -m benchmarks.backlog FOLDER [--articles 10000] [--model FOLDER]

FOLDER holds real feed files. They are followed again under other addresses until there are enough articles.
"""

import argparse
import resource
import sqlite3
import statistics
import tempfile
import time
from contextlib import closing
from pathlib import Path

from rig.installation import Installation
from tests.visitor import Visitor

FILL = """
from itertools import cycle
from pathlib import Path
from reader.errors import Refusal
from reader.ingest.store import ingest
from reader.ingest.stories import group_stories
from reader.models import Article, Feed, User
from reader.subscriptions.following import subscribe

user = User.objects.get()
for number, file in enumerate(cycle(sorted(filter(Path.is_file, Path({folder!r}).iterdir())))):
    if Article.objects.count() >= {articles}:
        break
    try:
        ingest(subscribe(user, f"http://127.0.0.1/{{number}}").feed, file.read_bytes())
    except Refusal:
        pass
Feed.objects.update(next_fetch_at=None)
group_stories()
"""
UNREAD = """SELECT count(*) FROM (SELECT id FROM reader_article ORDER BY published DESC LIMIT ?)
    WHERE id NOT IN (SELECT article_id FROM reader_embedding)"""
NEWEST, PAUSE, PATIENCE = 500, 0.25, 300
TARGETS = {"The newest 500": (NEWEST, 5), "All": (-1, 35)}  # a limit for the query, and seconds


def measure(app: Installation) -> None:
    took, pages, before = {}, [], resource.getrusage(resource.RUSAGE_CHILDREN)
    with app.serving() as server, closing(sqlite3.connect(app.folder / "data/whyshelf.sqlite3")) as database:
        began, visitor = time.monotonic(), Visitor(server)
        while len(took) < len(TARGETS):
            asked = time.monotonic()
            assert asked < began + PATIENCE, visitor.page("/profile/")
            visitor.page()
            pages.append(1000 * (time.monotonic() - asked))
            time.sleep(PAUSE)
            for name, (limit, _) in TARGETS.items():
                if name not in took and not database.execute(UNREAD, [limit]).fetchone()[0]:
                    took[name] = time.monotonic() - began
        print(database.execute("SELECT count(*) FROM reader_article").fetchone()[0], "articles")
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    for name, (_, target) in TARGETS.items():
        print(f"{name}: {took[name]:.1f} s (target {target}{', missed' if took[name] > target else ''})")
    print(f"The server's CPU: {after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime:.1f} s")
    slow = statistics.quantiles(pages, n=20, method="inclusive")[-1]
    print(f"The shelf: median {statistics.median(pages):.0f} ms, 95th percentile {slow:.0f} ms")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("folder", type=Path)
    parser.add_argument("--articles", type=int, default=10_000)
    parser.add_argument("--model", type=Path, help="a folder with the model, to leave its download out")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        model = str(options.model.absolute()) if options.model else ""
        app = Installation(folder, WHYSHELF_FETCH_NETWORKS="127.0.0.0/8", WHYSHELF_SIMILARITY_MODEL=model)
        fill = FILL.format(folder=str(options.folder.absolute()), articles=options.articles)
        app.with_owner().run("shell", "-c", fill)
        measure(app)


if __name__ == "__main__":
    main()
