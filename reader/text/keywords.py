"""The subjects of a text, in order, as words that a reader can be shown."""

import re
from functools import lru_cache
from itertools import zip_longest

from reader.text.language import language_of
from reader.text.lexicon import wordlist
from reader.text.spelling import title_case
from reader.text.subjects import subject
from reader.text.words import words

BEFORE_A_CAPITAL = frozenset('.!?:|–—-…"”»)]')
NAMES = {name.lower(): name for name in wordlist("names")}
LONG_NAME = re.compile(rf"({'|'.join(sorted(name for name in NAMES.values() if ' ' in name))})\b")


def keywords(text: str, language: str) -> list[str]:
    """For a word or phrase that a reader typed, perhaps without its capitals."""
    language = language_of(language, text)
    text = NAMES.get(text.strip().lower(), text.title() if language == "de" and text.islower() else text)
    return list(subjects_of(text, language).values())


def subjects_of(text: str, language: str) -> dict[str, str]:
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
    forms = [subject(word, language, named=named) for word in words(chunk, language)]
    return tuple([(form.lower(), form) for form in forms if form])
