"""The search index: what counts as the same word, and which articles hold some phrases.

Both databases store the folded words, so a change to the folding needs a migration that rebuilds them.
"""

import json
import re
import unicodedata
from functools import lru_cache

from django.db import connection

from reader.models import User

# Ranges, as PostgreSQL reads them too and has no Unicode categories. Indic vowel signs count as letters.
ACCENTS = (
    r"\u00ad\u0300-\u036f\u0591-\u05bd\u05c1\u05c2\u0640\u064b-\u065f\u0670\u200c\u200d\u2060\ufe00-\ufe0f"
)
SEPARATORS = (
    r"\u0001-\u0022\u0024-\u002a\u002c-\u002f\u003a-\u0040\u005b-\u0060\u007b-\u00bf\u00d7\u00f7\u02bc\u0589\u05be"
    r"\u060c\u061b\u061f\u06d4\u0964\u0965\u2000-\u25ff\u2e00-\u2e7f\u3000-\u3004\u3008-\u3020\u30fb\ufeff\ufffd"
)
# Each is indexed as a word, so that a run of them is found as a phrase: the scripts that are written without
# spaces, Korean with its attached particles, emoji, and the signs that tell C++ and C# from C.
LONERS = (
    r"+#\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u2600-\u2bff\u3005-\u3007\u3040-\u30fa\u30fc-\u30ff\u3400-\u9fff"
    r"\uac00-\ud7af\U0001f000-\U0001faff\U00020000-\U0003ffff"
)
RESPELLINGS = {"ß": "ss", "æ": "ae", "œ": "oe", "ø": "o", "ł": "l", "đ": "d", "ı": "i", "ς": "σ"}

_FOREIGN = re.compile(r"[^\x00-\x7f]+")
_RESPELL = str.maketrans(RESPELLINGS)


MOST_PHRASES = 50  # phrases in a query and words in a phrase; more would not narrow a search, only slow it

Phrase = tuple[str, ...]


def fold(text: str) -> str:
    """The text without case or accents."""
    return (text if text.isascii() else _FOREIGN.sub(lambda run: _fold(run[0]), text)).lower()


def spaced(text: str) -> str:
    """The folded text, with ASCII spaces or punctuation between all its words."""
    if not text.isascii():
        text = _FOREIGN.sub(lambda run: _space(run[0]), text)
    return text.lower().replace("+", " + ").replace("#", " # ")


def words(text: str) -> list[str]:
    return re.findall(rf"[^{SEPARATORS}\x00\ud800-\udfff]+", spaced(text))


def inside_word(folded: str, position: int) -> bool:
    return position > 0 and _joined(folded[position - 1 : position + 1])


@lru_cache(4096)
def _joined(pair: str) -> bool:
    return len(pair) == 2 and not re.search(f"[{SEPARATORS}{LONERS}]", pair)


def _fold(run: str) -> str:
    letters = unicodedata.normalize("NFKD", run.replace("™", " ")).lower()  # or "Acme™" would be "acmetm"
    return unicodedata.normalize("NFC", re.sub(f"[{ACCENTS}]", "", letters)).translate(_RESPELL)


def _space(run: str) -> str:
    return " ".join(re.split(f"([{LONERS}])", re.sub(f"[{SEPARATORS}]", " ", _fold(run))))


def phrases_of(text: str) -> list[Phrase]:
    """Quotes make a phrase, and so does anything typed without a space, such as "e-mail" or "東京"."""
    terms = re.findall(r'"([^"]*)"|([^\s"]+)', re.sub("[“”„«»「」＂]", '"', text))
    phrases = (tuple(words(quoted or bare.lstrip("+#"))[:MOST_PHRASES]) for quoted, bare in terms)
    return list(dict.fromkeys(filter(None, phrases)))[:MOST_PHRASES]


def matching(user: User, phrases: list[Phrase]) -> list[int]:
    """The articles whose body, or the reader's copy, holds every phrase. The reader may not see them all."""
    if not (texts := [" ".join(phrase) for phrase in phrases if phrase]):
        return []
    if connection.vendor == "sqlite":
        asked = [" ".join(f'"{text}"' for text in texts)]
        gather, bodies = "json_group_array", "SELECT rowid AS id FROM reader_search(%s)"
        copies = "reader_copy_search(%s) found CROSS JOIN reader_copy ON id = found.rowid WHERE"
    else:  # The index knows which words an article has, and strpos checks their order.
        asked = [" ".join(texts), *(f" {text} " for text in texts if " " in text)]
        holds = "search_keys(words) @> search_keys(%s)" + " AND strpos(words, %s) > 0" * (len(asked) - 1)
        gather, bodies = "json_agg", f"SELECT article_id AS id FROM reader_body WHERE {holds}"
        copies = f"reader_copy WHERE {holds} AND"
    with connection.cursor() as cursor:  # as one value, which is several times quicker than a row each
        cursor.execute(
            f"SELECT CAST({gather}(id) AS text)"
            f" FROM ({bodies} UNION ALL SELECT article_id FROM {copies} user_id = %s) ids",
            [*asked, *asked, user.pk],
        )
        return json.loads(cursor.fetchone()[0] or "[]")
