"""On PostgreSQL, indexes titles by themselves. Otherwise `title:` reads every text that has the word."""

from typing import Any

from django.db import migrations


def create_indexes(apps: Any, editor: Any) -> None:
    for table in ("body", "copy") if editor.connection.vendor == "postgresql" else ():
        keys = "search_keys(split_part(words, '  ', 1))"
        editor.execute(f"CREATE INDEX {table}_title_words ON reader_{table} USING gin ({keys})")


class Migration(migrations.Migration):
    dependencies = [("reader", "0016_packs")]
    operations = [migrations.RunPython(create_indexes)]
