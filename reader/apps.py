from typing import Any

from django.apps import AppConfig
from django.db.backends.signals import connection_created


def add_search_function(connection: Any, **signal: Any) -> None:
    """SQLite's triggers call this function to index an article."""
    from reader.articles.index import spaced

    if connection.vendor == "sqlite":
        connection.connection.create_function("search_words", 1, spaced, deterministic=True)


class ReaderConfig(AppConfig):
    name = "reader"

    def ready(self) -> None:
        connection_created.connect(add_search_function)
