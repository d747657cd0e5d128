"""Matching in memory what the search index does not hold: bylines, patterns, and what has just changed."""

import time
from collections import defaultdict
from collections.abc import Mapping, Sequence

import regex

from reader.articles.index import Sought, words
from reader.errors import Refusal
from reader.models import Body, Copy, User

SECONDS_A_TITLE, SECONDS_A_PATTERN = 0.1, 1.0  # of processor time


class Lines:
    """Numbered lines of text, with an index of their words."""

    def __init__(self) -> None:
        self._lines: list[tuple[int, str]] = []
        self._places: dict[str, list[int]] = defaultdict(list)

    def add(self, number: int, text: str) -> None:
        own, place = words(text), len(self._lines)
        self._lines.append((number, f" {' '.join(own)} "))
        for word in set(own):
            self._places[word].append(place)

    def holding(self, *spellings: str) -> set[int]:
        """The numbers of the lines that have any of these folded words or phrases."""
        return {
            self._lines[place][0]
            for spelling in spellings
            for place in self._places.get(spelling.partition(" ")[0], ())
            if " " not in spelling or f" {spelling} " in self._lines[place][1]
        }


class Bylines(dict[str, int]):
    """Numbers bylines as they are met."""

    def __init__(self, met: Sequence[str] = ()) -> None:
        self.lines = Lines()
        for byline in met:
            self.__missing__(byline)

    def __missing__(self, byline: str) -> int:
        self.lines.add(len(self), byline)
        return self.setdefault(byline, len(self))


class Texts:
    """A few articles, which answer as `index.matching` does."""

    def __init__(self, user: User, ids: list[int]) -> None:
        self._titles, self._texts = Lines(), Lines()
        for found in Body.objects.all(), Copy.objects.filter(user=user):
            for pk, title, text in found.filter(article__in=ids).values_list("article", "title", "text"):
                self._titles.add(pk, title)
                self._texts.add(pk, text)

    def matching(self, wanted: Sequence[Sought]) -> list[int]:
        def holding(sought: Sought) -> set[int]:
            found = self._titles.holding(*sought.spellings)
            return found if sought.in_title else found | self._texts.holding(*sought.spellings)

        return list(set.intersection(*map(holding, wanted)))


class TooSlow(Refusal):
    def __init__(self, pattern: regex.Pattern, found: list[int]) -> None:
        super().__init__(f"The pattern /{pattern.pattern[:40]}/ takes too long. Make it simpler.")
        self.found = found  # in the time that it had


def titles_matching(pattern: regex.Pattern, titles: Mapping[int, str]) -> list[int]:
    """The newest are tried first, as they matter most if time runs out."""
    found, whole, deadline = [], True, time.thread_time() + SECONDS_A_PATTERN
    for pk in sorted(titles, reverse=True):
        try:
            if pattern.search(titles[pk], concurrent=False, timeout=SECONDS_A_TITLE):
                found.append(pk)
        except (TimeoutError, MemoryError):
            whole = False
        if time.thread_time() > deadline:
            raise TooSlow(pattern, found)
    if not whole:
        raise TooSlow(pattern, found)
    return found
