"""The search index, which the database keeps current as bodies come and go.

To alter a table on SQLite, Django copies it and so drops its triggers: a migration that alters Body must
create them again.
"""

from typing import Any

from django.db import migrations

from reader.search.spelling import ACCENTS, LONERS, RESPELLINGS, SEPARATORS

ADD = "INSERT INTO reader_search (rowid, title, text) VALUES (new.article_id, search_words(new.title), search_words(new.text));"
REMOVE = "INSERT INTO reader_search (reader_search, rowid, title, text) VALUES ('delete', old.article_id, search_words(old.title), search_words(old.text));"
SQLITE = [
    """CREATE VIRTUAL TABLE reader_search USING fts5(title, text, content='', columnsize=0, tokenize="ascii tokenchars '+#'")""",
    # Every statement writes a segment, and merging them less often makes indexing a sixth cheaper.
    "INSERT INTO reader_search (reader_search, rank) VALUES ('automerge', 16), ('crisismerge', 32)",
    f"CREATE TRIGGER search_insert AFTER INSERT ON reader_body BEGIN {ADD} END",
    f"CREATE TRIGGER search_delete AFTER DELETE ON reader_body BEGIN {REMOVE} END",
    f"CREATE TRIGGER search_update AFTER UPDATE OF title, text ON reader_body WHEN old.title != new.title OR old.text != new.text BEGIN {REMOVE} {ADD} END",
    "INSERT INTO reader_search (rowid, title, text) SELECT article_id, search_words(title), search_words(text) FROM reader_body",
]

# Not a tsvector, which refuses long texts, loses phrases after 16,383 words and splits words by the server's locale.
RESPELL = " ".join(f"t := replace(t, '{letter}', '{plain}');" for letter, plain in RESPELLINGS.items())
POSTGRESQL = [
    rf"""CREATE FUNCTION search_words(t text) RETURNS text IMMUTABLE PARALLEL SAFE LANGUAGE plpgsql AS $$ BEGIN
        IF octet_length(t) > length(t) THEN
            t := lower(normalize(replace(t, '™', ' '), NFKD) COLLATE "und-x-icu");
            t := normalize(regexp_replace(t, '[{ACCENTS}]', '', 'g'), NFC);
            {RESPELL}
        END IF;
        t := regexp_replace(lower(t COLLATE "C"), '[{LONERS}]', ' \& ', 'g');
        RETURN regexp_replace(' ' || t || ' ', '[{SEPARATORS}]{{2,}}|(?! )[{SEPARATORS}]', ' ', 'g');
    END $$""",
    # The cast shortens a word that would not fit in the index.
    """CREATE FUNCTION search_keys(words text) RETURNS varchar[] IMMUTABLE PARALLEL SAFE LANGUAGE sql
        RETURN string_to_array(words, ' ')::varchar(200)[]""",
    """ALTER TABLE reader_body ADD words text COLLATE "C" GENERATED ALWAYS AS (search_words(title) || search_words(text)) STORED""",
    "CREATE INDEX body_words ON reader_body USING gin (search_keys(words))",
]


def create_index(apps: Any, editor: Any) -> None:
    for statement in SQLITE if editor.connection.vendor == "sqlite" else POSTGRESQL:
        editor.execute(statement, params=None)


class Migration(migrations.Migration):
    dependencies = [("reader", "0001_initial")]
    operations = [migrations.RunPython(create_index)]
