"""Whether two headlines tell the same story. A wrong merge hides news, so every doubt says no."""

import math
import operator
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cache
from itertools import chain, pairwise, takewhile
from typing import TypeVar

from reader.text.language import function_words, stop_words, wordlist
from reader.text.plain import UNSPACED, title_case

ALONE = 0  # in place of a story
WINDOW = 48 * 3600  # seconds
SHARED_TERMS = 3
SHARED_KEYWORDS = 2  # "Happy New Year 2030" has none
SURPRISE = 9  # in nats: how far the shared terms must be beyond chance
SIMILARITY = 0.38
SIMILARITY_OF_FEWEST = 0.5  # three shared words may be just one name, like "Call of Duty Mobile"
TEMPLATE = 0.5  # the share of the words that frame a swapped part
STEM = 6  # letters: crude, but the same in every language, and never shown
LONGEST = 300  # characters
WORD = re.compile(r"\d+(?:[.,]\d+)+|[\w\u0900-\u0963\u0966-\u0dff]+")  # with the vowel signs of Indic scripts
NUMBER = re.compile(r"\d+(?:[.,]\d+)*")

Bag = TypeVar("Bag", frozenset[str], Counter[str])


@dataclass(slots=True, eq=False)
class Headline:
    id: int
    feed: int
    published: float  # seconds
    link: str
    title: str
    language: str
    story: int | None = None
    kin: int = ALONE  # its loose group, as in reader.text.likeness
    terms: frozenset[str] = field(init=False)

    def __post_init__(self) -> None:
        words, stops = _words(self.title), function_words(self.language)
        recurring = not wordlist("recurring").isdisjoint(words)
        self.terms = frozenset() if recurring else _stems(set(words) - stops)


class Matcher:
    """Compares headlines, with each term weighed by how rare it is among them."""

    def __init__(self, headlines: Sequence[Headline]) -> None:
        wordings = {headline.terms for headline in headlines}  # a much-copied headline counts once
        counts = Counter(chain.from_iterable(wordings))
        total = max(len(wordings), 1000)  # among a few headlines, a story's own words would seem common
        self.weights = {term: math.log(1 + total / count) for term, count in counts.items()}
        self.evidence = math.log(total) + SURPRISE  # the more headlines, the more words meet by chance

    def same_story(self, a: Headline, b: Headline) -> bool:
        shared = a.terms & b.terms
        needed = SIMILARITY if len(shared) > SHARED_TERMS else SIMILARITY_OF_FEWEST
        return (
            len(shared) >= SHARED_TERMS
            and self._weight(shared) >= self.evidence
            and len(shared & keywords(a)) >= SHARED_KEYWORDS
            and a.feed != b.feed
            and a.language == b.language
            and abs(a.published - b.published) <= WINDOW
            and self._weight(shared) >= needed * math.sqrt(self._weight(a.terms) * self._weight(b.terms))
            and not figures_differ(a, b)
            and not one_template(a, b)
            and not names_differ(a, b)
        )

    def _weight(self, terms: frozenset[str]) -> float:
        return math.fsum(map(self.weights.__getitem__, terms))


def keywords(headline: Headline) -> frozenset[str]:
    """Its terms without figures and vague words."""
    return headline.terms - _vague(headline.language) - _figures(headline.title).keys()


def phrases(a: Headline, b: Headline, shared: frozenset[str]) -> int:
    """How many things the `shared` terms name. Neighbours in both titles, as in "Port Ansel", are one."""
    first, second = (set(pairwise(_stem(word) for word in _words(each.title))) for each in (a, b))
    return len(
        shared - {later for earlier, later in first & second if earlier in shared and earlier != later}
    )


def figures_differ(a: Headline, b: Headline) -> bool:
    return _each_has_its_own(_figures(a.title), _figures(b.title))


def names_differ(a: Headline, b: Headline) -> bool:
    return _each_has_its_own(_names(a) - b.terms, _names(b) - a.terms)


def _words(title: str) -> list[str]:
    title = title[:LONGEST].lower()
    if not title.isascii():  # overlapping pairs of characters stand in for words that have no spaces
        title = UNSPACED.sub(lambda run: f" {' '.join(map(str.__add__, run[0], run[0][1:]))} ", title)
    return WORD.findall(title)


def _stems(words: Iterable[str]) -> frozenset[str]:
    return frozenset([_stem(word) for word in words if word != "s"])


def _stem(word: str) -> str:
    return word.removesuffix("s")[:STEM]


@cache
def _vague(language: str) -> frozenset[str]:
    return _stems(stop_words(language))


def _each_has_its_own(a: Bag, b: Bag) -> bool:
    return bool(a - b and b - a)


def _figures(title: str) -> Counter[str]:
    numbers = [number.replace(",", "") for number in NUMBER.findall(title[:LONGEST])]
    return Counter(numbers + [word for word in _words(title) if word in wordlist("figures")])


def _names(headline: Headline) -> frozenset[str]:
    if headline.language == "de" or title_case(headline.title):  # capitals mark no names there
        return frozenset()
    capitalised = [word for word in WORD.findall(headline.title)[1:] if word[0].isupper()]
    return _stems(map(str.lower, capitalised)) & headline.terms


def one_template(a: Headline, b: Headline) -> bool:
    """The same sentence with one part swapped, like "Floods close roads in Kent" and "… in Devon"."""
    first, second = _words(a.title), _words(b.title)
    frame = sum(sum(takewhile(bool, map(operator.eq, first[::way], second[::way]))) for way in (1, -1))
    return _each_has_its_own(a.terms, b.terms) and frame >= TEMPLATE * max(len(first), len(second))
