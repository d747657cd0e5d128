"""Showing where a text matched, as HTML."""

import re
from collections.abc import Iterator
from html import escape

from django.utils.safestring import SafeString

from reader.search.query import Phrase
from reader.search.spelling import fold, inside_word

SNIPPET_LENGTH = 240
LEAD_IN = 70


class Highlighter:
    def __init__(self, phrases: list[Phrase]) -> None:
        longest_first = sorted(phrases, key=lambda phrase: -len("".join(phrase)))
        self._pattern = re.compile("|".join(map(_pattern, longest_first)))

    def mark(self, text: str) -> SafeString:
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
        return SafeString(("… " if start else "") + self.mark(text[start:end]) + (" …" if text[end:] else ""))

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
