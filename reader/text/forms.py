"""The other forms of a word, such as its plural.

They are made from the word that is asked for, so the search index holds no stems and needs no language.
"""

from functools import lru_cache

from Stemmer import Stemmer

SHORTEST_STEM = 3  # or "iOS" would be the plural of "Io"
# Only inflections: a stemmer alone also takes "university" for "universe".
ENDINGS = {
    "en": "e s es ed ing y ies ied",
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


@lru_cache(4096)
def forms(word: str, language: str) -> frozenset[str]:
    """Of a word in lower case. Each is a start of it and an ending, with its stem. Some are no real words."""
    stem = Stemmer(language, 0).stemWord  # one for each call, as it is not safe between threads
    if len(root := stem(word)) < SHORTEST_STEM or not word.isalpha():
        return frozenset([word])
    endings = ["", *ENDINGS[language].split()]
    starts = {word.removesuffix(ending) for ending in endings}
    starts |= {start[:-1] for start in starts if start[-2:] == start[-1:] * 2}  # running, run
    made = {start + ending for start in starts for ending in endings}
    made |= {start + start[-1:] + ending for start in starts for ending in endings if ending in ("ed", "ing")}
    return frozenset(form for form in made if stem(form) == root)
