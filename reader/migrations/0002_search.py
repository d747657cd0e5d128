"""The search index, which the database keeps current as bodies come and go.

To alter a table on SQLite, Django copies it and so drops its triggers: a migration that alters Body must
create them again.
"""

from typing import Any

from django.db import migrations

# Frozen copies of those in reader.articles.index.
ACCENTS = (
    r"\u00ad\u0300-\u036f\u0591-\u05bd\u05c1\u05c2\u0640\u064b-\u065f\u0670\u200c\u200d\u2060\ufe00-\ufe0f"
)
SEPARATORS = (
    r"\u0001-\u0022\u0024-\u002a\u002c-\u002f\u003a-\u0040\u005b-\u0060\u007b-\u00bf\u00d7\u00f7\u02bc\u0589\u05be"
    r"\u060c\u061b\u061f\u06d4\u0964\u0965\u2000-\u25ff\u2e00-\u2e7f\u3000-\u3004\u3008-\u3020\u30fb\ufeff\ufffd"
)
LONERS = (
    r"+#\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u2600-\u2bff\u3005-\u3007\u3040-\u30fa\u30fc-\u30ff\u3400-\u9fff"
    r"\uac00-\ud7af\U0001f000-\U0001faff\U00020000-\U0003ffff"
)
RESPELLINGS = {"ß": "ss", "æ": "ae", "œ": "oe", "ø": "o", "ł": "l", "đ": "d", "ı": "i", "ς": "σ"}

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
