"""Nouns in their dictionary form, in languages other than English."""

from collections.abc import Mapping

from reader.text.lexicon import dictionary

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


def noun(word: str, language: str, named: bool) -> str | None:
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
