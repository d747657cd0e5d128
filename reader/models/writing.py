"""Long and frequent writes: sharing SQLite's one write lock, and SQL where the ORM is too slow."""

import json
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from datetime import datetime
from typing import Any, TypeVar

from django.db import OperationalError, connection, transaction
from django.db.models import Model

ROWS, CHARACTERS = 500, 1_000_000  # a portion, which takes about a tenth of a second to write
LONGEST_RUN = 0.5  # seconds of turns without a pause
PAUSE = 0.11  # a writer that waits for SQLite tries again every 0.1 seconds
PATIENCE_MS = 50

T = TypeVar("T")

_run_began = _turn_ended = 0.0

BATCH = 500  # rows a statement


def portions(rows: Iterable[T], characters: Callable[[T], int]) -> Iterator[list[T]]:
    """The rows of a long job, in lists that each fit one `turn`."""
    portion: list[T] = []
    size = 0
    for row in rows:
        portion.append(row)
        size += characters(row)
        if len(portion) == ROWS or size >= CHARACTERS:
            yield portion
            portion, size = [], 0
    if portion:
        yield portion


@contextmanager
def turn() -> Iterator[None]:
    """One transaction of a long job. SQLite has no queue, so the job pauses now and then to let others in."""
    global _run_began, _turn_ended
    now = time.monotonic()
    idle = now - _turn_ended
    if idle >= PAUSE:
        _run_began = now
    elif now - _run_began > LONGEST_RUN and connection.vendor == "sqlite" and not connection.in_atomic_block:
        time.sleep(PAUSE - idle)
        _run_began = time.monotonic()
    try:
        with transaction.atomic():
            yield
    finally:
        _turn_ended = time.monotonic()


def unless_busy(write: Callable[[], object]) -> None:
    """A write that only saves work or keeps a note. It is left out if the database is locked or full."""
    with ExitStack() as stack, connection.cursor() as cursor:
        if connection.vendor == "sqlite":
            [usual] = cursor.execute("PRAGMA busy_timeout").fetchone()
            cursor.execute(f"PRAGMA busy_timeout = {PATIENCE_MS}")
            stack.callback(connection.connection.execute, f"PRAGMA busy_timeout = {usual}")
        try:
            with transaction.atomic():
                if connection.vendor == "postgresql":
                    cursor.execute(f"SET LOCAL lock_timeout = {PATIENCE_MS}")
                write()
        except OperationalError:
            return


def insert(model: type[Model], rows: list[dict[str, Any]]) -> list[int]:
    """The rows name the same columns; the others get their defaults. Returns their keys, in order."""
    meta = model._meta
    defaults = {field.column: field.get_default() for field in meta.fields if not field.primary_key}
    keys = []
    with connection.cursor() as cursor:
        for start in range(0, len(rows), BATCH):
            batch = [defaults | row for row in rows[start : start + BATCH]]
            places = ", ".join([f"({', '.join(['%s'] * len(batch[0]))})"] * len(batch))
            names = ", ".join(batch[0])
            cursor.execute(
                f"INSERT INTO {meta.db_table} ({names}) VALUES {places} RETURNING {meta.pk.column}",
                _adapted(value for row in batch for value in row.values()),
            )
            keys += sorted(key for (key,) in cursor.fetchall())
    return keys


def update(model: type[Model], columns: dict[str, Any], **where: Any) -> bool:
    """Whether any row matched."""
    assignments, conditions = (
        ", ".join(f"{c} = %s" for c in columns),
        " AND ".join(f"{c} = %s" for c in where),
    )
    with connection.cursor() as cursor:
        cursor.execute(
            f"UPDATE {model._meta.db_table} SET {assignments} WHERE {conditions}",
            [*_adapted(columns.values()), *where.values()],
        )
        return cursor.rowcount > 0


def _adapted(values: Iterable[Any]) -> list[Any]:
    adapters: dict[type, Callable[[Any], Any]] = {
        datetime: connection.ops.adapt_datetimefield_value,
        list: json.dumps,
    }
    return [adapters[type(value)](value) if type(value) in adapters else value for value in values]
