"""Every command but `evaluate`, which reads no installation."""

import subprocess
from collections.abc import Iterator
from contextlib import ExitStack
from functools import partial
from itertools import count

from benchmarks.breadth.bench import Bench, Row
from benchmarks.client import Client
from rig.servers import PostgreSQL


def commands(bench: Bench) -> Iterator[Row]:
    app, run, numbers = bench.app, bench.app.run, count()
    yield Row("`refresh --all`, nothing new", partial(run, "refresh", "--all"), runs=3)
    yield Row("`shelf`", app.shelf, runs=3)
    yield Row("`shelf`, having to re-rank", app.shelf, partial(run, "teach", "variety", "less"), 3)
    yield Row("`teach`", partial(run, "teach", "variety", "more"), runs=3)
    yield Row("`teach`, a query", partial(run, "teach", f"query:title:{bench.rare}", "more"), runs=3)
    run("teach", "variety", "reset")
    yield Row("`mark`", partial(run, "mark", bench.cards[1]["id"], "liked"), runs=3)
    yield Row("`save`", lambda: run("save", bench.new_page(f"typed{next(numbers)}"), "--tag", "tag1"), runs=3)
    yield Row("`add_feed`", lambda: run("add_feed", bench.new_feed(f"typed{next(numbers)}")), runs=3)
    yield Row("`app_password`", partial(run, "app_password", "phone"), runs=3)
    yield Row("`export_opml`", partial(run, "export_opml"), runs=3)
    with ExitStack() as stack:
        yield Row(
            "`serve`, to its first answer",
            lambda: Client(stack.enter_context(app.serving()).base).request("/login/"),
            runs=1,
        )


def copies(bench: Bench) -> Iterator[Row]:
    app, export, empty = bench.app, bench.app.folder / "export", []

    def write_export() -> None:
        export.write_text(app.run("export"))

    def before_restore() -> None:
        if not export.exists():
            write_export()
        url = stack.enter_context(PostgreSQL()).url if app.env["DATABASE_URL"] else ""
        empty.append(bench.beside("empty", DATABASE_URL=url))

    if not app.env["DATABASE_URL"]:
        yield Row("`backup`", partial(app.run, "backup", "backup.sqlite3"), runs=1)
    yield Row("`export`", write_export, runs=1)
    with ExitStack() as stack:
        yield Row("`restore`", lambda: empty[0].run("restore", export), before_restore, 1)


def imports(bench: Bench) -> Iterator[Row]:
    app, stars, source = bench.app, bench.app.folder / "stars", {}

    def import_reader() -> None:
        command = [*app.command, "import_reader", source["address"], "--login", source["login"]]
        subprocess.run(
            command, input=source["password"].encode(), env=app.env, capture_output=True, check=True
        )

    yield Row(
        "`import_starred`, 1,000 stars",
        partial(app.run, "import_starred", stars),
        lambda: stars.write_text(bench.stars("stars", 1000)),
        1,
    )
    with ExitStack() as stack:
        yield Row(
            "`import_reader`, 1,000 stars",
            import_reader,
            lambda: source.update(stack.enter_context(bench.other_reader("by-command"))),
            1,
        )
