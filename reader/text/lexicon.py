"""What is known about the words of each language: stop lists and dictionary forms."""

from collections.abc import Mapping
from functools import cache, lru_cache
from pathlib import Path

import stopwordsiso

WORDLISTS = Path(__file__).with_name("wordlists")


@cache
def wordlist(name: str) -> frozenset[str]:
    """The entries of a file in wordlists/, where `_` stands for a space."""
    path = WORDLISTS / f"{name}.txt"
    lines = path.read_text(encoding="utf-8").splitlines() if path.exists() else []
    return frozenset(entry.replace("_", " ") for line in lines if line[:1] != "#" for entry in line.split())


@cache
def function_words(language: str) -> frozenset[str]:
    # The library's English list holds subjects such as "ai", "computer" and "research".
    return wordlist("en-function") if language == "en" else frozenset(stopwordsiso.stopwords(language))


@cache
def stop_words(language: str) -> frozenset[str]:
    return (function_words(language) | wordlist(language) | wordlist("any")) - wordlist("subjects")


@lru_cache(maxsize=4)  # up to 20 MB each
def dictionary(language: str) -> Mapping[str, str]:
    """Word forms and their lemmas. Streamed, since a dict takes several times the memory."""
    from simplemma.strategies.dictionaries import StreamDictionaryFactory

    return StreamDictionaryFactory().get_dictionary(language)
