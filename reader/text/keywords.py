"""The subjects of a text, in order, as words that a reader can be shown."""

from functools import lru_cache
from itertools import pairwise

from reader.text.language import language_of
from reader.text.subjects import subject
from reader.text.words import words

BEFORE_A_CAPITAL = frozenset('.!?:|–—-…"”»)]')


def keywords(text: str, language: str) -> list[str]:
    """For a word or phrase that a reader typed."""
    return list(subjects_of(text, language_of(language, text)).values())


def subjects_of(text: str, language: str) -> dict[str, str]:
    """Readable forms by their lower case."""
    chunks = text.split()
    cased = not _title_case(chunks)
    found: dict[str, str] = {}
    for previous, chunk in pairwise([".", *chunks]):
        named = not chunk.islower() and cased and previous[-1] not in BEFORE_A_CAPITAL
        found.update(_read(chunk, language, named))
    return found


def _title_case(chunks: list[str]) -> bool:
    return not any(len(chunk) > 4 and chunk.islower() for chunk in chunks)


@lru_cache(maxsize=30_000)
def _read(chunk: str, language: str, named: bool) -> tuple[tuple[str, str], ...]:
    forms = [subject(word, language, named=named) for word in words(chunk, language)]
    return tuple([(form.lower(), form) for form in forms if form])
