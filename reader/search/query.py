"""Typed text as phrases that must all be found. There are no operators, so there are no syntax errors."""

import re

from reader.search.spelling import words

MOST = 50  # phrases in a query and words in a phrase; more would not narrow a search, only slow it

Phrase = tuple[str, ...]


def parse(text: str) -> list[Phrase]:
    """Quotes make a phrase, and so does anything typed without a space, such as "e-mail" or "東京"."""
    terms = re.findall(r'"([^"]*)"|([^\s"]+)', re.sub("[“”„«»「」＂]", '"', text))
    phrases = (tuple(words(quoted or bare.lstrip("+#"))[:MOST]) for quoted, bare in terms)
    return list(dict.fromkeys(filter(None, phrases)))[:MOST]
