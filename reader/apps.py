import os
import sqlite3
from typing import Any

from django.apps import AppConfig
from django.db import connection
from django.db.backends.signals import connection_created

OLDEST_SQLITE = (3, 35)  # the first with RETURNING

# Read when numpy is imported. The matrices here are small, and on busy cores OpenBLAS's threads spend many
# times the work in waiting for each other.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")


def prepare_connection(connection: Any, **signal: Any) -> None:
    from reader.articles.index import spaced

    if connection.vendor == "sqlite":  # its triggers call this function to index an article
        connection.connection.create_function("search_words", 1, spaced, deterministic=True)
    else:  # it overrates the subqueries of `visible_to`, and would spend half a second compiling each query
        connection.connection.execute("SET jit = off")


class ReaderConfig(AppConfig):
    name = "reader"

    def ready(self) -> None:
        if connection.vendor == "sqlite" and sqlite3.sqlite_version_info < OLDEST_SQLITE:
            raise SystemExit(
                f"Whyshelf needs SQLite 3.35 or later, and this Python has {sqlite3.sqlite_version}. "
                "Use a Python with a newer one, or PostgreSQL."
            )
        connection_created.connect(prepare_connection)
