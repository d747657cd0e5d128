"""A page of search results, with the matches marked."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from html import escape
from itertools import islice
from typing import Literal, NamedTuple

import numpy as np
from django.db import connection
from django.utils.safestring import SafeString

from reader.articles.finding import Finder, sought
from reader.articles.index import Sought, fold, inside_word, words
from reader.articles.previews import Preview, previews_of
from reader.articles.query import Holdings
from reader.articles.syntax import Mistake, Words, as_words, leaves, parse
from reader.models import User
from reader.text.forms import ENDINGS

SNIPPET_LENGTH = 240
STRETCH = 600  # characters
LEAD_IN = 70
GUESSES = 4
SHORTEST_HEADLINE = 4  # words. A shorter title could be a query by chance.
WEIGHED = 300  # hits whose texts are read for their relevance
TITLE_WEIGHT, SATURATION, LENGTH_WEIGHT = 2, 1.2, 0.75  # the last two are BM25's k1 and b

Order = Literal["date", "relevance"] | np.ndarray  # or a score for each row


class Hit(NamedTuple):
    id: int  # the article's
    title: SafeString
    snippet: SafeString


def as_meant(holdings: Holdings, text: str) -> str:
    """The whole title of one of the reader's articles is only words, whatever signs it has."""
    with suppress(Mistake):
        if (query := parse(text)).plain and not query.doubt:
            return text
    if len(own := words(text)) < SHORTEST_HEADLINE:
        return text
    rows = holdings.corpus.rows_matching((Sought((" ".join(own),), in_title=True),), lasting=False)
    found = _texts(holdings, holdings.corpus.ids[rows[:WEIGHED]].tolist())
    return as_words(text) if any(title.split() == text.split() for _, title, _ in found) else text


def search(
    holdings: Holdings,
    text: str,
    wanted: np.ndarray | None = None,
    *,
    order: Order = "date",
    offset: int = 0,
    limit: int = 25,
) -> list[Hit]:
    """Those of the `wanted` articles that the query finds. Between equals, the newest is first."""
    finder, corpus, tree = Finder(holdings), holdings.corpus, parse(text).tree
    found = finder.mask(tree) & ~corpus.articles["purged"]
    rows = corpus.newest_first[(found if wanted is None else found & wanted)[corpus.newest_first]]
    included = (leaf for leaf, is_wanted in leaves(tree) if is_wanted)
    asked = [leaf for leaf in included if isinstance(leaf, Words) and leaf.field != "author"]
    if isinstance(order, np.ndarray):
        rows = rows[np.argsort(-order[rows], kind="stable")]
    elif order == "relevance" and asked and len(rows):
        rows = _by_relevance(finder, rows, asked)
    rows = rows[offset : offset + limit]
    feeds = map(holdings.feeds.get, corpus.articles["feed"][rows].tolist())
    languages = {
        pk: feed.language[:2] if feed else ""
        for pk, feed in zip(corpus.ids[rows].tolist(), feeds, strict=True)
    }
    markers = {each: Highlighter(_spellings(asked, {each})) for each in set(languages.values())}
    return [
        Hit(pk, markers[languages[pk]].highlight(title), markers[languages[pk]].snippet(body))
        for pk, title, body in _texts(holdings, list(languages))
    ]


def highlighted(user: User, hits: list[Hit]) -> list[Preview]:
    """Their previews, with the matches marked in the title and the snippet in place of the summary."""
    found = {hit.id: hit for hit in hits}
    return [
        preview._replace(title=found[preview.id].title, summary=found[preview.id].snippet)
        for preview in previews_of(user, list(found))
    ]


def _spellings(asked: list[Words], languages: set[str]) -> set[str]:
    known = {"", *languages & ENDINGS.keys()}
    return {spelling for leaf in asked for each in known for spelling in sought(leaf, each).spellings}


def _by_relevance(finder: Finder, rows: np.ndarray, asked: list[Words]) -> np.ndarray:
    """By the words in each title and then, for the first of those, by BM25.

    It is not left to the databases, as they would differ, and would count other readers' articles.
    """
    holdings, corpus = finder.holdings, finder.holdings.corpus
    spellings = {leaf: _spellings([leaf], holdings.languages) for leaf in asked}
    rarity = np.log1p(len(corpus.ids) / np.array([1 + finder.mask(leaf).sum() for leaf in spellings]))
    in_titles = np.array([finder.mask(replace(leaf, field="title"))[rows] for leaf in spellings])
    scores = TITLE_WEIGHT * (1 + SATURATION) * rarity @ in_titles
    first = np.sort(np.argsort(-scores, kind="stable")[:WEIGHED])
    texts = {
        pk: f" {' '.join(words(body))} " for pk, _, body in _texts(holdings, corpus.ids[rows[first]].tolist())
    }
    bodies = [texts.get(pk, " ") for pk in corpus.ids[rows[first]].tolist()]
    times = np.array(
        [[sum(body.count(f" {each} ") for each in own) for body in bodies] for own in spellings.values()]
    )
    lengths = np.array([len(body) for body in bodies])
    damping = SATURATION * (1 - LENGTH_WEIGHT + LENGTH_WEIGHT * lengths / lengths.mean())
    scores[first] += rarity @ (times * (1 + SATURATION) / (times + damping))
    return rows[np.argsort(-scores, kind="stable")]


def _texts(holdings: Holdings, ids: list[int]) -> list[tuple[int, str, str]]:
    """The id, title and text of each, as the reader has them."""
    if not ids:
        return []
    with connection.cursor() as cursor:
        cursor.execute(
            f"""SELECT a.id, coalesce(c.title, a.title), coalesce(c.text, b.text, '')
            FROM reader_article a LEFT JOIN reader_body b ON b.article_id = a.id
            LEFT JOIN reader_copy c ON c.article_id = a.id AND c.user_id = %s
            WHERE a.id IN ({", ".join(["%s"] * len(ids))})""",
            [holdings.user.pk, *ids],
        )
        return sorted(cursor.fetchall(), key=lambda row: ids.index(row[0]))


class Highlighter:
    def __init__(self, spellings: set[str]) -> None:
        longest_first = sorted(spellings, key=lambda spelling: (-len(spelling), spelling))
        self._pattern = re.compile("|".join(map(_pattern, longest_first)) or r"\A(?!)")
        self._overlap = SNIPPET_LENGTH * any(" " in each for each in spellings)  # only a phrase spans a cut

    def highlight(self, text: str) -> SafeString:
        pieces, done = [], 0
        for start, end in self._spans(text):
            pieces += [escape(text[done:start]), "<mark>", escape(text[start:end]), "</mark>"]
            done = end
        return SafeString("".join(pieces) + escape(text[done:]))

    def snippet(self, text: str) -> SafeString:
        """A few lines around the first match, or else the opening."""
        first, last = self._first_span(text)
        start = max(first - LEAD_IN, 0)
        end = max(start + SNIPPET_LENGTH, last)
        if start:
            start = text.find(" ", start, first) + 1 or start
        if end < len(text) and (space := text.rfind(" ", max(last, end - 30), end)) > 0:
            end = space
        return SafeString(
            ("… " if start else "") + self.highlight(text[start:end]) + (" …" if text[end:] else "")
        )

    def _first_span(self, text: str) -> tuple[int, int]:
        """A stretch at a time, since folding a whole article costs more than the rest of a search."""
        start = 0
        while start < len(text):
            end = text.find(" ", start + STRETCH) + 1 or len(text)
            for first, last in islice(self._spans(text[start : end + self._overlap]), 1):
                if start + first < end:  # a later one may be cut off, and is in the next stretch
                    return start + first, start + last
            start = end
        return 0, 0

    def _spans(self, text: str) -> Iterator[tuple[int, int]]:
        folded = fold(text)
        for match in self._pattern.finditer(folded):
            start, end = match.span()
            if not (inside_word(folded, start) or inside_word(folded, end)):
                yield (start, end) if text.isascii() else (_unfold(text, start), _unfold(text, end))


def _pattern(spelling: str) -> str:
    first, *rest = map(re.escape, spelling.split(" "))
    # Atomic, since a word may itself be a sign, and a row of signs could otherwise match in countless ways.
    return first + "".join(rf"(?>[\W_]{{0,20}}?{word})" for word in rest)


def _unfold(text: str, position: int) -> int:
    """Where a position in the folded text lies in the original.

    Most characters fold to one, so it is guessed a few times before the range is halved.
    """
    start, low, high, guess, tries = 0, 0, len(text) + 1, position, 0
    while high - low > 1:
        middle = min(max(guess, low + 1), high - 1) if (tries := tries + 1) <= GUESSES else (low + high) // 2
        left = position - len(fold(text[start:middle]))
        guess = middle + left
        if left < 0:
            high = middle
        else:
            low = middle
            if text[middle : middle + 1].isascii():  # any other may fold into the one before it
                start, position = middle, left
    return low
