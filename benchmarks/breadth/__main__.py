"""Times every page, command and sync call on one installation with a year of history.

python -m benchmarks.breadth --articles 100000 --keep big --table figures.md
python -m benchmarks.breadth --feeds FOLDER --model --table figures.md
python -m benchmarks.breadth --keep big --only "Fever|Atom"
"""

import argparse
import re
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable, Iterable
from contextlib import ExitStack
from pathlib import Path

import numpy as np

from benchmarks.breadth import building
from benchmarks.breadth.bench import Bench, Row
from benchmarks.breadth.commands import commands, copies, imports
from benchmarks.breadth.pages import long_jobs, pages, presses
from benchmarks.breadth.sync import calls
from benchmarks.client import processor_seconds, resident_megabytes, seconds
from benchmarks.newsroom import FeedServer
from rig.installation import Installation, eventually
from rig.servers import PostgreSQL

PAGES, PRESSES, SYNC, LONG, COMMANDS = "Pages, ms", "Presses, ms", "Sync, ms", "Long jobs, s", "Commands, s"


class Timer:
    def __init__(self, bench: Bench) -> None:
        self.bench, self.tables = bench, {table: {} for table in (PAGES, PRESSES, SYNC, LONG, COMMANDS)}
        print(f"{'ms':60}{'median':>9}{'95th':>9}{'CPU':>9}")

    def time(self, table: str, rows: Iterable[Row], only: str = "") -> None:
        for row in rows:
            if re.search(only, f"{table}: {row.name}"):
                self.settle()
                wall, processor = np.array(self._runs(row)).T * 1000
                middle, worst = np.percentile(wall, [50, 95])
                used = f"{processor.mean():9.0f}" if self.bench.server else ""
                print(f"{row.name:60}{middle:9.1f}{worst:9.1f}{used}", flush=True)
                self.tables[table][row.name] = (
                    f"{worst:,.0f}" if table.endswith("ms") else f"{worst / 1000:.1f}"
                )

    def settle(self) -> None:
        """Wait for the tasks that an earlier row has started."""
        eventually(lambda: not self._run(lambda: time.sleep(0.1))[1], 600)

    def _runs(self, row: Row) -> list[tuple[float, float]]:
        if row.until:
            row.before()
            return [self._run(row.action) for _ in iter(row.until, True)]
        runs = []
        for _ in range(row.runs + (row.runs > 1)):
            row.before()
            runs.append(self._run(row.action))
        return runs[-row.runs :]

    def _run(self, action: Callable[[], object]) -> tuple[float, float]:
        """Seconds of wall time, and of the server's processor time."""
        server = self.bench.server
        start = processor_seconds(server.pid) if server else 0
        return seconds(action), processor_seconds(server.pid) - start if server else 0


def with_column(markdown: str, title: str, tables: dict[str, dict[str, str]]) -> str:
    """The tables of earlier runs, with this run's figures in the column of that title."""
    cells, columns = defaultdict(lambda: defaultdict(dict)), {}
    for block in filter(None, markdown.strip().split("\n\n")):
        (table, *titles), _, *rows = (
            [cell.strip() for cell in line.split("|")[1:-1]] for line in block.splitlines()
        )
        columns |= dict.fromkeys(titles)
        for name, *figures in rows:
            cells[table][name] = dict(zip(titles, figures, strict=True))
    columns[title] = None
    for table, figures in tables.items():
        for name, figure in figures.items():
            cells[table][name][title] = figure
    text = ""
    for table, rows in cells.items():
        text += f"| {' | '.join([table, *columns])} |\n|{'---|' * (len(columns) + 1)}\n"
        for name, row in rows.items():
            text += f"| {' | '.join([name, *(row.get(column, '') for column in columns)])} |\n"
        text += "\n"
    return text


def measure(
    bench: Bench, database: PostgreSQL | None, options: argparse.Namespace
) -> dict[str, dict[str, str]]:
    timer, only = Timer(bench), options.only
    if options.keep and options.keep.exists():
        building.reuse(bench, database, options.keep)
    else:
        building.publish(bench, options.articles, options.feeds)
        timer.time(COMMANDS, building.build(bench, options.model))
        if database:
            database.rows("VACUUM ANALYZE")  # as it would by itself within a minute
        if options.keep:
            building.keep(bench, database, options.keep)
    timer.time(COMMANDS, commands(bench), only)
    timer.time(COMMANDS, copies(bench), only)
    bench.app.shelf()
    with bench.app.serving() as bench.server:
        if re.search(only, idle := "Idle `serve`, MB"):
            bench.client.request("/latest/")
            time.sleep(10)
            timer.tables[COMMANDS][idle] = f"{resident_megabytes(bench.server.pid):.0f}"
            print(f"{idle:60}{timer.tables[COMMANDS][idle]:>9}")
        for table, rows in (PAGES, pages), (PRESSES, presses), (SYNC, calls), (LONG, long_jobs):
            timer.time(table, rows(bench), only)
    bench.server = None
    timer.time(COMMANDS, imports(bench), only)
    return timer.tables


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--articles", type=int, default=10_000, help="synthetic ones, in 200 feeds")
    parser.add_argument("--feeds", type=Path, help="a folder of real feed files instead")
    parser.add_argument("--model", action="store_true", help="with the similarity model")
    parser.add_argument("--postgresql", action="store_true", help="on a server of its own")
    parser.add_argument("--keep", type=Path, help="a folder for what is built; if it exists, a copy is used")
    parser.add_argument("--only", default="", help="a pattern for 'TABLE: ROW', such as 'Sync|Search'")
    parser.add_argument("--table", type=Path, help="Markdown tables, which gain a column of 95th percentiles")
    options = parser.parse_args()
    with ExitStack() as stack:
        database = stack.enter_context(PostgreSQL()) if options.postgresql else None
        app = Installation(
            stack.enter_context(tempfile.TemporaryDirectory()),
            DATABASE_URL=database.url if database else "",
            REDIS_URL="",
            WHYSHELF_FETCH_NETWORKS="127.0.0.0/8",
            WHYSHELF_SIMILARITY_MODEL="" if options.model else "off",
        )
        tables = measure(bench := Bench(app, FeedServer()), database, options)
    if options.table:
        title = bench.title + ", model" * options.model + ", PostgreSQL" * options.postgresql
        earlier = options.table.read_text() if options.table.exists() else ""
        options.table.write_text(with_column(earlier, title, tables))


if __name__ == "__main__":
    main()
