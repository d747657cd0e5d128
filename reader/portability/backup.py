"""A copy of the whole SQLite database as of one moment."""

import os
import sqlite3
import tempfile
from contextlib import closing
from pathlib import Path

from django.db import connection

from reader.errors import Refusal
from reader.models import User
from reader.portability.readonly import readable_database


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
