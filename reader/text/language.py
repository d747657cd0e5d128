"""Telling a text's language, which feeds often get wrong, and each language's word lists."""

from collections import Counter
from functools import cache
from pathlib import Path

import regex
import stopwordsiso

WORDLISTS = Path(__file__).with_name("wordlists")


SAMPLE_LENGTH = 4000
# Each script's languages, the likeliest first. Languages that share a script differ in their function words.
SCRIPTS = {
    "Latin": "en de fr es pt it nl sv da no fi pl cs sk sl hr hu ro tr ca id vi et lv lt".split(),  # noqa: SIM905
    "Cyrillic": ["ru", "uk", "bg"],
    "Greek": ["el"],
    "Devanagari": ["hi", "mr"],
    "Arabic": ["ar", "fa", "ur"],
    "Hebrew": ["he"],
    "Han": ["zh", "ja"],
    "Hangul": ["ko"],
    "Thai": ["th"],
    "Bengali": ["bn"],
    "Gujarati": ["gu"],
    "Armenian": ["hy"],
}
KNOWN = {language for languages in SCRIPTS.values() for language in languages}
ALIASES = {"nb": "no", "nn": "no", "ua": "uk", "jp": "ja", "cn": "zh"}
RUN = regex.compile("|".join(rf"(?P<{script}>\p{{{script}}}+)" for script in SCRIPTS))
BEYOND_LATIN = regex.compile(r"[^\x00-\u036f\u1e00-\u1eff\u2000-\u20cf]")  # and its punctuation
KANA = regex.compile(r"[\p{Hiragana}\p{Katakana}]")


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


def language_of(declared: str | None, sample: str) -> str:
    """A two-letter code: the declared one, unless the sample plainly says otherwise."""
    code = (declared or "").strip().lower().replace("_", "-").partition("-")[0]
    code = ALIASES.get(code, code) if len(code) == 2 else ""
    sample = sample[:SAMPLE_LENGTH].strip().lower()
    if not sample:
        return code or "en"
    script = _script(sample) if not sample.isascii() and BEYOND_LATIN.search(sample) else "Latin"
    if script == "Han":
        return "ja" if code == "ja" or len(KANA.findall(sample)) * 10 > len(sample) else "zh"
    if script == "Cyrillic" and code in ("", "en", "ru") and _count("іїєґ", sample) > _count("ыэъё", sample):
        return "uk"
    languages = SCRIPTS[script]
    trusted = code in languages or (code and code not in KNOWN)
    expected = code if trusted else languages[0]
    speakers, words = _speakers(script), set(sample.split())
    common = speakers.keys() & words
    if len(common) < (enough := max(2, len(words) / 12)):
        return expected
    own = len(common & function_words(expected)) if expected in languages else 0
    needed = 2 * own + 3 if trusted else 1.3 * own + 1.5
    if len(common) < needed:  # the usual case: no other language can have enough votes
        return expected
    votes = Counter([language for word in common for language in speakers[word]])
    best = max(languages, key=votes.__getitem__)
    return best if votes[best] >= max(needed, enough) else expected


def _count(letters: str, sample: str) -> int:
    return sum(map(sample.count, letters))


def _script(sample: str) -> str:
    letters: Counter[str] = Counter()
    for run in RUN.finditer(KANA.sub("字", sample)):
        letters[run.lastgroup or ""] += len(run[0])
    letters["Latin"] //= 3  # names and addresses are in Latin letters in every language
    script, count = letters.most_common(1)[0]
    return script if count else "Latin"


@cache
def _speakers(script: str) -> dict[str, list[str]]:
    """The languages that each function word belongs to."""
    speakers: dict[str, list[str]] = {}
    for language in SCRIPTS[script]:
        for word in function_words(language):
            if len(word) > 1 or not word.isascii():
                speakers.setdefault(word, []).append(language)
    return speakers
