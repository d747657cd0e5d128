"""Reading a SQLite database that cannot be written to, such as one on a snapshot or a read-only mount."""

import os
import shutil
import sqlite3
import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from django.db import connection

from reader.errors import Refusal

PARTS = ("", "-wal", "-journal")  # the files that hold data; -shm is only an index of -wal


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
