"""An article's features: `namespace:Readable form`, whose key is the same string in lower case."""

import re
from collections.abc import Iterable
from functools import lru_cache
from itertools import islice
from urllib.parse import urlsplit

from reader.text.keywords import keywords, keywords_by_key, phrases, without_boilerplate
from reader.text.language import language_of, wordlist
from reader.text.nouns import LONGEST

__all__ = ["features", "keywords"]

KEYWORDS = 24
WORDS = 20  # of the keywords; names and set phrases have the remaining places
AUTHORS = 3
TOPICS = 3
OPENING = 300  # characters
LONGEST_NAME = 80
LONGEST_BYLINE = 300
AND = re.compile(r",? (?:and|AND|&|und|et|och|и) |[;、]")
NOTE = re.compile(r" ?\([^()]*\)| et al\.?$")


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
    authors, topics = _authors(author), _names(categories, wordlist("no-topic"))
    return [
        *(f"outlet:{host}" for host in [_outlet("/".join(link.split("/", 3)[:3]))] if host),
        *(f"author:{name}" for name in authors[:AUTHORS]),
        *(f"topic:{name}" for name in topics[:TOPICS]),
        *(f"kw:{word}" for word in _keywords_of_article(title, text, language, feed_title)),
    ]


@lru_cache
def _outlet(site: str) -> str:
    try:
        host = urlsplit(site).hostname or ""
    except ValueError:
        return ""
    return host.removeprefix("www.").rstrip(".") if host.isprintable() else ""


@lru_cache
def _authors(byline: str) -> list[str]:
    byline = " ".join(byline[:LONGEST_BYLINE].split())
    return _names(_people(byline) or [byline], wordlist("no-author"))


def _people(byline: str) -> list[str]:
    """The people in a byline that lists several, or gives one a job title. Otherwise none."""
    groups = [
        [part.strip() for part in group.split(",") if part.strip()]
        for group in AND.split(NOTE.sub("", byline))
    ]
    if sum(map(len, groups)) < 2:
        return []
    people: list[str] = []
    for group in groups:
        if len(group) == 2 and len(groups) > 1 and ";" in byline and not _is_role(group[1]):
            people.append(", ".join(group))  # "Smith, John; Lee, Ann"
            continue
        for part in group:
            if people and _is_role(part):
                continue
            if not wordlist("organisations").isdisjoint(part.lower().replace(".", "").split()):
                return people if len(people) > 1 or (people and len(groups) == 1 and " " in people[0]) else []
            people.append(part)
    # Two single words are one name, as in "Smith, John" and "Barnes & Noble".
    if len(people) == 2 and not all(" " in name for name in people) and not {";", "、"} & set(byline):
        return []
    return people


def _is_role(part: str) -> bool:
    """Like "Staff Writer", "Editor in Chief" or "Jr."."""
    last = part.lower().replace(".", "").replace("-", " ").split()[-1:]
    return any(word.removesuffix("s") in wordlist("roles") for word in last)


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
    title, opening = without_boilerplate(title, feed_title), without_boilerplate(opening, feed_title)
    # The title's order, and the text's more telling capitals.
    words = keywords_by_key(title, language) | keywords_by_key(opening, language)
    # A name's words are keywords too, so that "Donald Trump" matches "Trump" and a mute of either holds.
    kept = dict(islice(words.items(), WORDS))
    whole = {name.lower(): name for name in phrases(title, language) + phrases(opening, language)}
    return [*[name for key, name in whole.items() if key not in kept][: KEYWORDS - len(kept)], *kept.values()]


def _opening(text: str) -> str:
    if len(text) <= OPENING:
        return text
    space = text.rfind(" ", OPENING - LONGEST, OPENING)  # Chinese and Japanese may have none
    return text[: space if space > 0 else OPENING]
