"""Copying the whole SQLite database: as a backup, or to read one that is on a read-only disk."""

import os
import shutil
import sqlite3
import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from django.db import connection

from reader.errors import Refusal
from reader.models import User

PARTS = ("", "-wal", "-journal")  # the files that hold data; -shm is only an index of -wal


def back_up(path: Path) -> None:
    if connection.vendor != "sqlite":
        raise Refusal("This installation uses PostgreSQL; back it up with pg_dump.")
    if os.path.lexists(path):
        raise Refusal(f"{path} exists already; choose a new name.")
    if not path.parent.is_dir():
        raise Refusal(f"There is no folder {path.parent}.")
    with readable_database(scratch=path.parent):
        _write(path)


def _write(path: Path) -> None:
    if not User.objects.exists():  # most likely the wrong data folder, and the copy would look like a backup
        raise Refusal("There is no account here, so there is nothing to back up.")
    # The file gets its name only once it is whole.
    with tempfile.TemporaryDirectory(dir=path.parent, prefix=".whyshelf-") as folder:
        draft = Path(folder, "backup")
        draft.touch(0o600)
        with connection.wrap_database_errors, closing(sqlite3.connect(draft)) as copy:
            connection.connection.backup(copy)
            copy.execute("PRAGMA journal_mode=DELETE")  # one file, readable on a read-only disk
        draft.rename(path)


@contextmanager
def readable_database(scratch: Path | None = None) -> Iterator[None]:
    """If the database is read-only, queries go to a temporary copy in `scratch`.

    In WAL mode, even reading creates files beside the database. SQLite's `immutable` option avoids that,
    but ignores the -wal file, which holds the latest changes.
    """
    name = connection.settings_dict["NAME"]
    if connection.vendor != "sqlite" or not _is_read_only(original := Path(name).resolve()):
        yield
        return
    with tempfile.TemporaryDirectory(dir=scratch, prefix=".whyshelf-") as folder:
        _copy(original, copy := Path(folder, "copy"))
        connection.close()
        connection.settings_dict["NAME"] = copy
        try:
            yield
        finally:
            connection.close()
            connection.settings_dict["NAME"] = name


def _is_read_only(database: Path) -> bool:
    return database.exists() and not (os.access(database, os.W_OK) and os.access(database.parent, os.W_OK))


def _copy(original: Path, copy: Path) -> None:
    if all(os.access(f"{original}{part}", os.R_OK) for part in ("-wal", "-shm")):
        # A server may be writing through another mount. With both files, SQLite can read under its locks.
        with (
            connection.wrap_database_errors,
            closing(sqlite3.connect(f"{original.as_uri()}?mode=ro", uri=True)) as source,
            closing(sqlite3.connect(copy)) as target,
        ):
            source.backup(target)
        return
    before = _versions(original)
    for part in before:
        shutil.copyfile(f"{original}{part}", f"{copy}{part}")
    if _versions(original) != before:
        raise Refusal("The database changed while it was being read. Try again.")


def _versions(database: Path) -> dict[str, tuple[int, int]]:
    found = {part: file.stat() for part in PARTS if (file := Path(f"{database}{part}")).exists()}
    return {part: (status.st_size, status.st_mtime_ns) for part, status in found.items()}
