"""The keywords of a text, in order, without the credits that a feed repeats in every article."""

import re
from collections.abc import Collection, Iterator
from functools import cache, lru_cache
from itertools import pairwise, zip_longest

from reader.text.language import function_words, language_of, stop_words, wordlist
from reader.text.lemmas import dictionary
from reader.text.nouns import LONGEST, as_keyword
from reader.text.plain import title_case
from reader.text.words import words

BEFORE_A_CAPITAL = frozenset('.!?:|–—-…"”»)]')
NAMES = {name.lower(): name for name in wordlist("names")}
LONG_NAME = re.compile(rf"({'|'.join(sorted(name for name in NAMES.values() if ' ' in name))})\b")

# A credit runs on for a few words, to the end of its sentence at most.
CREDIT = rf"(?:{'|'.join(sorted(wordlist('credits')))})(?:\s*[^\s.!?。]+(?:\.\w+)*){{0,6}}"
CREDIT_ENDINGS = frozenset(credit.split()[-1] for credit in wordlist("credits") if " " in credit)
LETTERS = "a-z\u00c0-\u0dff"  # of the scripts that put spaces between words
NAME_PARTS = re.compile(r"\s+[-–—|:>»·•/]+\s+|:\s+")

LONGEST_RUN = 4  # words; more capitals in a row are usually a quoted title
UPPER = "A-ZÀ-ÖØ-ÞĀ-ſΆ-ΫЀ-Я"  # with some small letters, which `_ends_a_name` rejects
CAPITALISED = rf"[{UPPER}]\w*(?:[-&'’](?!s\b)[{UPPER}]\w*)*"
PARTICLES = ("van", "von", "der", "den", "de", "del", "da", "di", "bin")
HEADS = frozenset(("Bank", "Church", "Court", "Department", "Gulf", "House", "Institute", "Isle", "League"))
HEADS |= {"Library", "Ministry", "Museum", "Republic", "Sea", "Strait", "University"}  # these take "of"
RUN = re.compile(rf"{CAPITALISED}(?: (?:[A-Z]\. )?(?:(?:of|{'|'.join(PARTICLES)}) ){{0,2}}{CAPITALISED})+")
CALENDAR = wordlist("calendar")
LONGEST_UNKNOWN = 11  # letters; a longer word that no dictionary has is usually a compound noun
NOUN_ENDINGS = ("ungen", "heit", "keit", "schaft", "tion", "ity", "ing", "able")
PUNCTUATION = bytes.maketrans(b"-.,:;!?'\"()[]/", b" " * 14)


def keywords(text: str, language: str) -> list[str]:
    """For a word or phrase that a reader typed, perhaps without its capitals."""
    language = language_of(language, text)
    text = NAMES.get(text.strip().lower(), text.title() if language == "de" and text.islower() else text)
    return list(keywords_by_key(text, language).values())


def keywords_by_key(text: str, language: str) -> dict[str, str]:
    """Readable forms by their lower case."""
    cased = not title_case(text)
    found: dict[str, str] = {}
    previous = "."
    parts = LONG_NAME.split(text)
    for part, name in zip_longest(parts[::2], parts[1::2]):
        for chunk in part.split():
            named = cased and not chunk.islower() and previous[-1] not in BEFORE_A_CAPITAL
            for key, form in _read(chunk, language, named):
                found[key] = form
            previous = chunk
        if name:
            found[name.lower()] = previous = name
    return found


@lru_cache(maxsize=30_000)
def _read(chunk: str, language: str, named: bool) -> tuple[tuple[str, str], ...]:
    forms = [as_keyword(word, language, named=named) for word in words(chunk, language)]
    return tuple([(form.lower(), form) for form in forms if form])


def is_telling(keyword: str, languages: Collection[str] = ()) -> bool:
    """Whether a keyword's readable form is a name or a set phrase, and so fit to name a reason.

    German's dictionary is slow to load, so it is asked only if German is among the reader's `languages`.
    """
    if " " in keyword or keyword in wordlist("also-names"):
        return True
    if keyword in wordlist("given-names") or keyword.lower() in wordlist("roles"):
        return False
    if keyword in wordlist("not-telling"):
        return False
    if keyword in wordlist("names"):
        return True
    if keyword == keyword.lower() or keyword.lower() in wordlist("en-vague"):
        return False
    if keyword.isupper():  # an acronym, unless it is a shouted word
        return len(keyword) > 2 and (len(keyword) < 5 or not _is_common(keyword))
    if not keyword.istitle() or not keyword.replace("-", "").isalpha():
        return keyword[0].isupper() or keyword[1].isupper()  # "GitHub" and "iPad", but not "someVariable"
    # A first capital may come from a headline, the start of a sentence or German, so dictionaries decide.
    word = keyword.partition("-")[0]
    if word.lower() in dictionary("en") or word in dictionary("en"):
        return not _is_common(word)
    if len(word) > LONGEST_UNKNOWN or word.endswith(NOUN_ENDINGS):
        return False
    return not ("de" in languages and _is_german(word))


def _is_german(word: str) -> bool:
    return word in dictionary("de") or word.lower() in dictionary("de")


@lru_cache(maxsize=10_000)
def _is_common(word: str) -> bool:
    """Whether English has the word without a capital."""
    return (word.istitle() or word.isupper()) and dictionary("en").get(word.lower(), "").islower()


def phrases(text: str, language: str) -> list[str]:
    """The names of several words in a text, and its set phrases."""
    names = [] if language == "de" else list(_names(text, language))  # every German noun has a capital
    return names + _set_phrases(text)


def _set_phrases(text: str) -> list[str]:
    # Looking up pairs of words is far quicker than trying each phrase.
    pairs, starts = (
        pairwise(text.encode("ascii", "replace").lower().translate(PUNCTUATION).split()),
        _starts(),
    )
    listed = [phrase for pair in filter(starts.__contains__, pairs) for phrase in starts[pair]]
    return [phrase for phrase in listed if _pattern(phrase).search(text)]


@cache
def _starts() -> dict[tuple[bytes, ...], list[str]]:
    """The listed phrases by their first two words."""
    starts: dict[tuple[bytes, ...], list[str]] = {}
    for phrase in sorted(wordlist("phrases")):
        for form in _forms(phrase):
            alike = starts.setdefault(tuple(form.lower().encode().translate(PUNCTUATION).split()[:2]), [])
            alike += [] if phrase in alike else [phrase]
    return starts


def _forms(phrase: str) -> list[str]:
    if phrase[0].isupper():
        return [phrase]
    return [phrase, f"{phrase}s", f"{phrase}es", f"{phrase.removesuffix('y')}ies"]


@cache
def _pattern(phrase: str) -> re.Pattern[str]:
    forms = "|".join(re.sub("[ -]", r"[\\s-]", form) for form in _forms(phrase))
    return re.compile(rf"\b(?:{forms})\b", 0 if phrase[0].isupper() else re.IGNORECASE)


def _names(text: str, language: str) -> Iterator[str]:
    cased = None
    for run in RUN.finditer(text):
        before, after = text[max(0, run.start() - 3) : run.start()], text[run.end() : run.end() + 2]
        found = run[0]
        # Leave out a word that is only a piece of "iPhone", "@Name" or "Example.com".
        if before[-1:].isalnum() or before[-1:] in {"/", "@", "#", ".", "_"}:
            found = found.partition(" ")[2]
        if after[:1] in {".", "/", "@", "+", "#"} and after[1:].strip("\"”’') \n"):
            found = found.rpartition(" ")[0]
        if cased is None:
            cased = not title_case(text)
        opens = not before.strip() or before.rstrip()[-1] in BEFORE_A_CAPITAL
        yield from _names_in(found, language, cased, opens)


@lru_cache(maxsize=5000)
def _names_in(run: str, language: str, cased: bool, opens: bool) -> tuple[str, ...]:
    """The names in a run of capitalised words. `opens`: the run starts a sentence."""
    parts, given = run.split(), wordlist("given-names")
    if not cased:  # only a given name shows where a name is
        return tuple(
            f"{first} {last}"
            for first, last in pairwise(parts)
            if first in given and last.istitle() and (last in wordlist("also-names") or not _is_common(last))
        )
    if not _openers(language).isdisjoint(parts[1:]):
        return _names_in(run, language, False, opens)  # a title quoted in a sentence
    if opens and parts and not LONG_NAME.match(run) and not _starts_a_name(parts[0], len(parts), language):
        parts = parts[1:]
    groups: list[list[str]] = [[]]
    for part in parts:
        group = groups[-1]
        if _ends_a_name(part, group, language):
            groups.append([])
        elif part in given and group and group[-1] not in given and part != parts[-1]:
            groups.append([part])  # "Republican Jane Doe"
        elif part[0].isupper() or group:
            group.append(part)
    return tuple(" ".join(group) for group in groups if _is_name(group, language))


def _starts_a_name(word: str, length: int, language: str) -> bool:
    """For a sentence's first word, which has a capital anyway."""
    if word in wordlist("given-names") or word in HEADS:
        return True
    if _read(word, language, False) != ((word.lower(), word),):  # a stop word or a plural
        return False
    return language != "en" or (length == 2 and not word.endswith("ing")) or not _is_common(word)


def _ends_a_name(word: str, name: list[str], language: str) -> bool:
    if word[0].islower():
        if word == "of":
            return not name or name[-1] not in HEADS
        # In the Romance languages "de" also joins two names.
        return word not in PARTICLES or not name or (language != "en" and word in function_words(language))
    return word in CALENDAR or word.lower() in wordlist("roles") or word in _openers(language)


@cache
def _openers(language: str) -> frozenset[str]:
    """Function words with a capital, which only start a sentence or stand in a title."""
    return frozenset(map(str.capitalize, function_words(language)))


def _is_name(parts: list[str], language: str) -> bool:
    capitalised = [part for part in parts if part[0].isupper()]
    name = " ".join(parts)
    return (
        2 <= len(capitalised) <= LONGEST_RUN
        and parts[-1][0].isupper()
        and len(parts[-1]) > 1
        and len(name) <= LONGEST
        and not name.isupper()
        and parts[0] not in ("Best", "Worst", "Top")
        and not stop_words(language).issuperset(name.lower().split())
    )


def without_boilerplate(text: str, feed_title: str) -> str:
    lower = text.lower()
    # Plain searches come first, as they are far quicker than the patterns and seldom find anything.
    if not lower.isascii() or not CREDIT_ENDINGS.isdisjoint(lower.replace(":", " ").split()):
        text = _without(CREDIT, text) if any(credit in lower for credit in wordlist("credits")) else text
    for name in _feed_names(feed_title):
        if name in lower:
            text = _without(rf"(?<![{LETTERS}]){re.escape(name)}(?![{LETTERS}])", text)
    return text


def _without(pattern: str, text: str) -> str:
    return re.sub(pattern, " . ", text, flags=re.IGNORECASE)


@lru_cache(maxsize=64)
def _feed_names(feed_title: str) -> list[str]:
    """The names in a feed's title, but not the section in "The Post: Science"."""
    first, *rest = NAME_PARTS.split(feed_title.lower().strip()[:200])
    return [name for name in (first.removeprefix("the "), *(part for part in rest if " " in part)) if name]
