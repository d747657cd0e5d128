"""Whether a word names a subject, and the one readable form that stands for all of its inflections."""

import regex

from reader.text import english, inflected
from reader.text.lexicon import stop_words, wordlist
from reader.text.spelling import UNSPACED

LONGEST = 40
LONGEST_ACRONYM = 5
NUMBER = regex.compile(r"^\d|^[vV]\d|\d{4}|\d\D+\d.*\d|^\p{M}")  # or a version or hash; "PS5" is none
# Kana endings mark Japanese verbs and particles, except in nouns like 利上げ.
# The rest are Chinese particles and numerals.
GRAMMAR = regex.compile(
    r"(?!(?<=\p{Han}{2})[げしり]$)\p{Hiragana}|.[的了着]$|^[这這那每]|^第?[一二两兩三四五六七八九十百千万萬亿億几]+[个個种種次些年月日天名位]?$"
)


def subject(word: str, language: str, *, named: bool) -> str | None:
    """`named`: a capital marks a name here, as the word starts no sentence and is in no Title Case line."""
    if word in wordlist("names"):
        return word
    lower, stops = word.lower(), stop_words(language)
    if lower in stops or len(word) > LONGEST or (not word.isalpha() and NUMBER.search(word)):
        return None
    if not word.isascii() and UNSPACED.match(word):
        return word if len(word) > 1 and not GRAMMAR.search(word) else None
    if len(word) < 3:
        return word if len(word) == 2 and (word.isupper() or language == "ko") else None
    if word[1:] != lower[1:]:
        if word[-1] == "s" and word[:-1].isupper():
            return subject(word[:-1], language, named=named)  # GPUs
        if len(word) <= LONGEST_ACRONYM or not (word.isupper() and word.isalpha()):
            return word  # NASA, iPhone
        word, named = word.title(), False  # shouting
    named = named and word != lower
    form = english.noun(word, named) if language == "en" else inflected.noun(word, language, named)
    return form if form and len(form) > 1 and form.lower() not in stops else None
