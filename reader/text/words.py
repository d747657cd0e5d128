"""Splitting text into words."""

import unicodedata
from collections.abc import Iterator
from itertools import groupby

import regex

from reader.text.language import stop_words, wordlist
from reader.text.plain import UNSPACED

ADDRESS = regex.compile(
    r"://|^\W*www\.|\w@\w|^\W*(?:[@/]|[ru]/)\w|/.*/|\.(?:fm|ly|tv|me|be|gg)/|[=_\\{}<>]|&\w+;"
    r"|\w\.(?:com|org|net|edu|gov|io|info|co|de|fr|es|ru|se|br|uk|it|html?|php|jpe?g|png|gif|mp[34]|pdf)\b"
)
WORD = regex.compile(
    r"(?<!\w)\.NET\b|\b(?:\p{Lu}{1,2}\.){2,}|\b[CF]#|\b\p{Lu}{1,2}&\p{Lu}\b"  # .NET, U.S., C#, AT&T
    r"|\b(?:[ÉE]tats|Royaume|Pays|Sainte?)-\w+"
    r"|\w+(?:(?:['’]|(?<=\b\p{L}{1,2})-|-(?=\d{1,2}\b|\p{L}{1,2}\b)|\.(?=js\b))\w+)*(?:\+\+)?"  # Wi-Fi, C++
)
ELISION = regex.compile(r"^(?:[cdjlmnst]|qu|\w+qu|un|\w*ll|quest)'(?=\w{2})|'s$", regex.IGNORECASE)
# What is joined to a short name without being a part of it, as in "Go-based" and "non-AI".
AFFIX = regex.compile(r"^(?:non|anti|pro|pre|post|ex)-|-(?:\p{L}{2,}ed|led|driven|wide|like|style)$", regex.I)
KATAKANA = regex.compile("[ァ-ヺー]+")
HAN = regex.compile(r"\p{Han}")
SUFFIXES = frozenset("家者院化器机機车車站省館馆党庁")
LONGEST_NAME = 3  # characters
OPENING, CLOSING = '("“«', '.,:;!?)"”»'  # most words have at most these around them
INVISIBLE = dict.fromkeys(map(ord, "\u00ad\u200b\u2060\ufeff"))


def words(chunk: str, language: str) -> list[str]:
    """The words in a stretch of text without spaces. Addresses and code have none."""
    if (bare := chunk.lstrip(OPENING).rstrip(CLOSING)).isascii() and bare.isalpha():
        return [bare]
    chunk = unicodedata.normalize("NFKC", chunk.replace("™", "")).translate(INVISIBLE)
    if UNSPACED.search(chunk):
        latin = [word for part in UNSPACED.sub(" ", chunk).split() for word in words(part, language)]
        return [word for run in UNSPACED.findall(chunk) for word in _segments(run, language)] + latin
    if ADDRESS.search(chunk):
        return []
    found = (ELISION.sub("", word.replace("’", "'")) for word in WORD.findall(chunk))
    return [part for word in found for part in _parts(word.replace(".", "") if word.endswith(".") else word)]


def _parts(word: str) -> list[str]:
    """Frees the name in "AI-powered" or "US-China". "Wi-Fi", "X-ray", "GPT-4" and "MS-DOS" stay whole."""
    if "-" not in word:
        return [word]
    bare = AFFIX.sub("", word)
    if bare != word and len(bare) > 1 and bare[0].isupper() and bare not in ("Co", "Re", "Un", "Op"):
        return _parts(bare)
    first, _, rest = word.partition("-")
    for name, other in ((first, rest), (rest, first)):
        acronym = len(name) > 1 and name.isalpha() and name.isupper()
        plain = len(other) > 1 and other[0].isalpha() and not other.isupper()
        if acronym and (plain or {name, other} <= wordlist("names")):
            return [first, *_parts(rest)]
    return [word]


def _segments(run: str, language: str) -> list[str]:
    from icu4py.breakers import WordBreaker

    found: list[str] = []
    for segment in WordBreaker(run, language):
        # ICU cuts up the foreign names that it does not know, and leaves suffixes on their own.
        if found and (
            KATAKANA.fullmatch(found[-1] + segment) or (segment in SUFFIXES and len(found[-1]) > 1)
        ):
            found[-1] += segment
        else:
            found.append(segment)
    return list(_with_names(found, stop_words(language)))


def _with_names(segments: list[str], stops: frozenset[str]) -> Iterator[str]:
    """A few Han characters in a row that ICU makes no word of are usually a name, like 拜登 or 台積電."""
    for loose, group in groupby(segments, lambda each: each not in stops and bool(HAN.fullmatch(each))):
        run = list(group)
        yield from ["".join(run)] if loose and len(run) <= LONGEST_NAME else run
