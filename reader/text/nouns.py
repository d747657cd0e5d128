"""Whether a word can be a keyword, and the one readable form that stands for all of its inflections."""

from collections.abc import Mapping

import regex

from reader.text.language import stop_words, wordlist
from reader.text.lemmas import dictionary
from reader.text.plain import UNSPACED

LONGEST = 40
LONGEST_ACRONYM = 5
NUMBER = regex.compile(r"^\d|^[vV]\d|\d{4}|\d\D+\d.*\d|^\p{M}")  # or a version or hash; "PS5" is none
# Kana endings mark Japanese verbs and particles, except in nouns like 利上げ.
# The rest are Chinese particles and numerals.
GRAMMAR = regex.compile(
    r"(?!(?<=\p{Han}{2})[げしり]$)\p{Hiragana}|.[的了着]$|^[这這那每]|^第?[一二两兩三四五六七八九十百千万萬亿億几]+[个個种種次些年月日天名位]?$"
)

CONTRACTIONS = ("n't", "'ll", "'re", "'ve", "'d", "'m")
NOT_NOUNS = ("ly", "less", "ful", "ous", "ed")
PLURALS = ("s", "men", "children", "mice", "geese", "teeth")
ENDINGS = (*CONTRACTIONS, *NOT_NOUNS, *PLURALS, "ing", "est")
COUNTABLE = ("antibiotics", "clinics", "comics", "critics", "epidemics", "fabrics", "pandemics", "plastics")

# The dictionaries give no parts of speech, so a lemma's ending is swapped for one that only a verb (or an
# adjective) takes: "hablar" is a verb because "hablará" is a form of it, and "mar" is not.
CONJUGATIONS = {
    "cs": {"t": "l", "ý": "ého"},
    "de": {},
    "el": {"ω": "ει", "ώ": "ούν", "μαι": "ται"},
    "es": {"r": "rá"},
    "fr": {"r": "ra", "re": "ra"},
    "hi": {"ना": "ता"},
    "it": {"re": "va"},
    "pl": {"ć": "ł", "y": "ego"},
    "pt": {"r": "rá"},
    "ru": {"ть": "л", "ться": "лся", "ый": "ых", "ой": "ых", "ий": "их"},
    "sk": {"ť": "l", "ý": "ého"},
    "sv": {"a": "ande", "ig": "igt"},
    "uk": {"ти": "в", "тися": "вся", "ий": "ого"},
}
ADVERBS = ("mente", "amment", "emment", "ellement", "alement", "eusement", "ivement", "iquement", "ligen")
INFLECT_NAMES = ("cs", "de", "pl", "ru", "sk", "uk")


def as_keyword(word: str, language: str, *, named: bool) -> str | None:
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
            return as_keyword(word[:-1], language, named=named)  # GPUs
        if len(word) <= LONGEST_ACRONYM or not (word.isupper() and word.isalpha()):
            return word  # NASA, iPhone
        word, named = word.title(), False  # shouting
    named = named and word != lower
    form = _english_noun(word, named) if language == "en" else _inflected_noun(word, language, named)
    if not form or len(form) < 2 or form.lower() in stops:
        return None
    # With a telling capital it may be a surname or a product, as in "Gordon Brown".
    return None if language == "en" and not named and form.lower() in wordlist("en-vague") else form


def _english_noun(word: str, named: bool) -> str | None:
    lower = word.lower()
    if not lower.endswith(ENDINGS) or lower in wordlist("subjects"):
        return word
    if lower.endswith(CONTRACTIONS) or not stop_words("en").isdisjoint(_stems(lower)):
        return None
    if named or len(word) < 4 or lower.endswith(("eed", "ing")):
        return word
    if lower.endswith(NOT_NOUNS):
        return word if word != lower and dictionary("en").get(word) == word else None  # "Emily"
    if lower.endswith(("ss", "ics")) and lower not in COUNTABLE:  # "chess", "politics"
        return word
    lemma = dictionary("en").get(lower, lower)
    if lemma.lower() == lower:
        return word
    return None if lower.endswith("est") else lemma  # "loudest", but not "forest"


def _stems(word: str) -> tuple[str, ...]:
    """What the word may be a form of."""
    if word.endswith("ing"):
        return word[:-3], word[:-3] + "e", word[:-4] if word[-4:-3] == word[-5:-4] else ""
    if word.endswith(("xes", "shes", "ches", "sses")):
        return (word[:-2],)
    return (word[:-1],) if word.endswith("s") and len(word) > 4 else ()


def _inflected_noun(word: str, language: str, named: bool) -> str | None:
    lower = word.lower()
    if language not in CONJUGATIONS or (named and language not in INFLECT_NAMES):
        return word
    if language == "de" and word == lower:  # every German noun has a capital
        return None
    lemmas = dictionary(language)
    lemma = lemmas.get(word) or (word if named else lemmas.get(lower, word))
    if language == "de" and word not in lemmas and word.endswith("s") and word[:-1] in lemmas:
        lemma = lemmas[word[:-1]]  # the genitive of a name
    if lemma[0].isupper():
        return lemma
    if named:
        return lemma.capitalize() if language != "de" else word
    if (
        language == "de"
        or (len(lemma) > 7 and lemma.endswith(ADVERBS))
        or _conjugates(lemma, language, lemmas)
    ):
        return None
    return lemma if len(lemma) > 2 else word


def _conjugates(lemma: str, language: str, lemmas: Mapping[str, str]) -> bool:
    return any(
        lemma.endswith(ending) and lemmas.get(lemma.removesuffix(ending) + other) == lemma
        for ending, other in CONJUGATIONS[language].items()
    )
