"""Whether two headlines tell the same story. A wrong merge hides news, so every doubt says no."""

import math
import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import chain
from os.path import commonprefix
from typing import TypeVar

from reader.text.lexicon import function_words, wordlist
from reader.text.spelling import UNSPACED, title_case

WINDOW = 48 * 3600  # seconds
SHARED_TERMS = 3
SIMILARITY = 0.38
SIMILARITY_OF_FEWEST = 0.5  # three shared words may be just one name, like "Call of Duty Mobile"
TEMPLATE = 0.5  # the share of the words that frame a swapped part
STEM = 6  # letters: crude, but the same in every language, and never shown
LONGEST = 300  # characters
WORD = re.compile(r"\d+(?:[.,]\d+)+|[\w\u0900-\u0963\u0966-\u0dff]+")  # with the vowel signs of Indic scripts
NUMBER = re.compile(r"\d+(?:[.,]\d+)*")

Bag = TypeVar("Bag", set[str], Counter[str])


@dataclass(slots=True, eq=False)
class Headline:
    id: int
    feed: int
    published: float  # seconds
    link: str
    title: str
    language: str
    story: int | None = None
    terms: set[str] = field(init=False)

    def __post_init__(self) -> None:
        words, stops = _words(self.title), function_words(self.language)
        recurring = not wordlist("recurring").isdisjoint(words)
        self.terms = set() if recurring else _stems(set(words) - stops)


class Likeness:
    """Compares headlines, with each term weighed by how rare it is among them."""

    def __init__(self, headlines: Iterable[Headline]) -> None:
        terms = [headline.terms for headline in headlines]
        self.counts = Counter(chain.from_iterable(terms))
        self._total = max(len(terms), 1000)  # among a few headlines, a story's own words would seem common

    def same_story(self, a: Headline, b: Headline) -> bool:
        shared = a.terms & b.terms
        needed = SIMILARITY if len(shared) > SHARED_TERMS else SIMILARITY_OF_FEWEST
        return (
            len(shared) >= SHARED_TERMS
            and a.feed != b.feed
            and a.language == b.language
            and abs(a.published - b.published) <= WINDOW
            and self._weight(shared) >= needed * math.sqrt(self._weight(a.terms) * self._weight(b.terms))
            and not _each_has_its_own(_figures(a.title), _figures(b.title))
            and not _one_template(a, b)
            and not _each_has_its_own(_names(a) - b.terms, _names(b) - a.terms)
        )

    def _weight(self, terms: set[str]) -> float:
        return sum(math.log(1 + self._total / self.counts[term]) for term in terms)


def _words(title: str) -> list[str]:
    title = title[:LONGEST].lower()
    if not title.isascii():  # overlapping pairs of characters stand in for words that have no spaces
        title = UNSPACED.sub(lambda run: f" {' '.join(map(str.__add__, run[0], run[0][1:]))} ", title)
    return WORD.findall(title)


def _stems(words: Iterable[str]) -> set[str]:
    return {word.removesuffix("s")[:STEM] for word in words if word != "s"}


def _each_has_its_own(a: Bag, b: Bag) -> bool:
    return bool(a - b and b - a)


def _figures(title: str) -> Counter[str]:
    numbers = [number.replace(",", "") for number in NUMBER.findall(title[:LONGEST])]
    return Counter(numbers + [word for word in _words(title) if word in wordlist("figures")])


def _names(headline: Headline) -> set[str]:
    if headline.language == "de" or title_case(headline.title):  # capitals mark no names there
        return set()
    capitalised = [word for word in WORD.findall(headline.title)[1:] if word[0].isupper()]
    return _stems(map(str.lower, capitalised)) & headline.terms


def _one_template(a: Headline, b: Headline) -> bool:
    """The same sentence with one part swapped, like "Floods close roads in Kent" and "… in Devon"."""
    first, second = _words(a.title), _words(b.title)
    frame = len(commonprefix([first, second])) + len(commonprefix([first[::-1], second[::-1]]))
    return _each_has_its_own(a.terms, b.terms) and frame >= TEMPLATE * max(len(first), len(second))
