"""Removing what a feed repeats in every article."""

import re
from functools import lru_cache

from reader.text.lexicon import wordlist

NAME_PARTS = re.compile(r"\s+[-–—|:>»·•/]+\s+|:\s+")
# A credit runs on for a few words, to the end of its sentence at most.
CREDIT = r"(?:\s*[^\s.!?。]+){0,6}"


def without_boilerplate(text: str, language: str, feed_title: str) -> str:
    lower = text.lower()
    for phrase, pattern in _patterns(language, feed_title):
        if phrase in lower:  # far quicker than a pattern, and seldom true
            text = re.sub(pattern, " . ", text, flags=re.IGNORECASE)
    return text


@lru_cache(maxsize=64)
def _patterns(language: str, feed_title: str) -> list[tuple[str, str]]:
    first, *rest = NAME_PARTS.split(feed_title.lower().strip()[:200])
    names = [
        first.removeprefix("the "),
        *(part for part in rest if " " in part),
    ]  # not the section in "Post: Science"
    credits = sorted(wordlist("en-credits") | wordlist(f"{language}-credits"))
    return [(credit, re.escape(credit) + CREDIT) for credit in credits] + [
        (name, rf"(?<![a-z]){re.escape(name)}(?![a-z])") for name in names if name
    ]
