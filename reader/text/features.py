"""An article's features: `namespace:Readable form`, whose key is the same string in lower case."""

from collections.abc import Iterable
from functools import lru_cache
from urllib.parse import urlsplit

from reader.text.keywords import keywords, keywords_by_key, without_boilerplate
from reader.text.language import language_of, wordlist
from reader.text.nouns import LONGEST

__all__ = ["features", "keywords"]

KEYWORDS = 20
TOPICS = 3
OPENING = 300  # characters
LONGEST_NAME = 80


def features(
    *,
    title: str,
    text: str,
    link: str,
    author: str,
    categories: Iterable[str],
    language: str,
    feed_title: str,
) -> list[str]:
    authors, topics = _names([author], wordlist("no-author")), _names(categories, wordlist("no-topic"))
    return [
        *(f"outlet:{host}" for host in [_outlet("/".join(link.split("/", 3)[:3]))] if host),
        *(f"author:{name}" for name in authors),
        *(f"topic:{name}" for name in topics[:TOPICS]),
        *(f"kw:{word}" for word in _keywords_of_article(title, text, language, feed_title)[:KEYWORDS]),
    ]


@lru_cache
def _outlet(site: str) -> str:
    try:
        host = urlsplit(site).hostname or ""
    except ValueError:
        return ""
    return host.removeprefix("www.").rstrip(".") if host.isprintable() else ""


def _names(names: Iterable[str], meaningless: frozenset[str]) -> list[str]:
    tidy = {name.lower(): name for name in (" ".join(name.split()) for name in names if name)}
    return [
        name
        for key, name in tidy.items()
        if key not in meaningless
        and len(name) <= LONGEST_NAME
        and "://" not in name
        and any(map(str.isalpha, name))
    ]


def _keywords_of_article(title: str, text: str, language: str, feed_title: str) -> list[str]:
    title, opening = _opening(title), _opening(text)
    language = language_of(language, f"{title} {opening}")  # a feed may mix languages
    in_title, in_text = (
        keywords_by_key(without_boilerplate(part, feed_title), language) for part in (title, opening)
    )
    return list((in_title | in_text).values())  # the title's order, and the text's more telling capitals


def _opening(text: str) -> str:
    if len(text) <= OPENING:
        return text
    space = text.rfind(" ", OPENING - LONGEST, OPENING)  # Chinese and Japanese may have none
    return text[: space if space > 0 else OPENING]
