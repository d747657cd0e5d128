"""The keywords of a text, in order, without the credits that a feed repeats in every article."""

import re
from functools import lru_cache
from itertools import zip_longest

from reader.text.language import language_of, wordlist
from reader.text.nouns import as_keyword
from reader.text.plain import title_case
from reader.text.words import words

BEFORE_A_CAPITAL = frozenset('.!?:|–—-…"”»)]')
NAMES = {name.lower(): name for name in wordlist("names")}
LONG_NAME = re.compile(rf"({'|'.join(sorted(name for name in NAMES.values() if ' ' in name))})\b")

# A credit runs on for a few words, to the end of its sentence at most.
CREDIT = rf"(?:{'|'.join(sorted(wordlist('credits')))})(?:\s*[^\s.!?。]+(?:\.\w+)*){{0,6}}"
CREDIT_ENDINGS = frozenset(credit.split()[-1] for credit in wordlist("credits") if " " in credit)
LETTERS = "a-z\u00c0-\u0dff"  # of the scripts that put spaces between words
NAME_PARTS = re.compile(r"\s+[-–—|:>»·•/]+\s+|:\s+")


def keywords(text: str, language: str) -> list[str]:
    """For a word or phrase that a reader typed, perhaps without its capitals."""
    language = language_of(language, text)
    text = NAMES.get(text.strip().lower(), text.title() if language == "de" and text.islower() else text)
    return list(keywords_by_key(text, language).values())


def keywords_by_key(text: str, language: str) -> dict[str, str]:
    """Readable forms by their lower case."""
    cased = not title_case(text)
    found: dict[str, str] = {}
    previous = "."
    parts = LONG_NAME.split(text)
    for part, name in zip_longest(parts[::2], parts[1::2]):
        for chunk in part.split():
            named = cased and not chunk.islower() and previous[-1] not in BEFORE_A_CAPITAL
            for key, form in _read(chunk, language, named):
                found[key] = form
            previous = chunk
        if name:
            found[name.lower()] = previous = name
    return found


@lru_cache(maxsize=30_000)
def _read(chunk: str, language: str, named: bool) -> tuple[tuple[str, str], ...]:
    forms = [as_keyword(word, language, named=named) for word in words(chunk, language)]
    return tuple([(form.lower(), form) for form in forms if form])


def without_boilerplate(text: str, feed_title: str) -> str:
    lower = text.lower()
    # Plain searches come first, as they are far quicker than the patterns and seldom find anything.
    if not lower.isascii() or not CREDIT_ENDINGS.isdisjoint(lower.replace(":", " ").split()):
        text = _without(CREDIT, text) if any(credit in lower for credit in wordlist("credits")) else text
    for name in _feed_names(feed_title):
        if name in lower:
            text = _without(rf"(?<![{LETTERS}]){re.escape(name)}(?![{LETTERS}])", text)
    return text


def _without(pattern: str, text: str) -> str:
    return re.sub(pattern, " . ", text, flags=re.IGNORECASE)


@lru_cache(maxsize=64)
def _feed_names(feed_title: str) -> list[str]:
    """The names in a feed's title, but not the section in "The Post: Science"."""
    first, *rest = NAME_PARTS.split(feed_title.lower().strip()[:200])
    return [name for name in (first.removeprefix("the "), *(part for part in rest if " " in part)) if name]
