"""Removing what a feed repeats in every article. Single words such as "Comments" are in the stop lists."""

import re
from functools import lru_cache

from reader.text.lexicon import wordlist

# A credit runs on for a few words, to the end of its sentence at most.
CREDIT = rf"(?:{'|'.join(sorted(wordlist('credits')))})(?:\s*[^\s.!?。]+(?:\.\w+)*){{0,6}}"
CREDIT_ENDINGS = frozenset(credit.split()[-1] for credit in wordlist("credits") if " " in credit)
LETTERS = "a-z\u00c0-\u0dff"  # of the scripts that put spaces between words
NAME_PARTS = re.compile(r"\s+[-–—|:>»·•/]+\s+|:\s+")


def without_boilerplate(text: str, feed_title: str) -> str:
    lower = text.lower()
    # Plain searches come first, as they are far quicker than the patterns and seldom find anything.
    if not lower.isascii() or not CREDIT_ENDINGS.isdisjoint(lower.replace(":", " ").split()):
        text = _without(CREDIT, text) if any(credit in lower for credit in wordlist("credits")) else text
    for name in _names(feed_title):
        if name in lower:
            text = _without(rf"(?<![{LETTERS}]){re.escape(name)}(?![{LETTERS}])", text)
    return text


def _without(pattern: str, text: str) -> str:
    return re.sub(pattern, " . ", text, flags=re.IGNORECASE)


@lru_cache(maxsize=64)
def _names(feed_title: str) -> list[str]:
    """The names in a feed's title, but not the section in "The Post: Science"."""
    first, *rest = NAME_PARTS.split(feed_title.lower().strip()[:200])
    return [name for name in (first.removeprefix("the "), *(part for part in rest if " " in part)) if name]
