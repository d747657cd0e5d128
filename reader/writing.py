"""Sharing the database's write lock, of which SQLite has one."""

import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from typing import TypeVar

from django.db import OperationalError, connection, transaction

ROWS, CHARACTERS = 500, 1_000_000  # a portion, which takes about a tenth of a second to write
LONGEST_RUN = 0.3  # seconds of turns without a pause
PAUSE = 0.11  # a writer that waits for SQLite tries again every 0.1 seconds
PATIENCE_MS = 50

T = TypeVar("T")

_run_began = _turn_ended = 0.0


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
