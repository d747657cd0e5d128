"""The query language of search, mutes and rules: from text to a tree. See docs/search.md."""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import date, timedelta
from functools import cache, lru_cache
from math import prod

import regex
from lark import Lark, Token, Tree, UnexpectedToken

from reader.articles.index import words
from reader.errors import Refusal
from reader.kinds import LONGEST_KEY

LONGEST, MOST_TOKENS, MOST_REPEATS = 1000, 200, 100_000
STATES = ("unread", "read", "saved", "done", "liked", "disliked")  # after "is:"; events from the third on

# A sign is an operator only where ordinary text would not have it. Every character belongs to some token.
# A REGEX is title:/x/, /x|y/ or (?i)x. A WORD may be an address, a smiley or "401(k)".
GRAMMAR = r"""
?start: any
?any: all (OR all)*
?all: term (AND? term)*
?term: NOT term -> without
     | FIELD term -> field
     | value
?value: WORD | PHRASE | UNCLOSED | REGEX | OPEN any CLOSE -> group

REGEX.9: /(?:(?<=title:)|(?<=author:))\/(?:\\.|[^\\])+?\/i?(?![^\s)])/i
       | /(?<![^\s(-])\/(?=[^\s\/]*[|\\^$*+?\[])(?:\\.|[^\\\/])+\/i?(?![^\s)])/
       | /(?<![^\s(:-])\(\?i\).+/
FIELD.8: /(?:title|author):|is:(?=[^\s)])|(?:feed|folder|outlet|subject|tag|before|after):(?!\s)/i
OR.7: /(?<![^\s)"])(?<!, )(?<!^)OR(?![^\s("])/ | /\|+/
AND.7: /(?<=\S\s)AND(?=\s+\S)/
NOT.7: /NOT(?=\s+\S)/ | /(?:(?<![^\s(|])|(?<=title:)|(?<=author:))-(?=\.?[^\s)|.>-])/i
PHRASE.6: /"[^"]*"/
UNCLOSED.5: /(?<!\w)"(?=\w)/
WORD.4: /(?:https?:\/\/|www\.)(?:[^\s"()]|\([^\s"()]*\))+
       | [:;]-?[()] | \(\) | "
       | [^\s"()|](?:[^\s"()|]|\((?!\?)[^\s"()|]*\)|(?<=[:;])[()](?!\S))*/ix
OPEN: "("
CLOSE: ")"
%ignore /\s+/
"""
_OPERATORS = ("OR", "AND", "NOT", "FIELD", "REGEX")
_QUOTES = str.maketrans(dict.fromkeys("“”„«»「」＂", '"'))
_LIKE_A_PATTERN = re.compile(
    r"\w\.[*+]|^\.\*|\\b\w+\\b|\\[dsw][*+{]|^\^\w|^\?(?:i$|<?[:=!]\w)|^\w{3,}[*$]$|^\[(\w)\1\]\w",
    re.IGNORECASE,
)
_USE_A_PATTERN = "To match a pattern in titles, write it like title:/deal|sponsor/."


class Mistake(Refusal):
    """The text is no query, because of the part from `start` to `end`."""

    def __init__(self, problem: str, text: str, start: int, end: int) -> None:
        super().__init__(f"At “{text[start:end][:40]}”, character {start + 1} of the query: {problem}")
        self.problem, self.parts = problem, (text[:start], text[start:end], text[end:])


@dataclass(frozen=True)
class Words:
    """A phrase. So is anything typed without a space, such as "e-mail" or "東京"."""

    text: str
    quoted: bool
    field: str = ""  # "title", "author", or any of those and the body


@dataclass(frozen=True)
class Pattern:
    """A regular expression for titles."""

    compiled: regex.Pattern


@dataclass(frozen=True)
class Filter:
    field: str
    value: str


@dataclass(frozen=True)
class Not:
    part: "Node"


@dataclass(frozen=True)
class All:
    parts: tuple["Node", ...]


@dataclass(frozen=True)
class Either:
    parts: tuple["Node", ...]


Node = Words | Pattern | Filter | Not | All | Either


@dataclass(frozen=True)
class Query:
    text: str  # in lower case, but for operators and patterns: equal texts are one key
    tree: Node | None  # None if there is nothing to look for
    plain: bool  # only words, or one phrase
    doubt: Mistake | None = None  # a sign that was taken for ordinary text, but may be a slip


@lru_cache(4096)
def parse(typed: str) -> Query:
    if len(typed) > LONGEST:
        raise Refusal(f"A query can have up to {LONGEST:,} characters.")
    text = " ".join(re.sub(r"[\x00-\x1f\ud800-\udfff]", " ", typed).split())
    # Lark is given straight quotes. The positions are the same, so a pattern keeps its own.
    if not (tokens := list(_parser().lex(straight := text.translate(_QUOTES)))):
        return Query("", None, True)
    if len(tokens) > MOST_TOKENS:
        raise Refusal(f"A query can have up to {MOST_TOKENS} words and operators.")
    reading = _Reading(text)
    try:
        tree = reading.node(_parser().parse(straight), "")
    except (UnexpectedToken, Mistake) as error:
        mistake = error if isinstance(error, Mistake) else reading.misplaced(error.token, tokens)
        if any(token.type in _OPERATORS for token in tokens):
            raise mistake from None
        # Text that was cut short leaves signs open, and a list closes brackets that it never opened.
        usual = text.endswith(("...", "…")) or mistake.parts[1] == ")"
        return replace(parse(as_words(text)), doubt=None if usual else mistake)
    spelled, done = "", 0
    for token in tokens:
        own = reading.typed(token) if token.type in ("OR", "AND", "NOT", "REGEX") else token.lower()
        spelled, done = spelled + text[done : token.start_pos] + own, token.end_pos or 0
    kinds = [token.type for token in tokens]
    return Query(spelled, tree, kinds == ["PHRASE"] or set(kinds) == {"WORD"})


def as_words(text: str) -> str:
    """A query for the words and phrases of a text, in which no sign is an operator."""
    terms = re.findall(r'"[^"]*"|[^\s"()]+', text.translate(_QUOTES).lower())
    return " ".join(
        term if term.isalnum() or term[0] == '"' else f'"{term.lstrip("+#")}"'
        for term in terms
        if words(term)
    )


def with_names(text: str, field: str, rewrite: Callable[[str], str | None]) -> str:
    """A stored query, with each name in this field replaced by any text that `rewrite` gives for it."""

    def names(parsed: Tree | Token, within: str) -> Iterator[Token]:
        if isinstance(parsed, Tree):
            within = str(parsed.children[0]) if parsed.data == "field" else within
            for child in parsed.children:
                yield from names(child, within)
        elif within == f"{field}:" and parsed.type in ("WORD", "PHRASE"):
            yield parsed

    for token in reversed(list(names(_parser().parse(text.translate(_QUOTES)), ""))):
        if new := rewrite(token.strip('"').strip()):
            text = text[: token.start_pos] + new + text[token.end_pos :]
    return text


def key_of_query(typed: str) -> str:
    query = parse(typed)
    if query.doubt:
        raise query.doubt.with_traceback(None)
    if not query.tree:
        raise Refusal("Type a word or a phrase.")
    if len(key := f"query:{query.text}") > LONGEST_KEY:
        raise Refusal(f"A query that is kept can have up to {LONGEST_KEY - len('query:')} characters.")
    return key


def spelled_key(key: str) -> str:
    """Any key as it is stored, however it was typed."""
    if query := re.fullmatch("(pin:)?query:(.*)", key.strip(), re.IGNORECASE | re.DOTALL):
        return (query[1] or "").lower() + key_of_query(query[2])
    return key.strip().lower().replace("outlet:www.", "outlet:")


def without_quotes(name: str) -> str:
    return name.translate(_QUOTES).replace('"', " ")


def leaves(node: Node | None, wanted: bool = True) -> Iterator[tuple[Node, bool]]:
    """Each with whether it is wanted, as opposed to excluded."""
    if isinstance(node, Not):
        yield from leaves(node.part, not wanted)
    elif isinstance(node, All | Either):
        for part in node.parts:
            yield from leaves(part, wanted)
    elif node:
        yield node, wanted


def day_of(value: str, today: date) -> date | None:
    """The first day of a year, a month or a day, or the day that was some days or weeks ago."""
    value = {"today": "0d", "yesterday": "1d"}.get(value, value)
    if ago := re.fullmatch("([0-9]{1,4})([dw])", value):
        return today - timedelta(int(ago[1]) * (7 if ago[2] == "w" else 1))
    if given := re.fullmatch("([12][0-9]{3})(?:[-/]([0-9]{1,2})(?:[-/]([0-9]{1,2}))?)?", value):
        with suppress(ValueError):
            return date(*map(int, given.groups("1")))
    return None


@cache
def _parser() -> Lark:
    return Lark(GRAMMAR, parser="lalr", lexer="basic")


@dataclass(frozen=True)
class _Reading:
    text: str

    def node(self, parsed: Tree | Token, field: str) -> Node | None:
        if isinstance(parsed, Token):
            return self._pattern(parsed, field) if parsed.type == "REGEX" else self._leaf(parsed, field)
        first, second, *_ = parsed.children
        if parsed.data == "field":
            return self.node(second, str(first).lower().removesuffix(":"))
        if parsed.data == "group":
            return self.node(second, field)
        if parsed.data == "without":
            return (part := self.node(second, field)) and Not(part)
        operands = (each for each in parsed.children if getattr(each, "type", "") not in ("OR", "AND"))
        parts = tuple(dict.fromkeys(filter(None, (self.node(each, field) for each in operands))))
        return (All if parsed.data == "all" else Either)(parts) if parts[1:] else next(iter(parts), None)

    def typed(self, token: Token) -> str:
        return self.text[token.start_pos : token.end_pos]

    def misplaced(self, token: Token, tokens: list[Token]) -> Mistake:
        before = tokens if token.type == "$END" else [t for t in tokens if t.end_pos <= token.start_pos]  # type: ignore[operator]
        if before and before[-1].type in ("OR", "AND", "NOT", "FIELD", "OPEN"):
            return self._mistake("A word or a phrase must follow this.", before[-1])
        if token.type == "CLOSE":
            return self._mistake("This bracket was never opened.", token)
        if token.type != "$END":
            return self._mistake("A word or a phrase must come before this.", token)
        opened = []
        for each in tokens:
            if each.type == "OPEN":
                opened.append(each)
            elif each.type == "CLOSE":
                opened.pop()
        return self._mistake("This bracket is never closed.", opened[-1])

    def _leaf(self, token: Token, field: str) -> Node | None:
        if token.type == "UNCLOSED":
            raise self._mistake("This quotation mark is never closed.", token)
        quoted, value = token.type == "PHRASE", token.strip('"').strip().lower()
        if field in ("title", "author") and not quoted and value.startswith("/"):
            raise self._mistake(f"This is no whole pattern for a title. {_USE_A_PATTERN}", token)
        if field in ("", "title", "author"):
            if not quoted and "://" not in value and _LIKE_A_PATTERN.search(value):
                raise self._mistake(f"{_USE_A_PATTERN} To find these very words, put them in quotes.", token)
            found = Words(value if quoted else value.lstrip("+#"), quoted, field)
            if field and not words(found.text):
                raise self._mistake("Signs alone cannot be looked for, except by a pattern.", token)
            return found if words(found.text) else None
        if field == "is" and value not in STATES:
            raise self._mistake(f"After is: comes one of {', '.join(STATES)}.", token)
        if field in ("before", "after") and not day_of(value, date.max):
            raise self._mistake("Write a date like 2026-05-31, 2026-05, yesterday, 3d or 2w.", token)
        return Filter(field, value)

    def _pattern(self, token: Token, field: str) -> Pattern:
        if field not in ("", "title"):
            raise self._mistake("Only titles can be matched by a pattern.", token)
        source = self.typed(token)
        source = source[1 : source.rindex("/")] if source.startswith("/") else source
        # The library writes out each repeat as it compiles, and that has no time limit.
        counts = re.findall(r"\{([0-9]+)|\)\+", source.replace(" ", ""))
        if prod(int(count or 1) + 1 for count in counts) > MOST_REPEATS:
            raise self._mistake("This pattern has too many repeats.", token)
        try:
            return Pattern(regex.compile(source, regex.IGNORECASE))
        except (regex.error, ValueError, KeyError, RecursionError) as error:  # the others for flags and depth
            raise self._mistake(f"This is no regular expression: {error}.", token) from None

    def _mistake(self, problem: str, token: Token) -> Mistake:
        return Mistake(problem, self.text, token.start_pos or 0, token.end_pos or 0)
