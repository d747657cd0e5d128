"""The search index: what counts as the same word, and which articles hold some phrases.

Both databases store the folded words, so a change to the folding needs a migration that rebuilds them.
"""

import json
import re
import unicodedata
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

from django.db import connection

from reader.models import User
from reader.models.writing import turn

# Ranges, as PostgreSQL folds by the same ones and has no Unicode categories.
# Indic vowel signs count as letters.
ACCENTS = (
    r"\u00ad\u0300-\u036f\u0591-\u05bd\u05c1\u05c2\u0640\u064b-\u065f\u0670\u200c\u200d\u2060\ufe00-\ufe0f"
)
ASCII_SEPARATORS = r"\u0000-\u0022\u0024-\u002a\u002c-\u002f\u003a-\u0040\u005b-\u0060\u007b-\u007f"
SEPARATORS = (
    r"\u0080-\u00bf\u00d7\u00f7\u02bc\u0589\u05be\u060c\u061b\u061f\u06d4\u0964\u0965\u2000-\u25ff\u2e00-\u2e7f"
    r"\u3000-\u3004\u3008-\u3020\u30fb\ufeff\ufffd"
)
# Each is indexed as a word, so that a run of them is found as a phrase: the scripts that are written without
# spaces, Korean with its attached particles, emoji, and the signs that tell C++ and C# from C.
LONERS = (
    r"+#\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u2600-\u2bff\u3005-\u3007\u3040-\u30fa\u30fc-\u30ff\u3400-\u9fff"
    r"\uac00-\ud7af\U0001f000-\U0001faff\U00020000-\U0003ffff"
)
RESPELLINGS = {"ß": "ss", "æ": "ae", "œ": "oe", "ø": "o", "ł": "l", "đ": "d", "ı": "i", "ς": "σ"}

# PostgreSQL counts nothing for splitting a text, so for many spellings it would read every article.
# Statements that are sent together are one transaction. The last is for an outer one, which may go on.
_THROUGH_THE_INDEX = "SET LOCAL enable_seqscan = off; {}; SET LOCAL enable_seqscan TO DEFAULT"
MERGED_PAGES = 200  # of the index, in one turn
_SPACE = bytes(32 if re.match(f"[{ASCII_SEPARATORS}]", chr(byte)) else byte for byte in range(256))


class Sought(NamedTuple):
    """Any one of some words or phrases, each as its folded words with a space between them."""

    spellings: tuple[str, ...]
    in_title: bool = False


def fold(text: str) -> str:
    """The text without case or accents."""
    if text.isascii():
        return text.lower()
    letters = unicodedata.normalize("NFKD", text.replace("™", " ")).lower()  # or "Acme™" would be "acmetm"
    text = unicodedata.normalize("NFC", re.sub(f"[{ACCENTS}]", "", letters))
    for letter, plain in RESPELLINGS.items():  # quicker than `translate`
        text = text.replace(letter, plain)
    return text


def spaced(text: str) -> str:
    """The folded text, with ASCII spaces or punctuation between all its words."""
    if (text := fold(text)).isascii():
        return text.replace("+", " + ").replace("#", " # ")
    return " ".join(re.split(f"([{LONERS}])", re.sub(f"[{SEPARATORS}]", " ", text)))


def words(text: str) -> list[str]:
    return list(filter(None, spaced(text).encode(errors="replace").translate(_SPACE).decode().split(" ")))


def inside_word(folded: str, position: int) -> bool:
    return position > 0 and _joined(folded[position - 1 : position + 1])


@lru_cache(4096)
def _joined(pair: str) -> bool:
    return len(pair) == 2 and not re.search(f"[{ASCII_SEPARATORS}{SEPARATORS}{LONERS}]", pair)


def matching(user: User, wanted: Sequence[Sought]) -> list[int]:
    """The articles whose body, or the reader's copy, holds all of them. The reader may not see them all."""
    if connection.vendor == "sqlite":
        asked: list[Any] = [" AND ".join(map(_for_fts5, wanted))]
        gather, bodies = "json_group_array", "SELECT rowid AS id FROM reader_search(%s)"
        copies = "reader_copy_search(%s) found CROSS JOIN reader_copy ON id = found.rowid WHERE"
    else:
        conditions = [condition for sought in wanted for condition in _for_postgresql(sought)]
        holds, asked = " AND ".join(sql for sql, _ in conditions), [value for _, value in conditions]
        gather, bodies = "json_agg", f"SELECT article_id AS id FROM reader_body WHERE {holds}"
        copies = f"reader_copy WHERE {holds} AND"
    # As one value, which is several times quicker than a row each.
    query = (
        f"SELECT CAST({gather}(id) AS text)"
        f" FROM ({bodies} UNION ALL SELECT article_id FROM {copies} user_id = %s) ids"
    )
    with connection.cursor() as cursor:
        if connection.vendor == "sqlite":
            cursor.execute(query, [*asked, *asked, user.pk])
        else:
            cursor.execute(_THROUGH_THE_INDEX.format(query), [*asked, *asked, user.pk])
            cursor.nextset()
        return json.loads(cursor.fetchone()[0] or "[]")


def compact() -> None:
    """SQLite looks up each spelling in every segment of its index, and ingesting leaves many."""
    if connection.vendor != "sqlite":
        return
    command, merged = "INSERT INTO reader_search (reader_search, rank) VALUES (%s, %s)", True
    with connection.cursor() as cursor:
        # Any two segments of a like size are merged, so a large one is seldom rewritten.
        cursor.execute(command, ["usermerge", 2])
        while merged:
            with turn():
                before = connection.connection.total_changes
                cursor.execute(command, ["merge", MERGED_PAGES])
                merged = connection.connection.total_changes - before > 1  # the command itself counts one


def _for_fts5(sought: Sought) -> str:
    either = " OR ".join(f'"{spelling}"' for spelling in sought.spellings)
    return f"{'title: ' * sought.in_title}({either})"


def _for_postgresql(sought: Sought) -> Iterator[tuple[str, object]]:
    """The indexes know which words an article and its title have, and LIKE checks their order."""
    first, *others = sought.spellings  # only a single word has others
    where = "split_part(words, '  ', 1)" if sought.in_title else "words"  # two spaces end the title
    yield f"search_keys({where}) {'&&' if others else '@>'} search_keys(%s)", " ".join(sought.spellings)
    if " " in first:
        closed = f"{where} || ' '" if sought.in_title else where
        yield f"{closed} LIKE ANY(%s)", [f"% {spelling} %" for spelling in sought.spellings]
