"""The other forms of a word, such as its plural.

They are made from the word that is asked for, so the search index holds no stems and needs no language.
"""

import re
from functools import lru_cache

from snowballstemmer import stemmer

SHORTEST_STEM = 3  # or "iOS" would be the plural of "Io"
STEMMERS = {
    "en": "english", "da": "danish", "de": "german", "es": "spanish", "fr": "french", "it": "italian",
    "nl": "dutch", "no": "norwegian", "pt": "portuguese", "ru": "russian", "sv": "swedish",
}  # fmt: skip
# Only inflections: a stemmer alone also takes "university" for "universe".
ENDINGS = {
    "en": "s es ed ing ies ied",
    "da": "e en er et ene erne s ens ets ede",
    "de": "e em en er ern es n s st t",
    "es": "a as e es o os s an en ar er ir ado ada ados adas ando",
    "fr": "e es s x al aux er ent ait é ée és ées",
    "it": "a e i o he hi are ato ata ati ate",
    "nl": "e en s t",
    "no": "a e en er et ene s ens ets",
    "pt": "a as e es o os s am ar ado ada ados adas ando",
    "ru": "а я о е ы и у ю ь й ом ем ой ей ью ов ев ам ям ах ях ами ями ия ии ию ие ий ией ием иям иях иями"
    " ый ая ое ые ую ого ому ым ых ыми им их ть ет ит ют ят л ла ло ли",
    "sv": "a e en et ar er or an na arna erna orna s ens ets",
}
# English forms that no rule gives. Those that are also other words, such as "leaves", are left out.
IRREGULAR = (
    "ad ads, ai ais, cd cds, ev evs, mp mps, pc pcs, tv tvs, bus buses, gas gases, lens lenses, quiz quizzes,"
    " child children, man men, woman women, mouse mice, foot feet, tooth teeth, goose geese, wife wives,"
    " knife knives, wolf wolves, thief thieves, shelf shelves, half halves, crisis crises, analysis analyses,"
    " diagnosis diagnoses, criterion criteria, phenomenon phenomena, bacterium bacteria, fungus fungi,"
    " die dies died dying, lie lies lied lying, tie ties tied tying, go goes going, use uses used using"
)
_LISTED = {word: frozenset(group.split()) for group in IRREGULAR.split(",") for word in group.split()}
_KEEPS_ITS_S = re.compile(
    r"[^aeiouy]{2}[^aeiouys]{1,2}|.{2,}u"
)  # Snowball takes "LLMs" and "GPUs" for no plurals


@lru_cache(4096)
def forms(word: str, language: str) -> frozenset[str]:
    """Of a word in lower case. Each is a start of it and an ending, with its stem. Some are no real words."""
    if language == "en" and word in _LISTED:
        return _LISTED[word]
    stem = stemmer(STEMMERS[language]).stemWord  # one for each call, as it is not safe between threads
    if len(root := stem(word)) < SHORTEST_STEM or not word.isalpha():
        return frozenset([word])
    endings = ["", *ENDINGS[language].split()]
    starts = {word.removesuffix(ending) for ending in endings}
    if language != "en":
        made = {start + ending for start in starts for ending in endings}
        return frozenset(form for form in made if stem(form) == root)
    bases = {base for start in starts for base in (start, start[:-1], start + "e", start + "y")}
    made = {form for base in bases if word in _inflected(base) for form in _inflected(base)}
    single = word.removesuffix("s")
    plural = {single, single + "s"} if _KEEPS_ITS_S.fullmatch(single) else set()
    return frozenset(form for form in made if stem(form) == root) | plural


def _inflected(base: str) -> set[str]:
    """By the rules of English spelling, which keep "finale" and "finales" apart from "final"."""
    if re.search("[^aeiou]y$", base):
        return {base, base + "s", base + "ing", base[:-1] + "ies", base[:-1] + "ied"}
    if base.endswith("e"):
        return {base, base + "s", base + "d", base + "ing", base[:-1] + "ing"}
    plurals = ["s", "es"] if re.search("([sxzo]|[cs]h)$", base) else ["s"]
    return {base + ending for ending in ["", *plurals, "ed", "ing", base[-1:] + "ed", base[-1:] + "ing"]}
