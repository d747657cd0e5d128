"""Whether a word names a subject, and the one readable form that stands for all of its inflections."""

from functools import cache

import regex

from reader.text.lexicon import dictionary, stop_words, wordlist
from reader.text.reading import UNSPACED

LONGEST = 32
NUMBER = regex.compile(r"^(?![2-8][DGK]$)\d|^[vV]\d|\d{4}|\d\D+\d.*\d|^\p{M}")  # but 3D, 5G, PS5 are subjects
HIRAGANA = regex.compile(r"\p{Hiragana}")
# The languages that are lemmatised, and the endings by which their lemmas show a verb, adverb or adjective.
NOT_NOUNS = {
    "de": (),
    "fr": ("er", "ir", "dre", "ttre", "uire", "aître", "amment", "emment", "ellement", "eusement", "quement"),
    "es": ("ar", "er", "ir", "ír", "rse", "mente"),
    "pt": ("ar", "er", "ir", "por", "mente"),
    "it": ("are", "ere", "ire", "rsi", "rre", "mente"),
    "ru": (
        "ать",
        "ять",
        "еть",
        "ить",
        "ыть",
        "уть",
        "оть",
        "ться",
        "йти",
        "сти",
        "чь",
        "ый",
        "ой",
        "кий",
        "ний",
        "щий",
    ),
    "uk": ("ти", "тися", "тись", "ий", "ній"),
    "sv": ("era", "ligen"),
    "hi": (),
}


def subject(word: str, language: str, *, named: bool) -> str | None:
    """`named` says that a capital marks a name here: the word starts no sentence and is not in a Title Case line."""
    lower = word.lower()
    if word in wordlist("names") or _acronyms().get(lower) == word:
        return word
    if lower in stop_words(language) or len(word) > LONGEST or (not word.isalpha() and NUMBER.search(word)):
        return None
    if not word.isascii() and UNSPACED.match(word):
        return word if len(word) > 1 and not HIRAGANA.search(word) else None
    if len(word) < 3:
        return word if len(word) == 2 and (word.isupper() or language == "ko") else _acronyms().get(lower)
    if word[-1] == "s" and word[:-1].isupper():
        return subject(word[:-1], language, named=named)  # GPUs
    if word[1:] != lower[1:]:
        return word  # NASA, iPhone
    form = _english(word, named) if language == "en" else _lemma(word, language, named)
    return None if form is None or form.lower() in stop_words(language) else form


@cache
def _acronyms() -> dict[str, str]:
    return {acronym.lower(): acronym for acronym in wordlist("acronyms")}


def _english(word: str, named: bool) -> str | None:
    """Only plurals need the dictionary. Its other lemmas would turn "building" into "build"."""
    lower = word.lower()
    if (named and word != lower) or lower in wordlist("subjects"):
        return word
    if (
        lower.endswith(("ly", "n't", "'ll", "'re", "'ve", "'d", "'m", "less", "ful", "ous"))
        and len(lower) > 3
    ):
        return None
    if lower.endswith("ed") and not lower.endswith("eed") and len(lower) > 3:
        return None
    if lower.endswith("ing"):
        stem = lower[:-3]
        return word if stop_words("en").isdisjoint((stem, stem + "e", stem[:-1])) else None
    if lower.endswith(("s", "men", "children", "mice", "geese", "teeth")) and not lower.endswith(
        ("ss", "ics")
    ):
        singular = dictionary("en").get(lower, lower)
        return word if singular.lower() == lower else singular
    return word


def _lemma(word: str, language: str, named: bool) -> str | None:
    if language not in NOT_NOUNS:
        return word
    lemmas, lower = dictionary(language), word.lower()
    if language == "de":  # every noun has a capital
        if word == lower:
            return None
        lemma = lemmas.get(word) or (word if named else lemmas.get(lower, word))
        return lemma if lemma[0].isupper() else word if named else None
    if named and word != lower:
        lemma = lemmas.get(word, word) if language in ("ru", "uk") else word  # these inflect names too
        return lemma if lemma[0].isupper() else word
    lemma = lemmas.get(word) or lemmas.get(lower, word)
    if lemma.islower() and lemma.endswith(NOT_NOUNS[language]) and lemma not in wordlist("subjects"):
        return None
    return lemma
