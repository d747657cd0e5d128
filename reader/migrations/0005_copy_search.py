"""Drops what has moved, and indexes copies for search as 0002 does bodies. Its note on triggers applies."""

from typing import Any

from django.db import migrations

ADD = "INSERT INTO reader_copy_search (rowid, title, text) VALUES (new.id, search_words(new.title), search_words(new.text));"
REMOVE = "INSERT INTO reader_copy_search (reader_copy_search, rowid, title, text) VALUES ('delete', old.id, search_words(old.title), search_words(old.text));"
SQLITE = [
    """CREATE VIRTUAL TABLE reader_copy_search USING fts5(title, text, content='', columnsize=0, tokenize="ascii tokenchars '+#'")""",
    f"CREATE TRIGGER copy_search_insert AFTER INSERT ON reader_copy BEGIN {ADD} END",
    f"CREATE TRIGGER copy_search_delete AFTER DELETE ON reader_copy BEGIN {REMOVE} END",
    f"CREATE TRIGGER copy_search_update AFTER UPDATE OF title, text ON reader_copy BEGIN {REMOVE} {ADD} END",
    "INSERT INTO reader_copy_search (rowid, title, text) SELECT id, search_words(title), search_words(text) FROM reader_copy",
]
POSTGRESQL = [
    """ALTER TABLE reader_copy ADD words text COLLATE "C" GENERATED ALWAYS AS (search_words(title) || search_words(text)) STORED""",
    "CREATE INDEX copy_words ON reader_copy USING gin (search_keys(words))",
]


def create_index(apps: Any, editor: Any) -> None:
    for statement in SQLITE if editor.connection.vendor == "sqlite" else POSTGRESQL:
        editor.execute(statement, params=None)


class Migration(migrations.Migration):
    dependencies = [("reader", "0004_fill_copies")]
    operations = [
        migrations.RemoveIndex(
            model_name="article",
            name="article_by_story",
        ),
        migrations.RemoveIndex(
            model_name="body",
            name="body_full_text_due",
        ),
        migrations.RemoveField(
            model_name="article",
            name="story",
        ),
        migrations.RemoveField(
            model_name="body",
            name="full_content",
        ),
        migrations.RemoveField(
            model_name="body",
            name="full_text_due",
        ),
        migrations.RemoveField(
            model_name="body",
            name="full_text_error",
        ),
        migrations.RemoveField(
            model_name="body",
            name="leased_until",
        ),
        migrations.RemoveField(
            model_name="feed",
            name="listed",
        ),
        migrations.RemoveField(
            model_name="shelf",
            name="ranked_version",
        ),
        migrations.RemoveField(
            model_name="shelf",
            name="weights_version",
        ),
        migrations.RemoveField(model_name="shelf", name="events_version"),
        migrations.DeleteModel(
            name="Weight",
        ),
        migrations.RunPython(create_index),
    ]
