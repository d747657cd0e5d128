"""The keys that a reader may teach."""

import re
from collections import Counter
from itertools import chain

from explain.terms import kind_of
from reader.errors import Refusal
from reader.shelf.state import State

LONGEST = 300
FEATURES = ("kw", "outlet", "source", "author", "topic", "phrase")
_FEATURE = r"(kw|outlet|author|topic|phrase):(?!\s)[^\x00-\x1f\ud800-\udfff]+|source:[1-9][0-9]{0,17}"
KEY = re.compile(
    rf"freshness|age|variety|rare|different|(similar|unlike):[1-9][0-9]{{0,17}}|(pin:|related:(?=kw:))?({_FEATURE})"
)


def checked(state: State, key: str) -> str:
    key = key.strip().lower().replace("outlet:www.", "outlet:")
    if not is_key(key):
        raise Refusal(
            f"“{key[:60]}” is not a term's key. Keys look like kw:telescope, source:14 or freshness."
        )
    if key in state.adjustments or any(mute.key == key for mute in state.mutes):
        return key
    kind, _, number = (feature := key.removeprefix("pin:")).partition(":")
    if kind == "source" and int(number) not in state.feeds and not state.corpus.feature(feature):
        raise Refusal(f"You do not follow a feed numbered {number}.")
    if kind in ("similar", "unlike") and int(number) not in state.events["article"]:
        raise Refusal(f"Article {number} is not in your history.")
    return key


def is_key(key: str) -> bool:
    return len(key.removeprefix("pin:")) <= LONGEST and key == key.lower() and bool(KEY.fullmatch(key))


def is_feature(key: str) -> bool:
    return kind_of(key) in FEATURES


def key_for(state: State, text: str) -> str:
    """The key for typed words: the keyword that they are a form of, or else a phrase to look for."""
    from reader.text.features import keywords

    words = " ".join(text.strip('"“” ').lower().split())
    if not any(letter.isalnum() for letter in words):
        raise Refusal("Type a word or a phrase.")
    languages = Counter(followed.language for followed in state.feeds.values()).most_common(3)
    found = (keywords(words, language) for language, _ in languages if " " not in words)
    forms = (f"kw:{form[0].lower()}" for form in found if len(form) == 1)
    for key in chain([f"outlet:{words.removeprefix('www.')}", f"kw:{words}"], forms):
        if state.corpus.feature(key):
            return key
    return checked(state, f"phrase:{words}")
