"""A page of search results, with the matches marked."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from html import escape

import numpy as np
from django.db import connection
from django.utils.safestring import SafeString

from reader.articles.index import Phrase, fold, inside_word, matching, phrases_of
from reader.articles.query import Holdings

SNIPPET_LENGTH = 240
LEAD_IN = 70


@dataclass(frozen=True, slots=True)
class Hit:
    id: int  # the article's
    title: SafeString
    snippet: SafeString


def search(
    holdings: Holdings, text: str, wanted: np.ndarray | None = None, *, offset: int = 0, limit: int = 25
) -> list[Hit]:
    """Those of the `wanted` articles that hold every word and quoted phrase, newest first."""
    user, corpus, phrases = holdings.user, holdings.corpus, phrases_of(text)
    found = np.isin(corpus.ids, matching(user, phrases))
    ids = holdings.newest_first(found if wanted is None else found & wanted)[offset : offset + limit].tolist()
    if not ids:
        return []
    with connection.cursor() as cursor:
        cursor.execute(
            f"""SELECT a.id, coalesce(c.title, a.title), coalesce(c.text, b.text, '')
            FROM reader_article a LEFT JOIN reader_body b ON b.article_id = a.id
            LEFT JOIN reader_copy c ON c.article_id = a.id AND c.user_id = %s
            WHERE a.id IN ({", ".join(["%s"] * len(ids))})""",
            [user.pk, *ids],
        )
        rows = sorted(cursor.fetchall(), key=lambda row: ids.index(row[0]))
    marker = Highlighter(phrases)
    return [Hit(pk, marker.highlight(title), marker.snippet(body)) for pk, title, body in rows]


class Highlighter:
    def __init__(self, phrases: list[Phrase]) -> None:
        longest_first = sorted(phrases, key=lambda phrase: -len("".join(phrase)))
        self._pattern = re.compile("|".join(map(_pattern, longest_first)))

    def highlight(self, text: str) -> SafeString:
        pieces, done = [], 0
        for start, end in self._spans(text):
            pieces += [escape(text[done:start]), "<mark>", escape(text[start:end]), "</mark>"]
            done = end
        return SafeString("".join(pieces) + escape(text[done:]))

    def snippet(self, text: str) -> SafeString:
        """A few lines around the first match, or else the opening."""
        first, last = next(self._spans(text), (0, 0))
        start = max(first - LEAD_IN, 0)
        end = max(start + SNIPPET_LENGTH, last)
        if start:
            start = text.find(" ", start, first) + 1 or start
        if end < len(text) and (space := text.rfind(" ", max(last, end - 30), end)) > 0:
            end = space
        return SafeString(
            ("… " if start else "") + self.highlight(text[start:end]) + (" …" if text[end:] else "")
        )

    def _spans(self, text: str) -> Iterator[tuple[int, int]]:
        folded = fold(text)
        for match in self._pattern.finditer(folded):
            start, end = match.span()
            if not (inside_word(folded, start) or inside_word(folded, end)):
                yield (start, end) if len(folded) == len(text) else (_unfold(text, start), _unfold(text, end))


def _pattern(phrase: Phrase) -> str:
    first, *rest = map(re.escape, phrase)
    # Atomic, since a word may itself be a sign, and a row of signs could otherwise match in countless ways.
    return first + "".join(rf"(?>[\W_]{{0,20}}?{word})" for word in rest)


def _unfold(text: str, position: int) -> int:
    """Where a position in the folded text lies in the original, found by halving."""
    low, high = 0, len(text) + 1
    while high - low > 1:
        middle = (low + high) // 2
        length = len(fold(text[low:middle]))
        if length <= position:
            low, position = middle, position - length
        else:
            high = middle
    return low
