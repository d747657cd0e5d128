"""Which of a reader's articles a query finds.

A database is only asked which articles hold some words. The rest is done here, so both give the same results.
"""

from collections.abc import Mapping, Sequence
from datetime import datetime, time
from functools import lru_cache
from typing import TYPE_CHECKING
from zoneinfo import ZoneInfo

import numpy as np
from django.conf import settings
from django.utils import timezone

from explain.scoring.features import OUTLET, SUBJECT
from reader.articles.index import Sought, fold, words
from reader.articles.syntax import (
    All,
    Either,
    Filter,
    Node,
    Not,
    Pattern,
    Words,
    day_of,
    leaves,
    without_quotes,
)
from reader.text.forms import ENDINGS, forms

if TYPE_CHECKING:
    from reader.articles.query import Followed, Holdings


@lru_cache(4096)
def sought(leaf: Words, language: str = "") -> Sought:
    """Many feeds give no language or a wrong one, so English and Russian forms count in every feed."""
    own = words(leaf.text)
    spellings = {" ".join(own)}
    if len(own) == 1 and not leaf.quoted:
        word = leaf.text.strip(".,;:!?'‘’()[]")
        for each in {"en", language or "en"} if own[0].isascii() else {"ru"}:
            spellings |= {" ".join(words(form)) for form in forms(word, each)}
    return Sought(tuple(sorted(spellings)), leaf.field == "title")


@lru_cache(4096)
def _added(leaf: Words, language: str) -> frozenset[str]:
    return frozenset(sought(leaf, language).spellings) - set(sought(leaf).spellings)


class Finder:
    def __init__(self, holdings: "Holdings", *, lasting: bool = False) -> None:
        """A `lasting` query is stored, and so will be asked again."""
        self.holdings, self.lasting = holdings, lasting
        self._answers: dict[tuple[Sought, ...], np.ndarray] = {}

    def mask(self, node: Node | None) -> np.ndarray:
        corpus = self.holdings.corpus
        match node:
            case All(parts):
                # The index is quicker with all the words at once, but knows no bylines.
                together = [part for part in parts if isinstance(part, Words) and self._only_in_text(part)]
                masks = [self.mask(part) for part in parts if part not in together]
                return np.logical_and.reduce([*masks, self._in_text(together)] if together else masks)
            case Either(parts):
                return np.logical_or.reduce([self.mask(part) for part in parts])
            case Not(part):
                return ~self.mask(part)
            case Words() if self._only_in_text(node):
                return self._in_text([node])
            case Words():
                by = np.isin(corpus.articles["byline"], list(self._bylines(node)))
                return by if node.field == "author" else by | self._in_text([node])
            case Pattern(compiled):
                return corpus.mask(corpus.rows_matching(compiled, lasting=self.lasting))
            case Filter(field, value):
                return self._filtered(field, value)
        return np.zeros(len(corpus.ids), bool)

    def fault(self, node: Node | None) -> str:
        """Why a stored query no longer finds all that it did, if that is so."""
        for leaf, _ in leaves(node):
            match leaf:
                case Pattern(compiled) if compiled in self.holdings.corpus.too_slow:
                    return "its pattern is too slow, so some titles are skipped"
                case Filter("feed" | "folder" as field, value) if not named(
                    self.holdings.feeds, field, value
                ):
                    return f"you have no {field} called “{value}”"
        return ""

    def _only_in_text(self, leaf: Words) -> bool:
        return leaf.field == "title" or (not leaf.field and not self._bylines(leaf))

    def _bylines(self, leaf: Words) -> set[int]:
        """A name has no other forms."""
        return self.holdings.corpus.bylines.lines.holding(" ".join(words(leaf.text)))

    def _in_text(self, leaves: Sequence[Words]) -> np.ndarray:
        holdings, corpus = self.holdings, self.holdings.corpus
        mask = corpus.mask(self._rows(*map(sought, leaves)))
        # The forms that other languages add are seldom in any article, so all are tried at once first.
        languages = holdings.languages & ENDINGS.keys()
        added = {each for leaf in leaves for language in languages for each in _added(leaf, language)}
        if not added:
            return mask
        rows = self._rows(Sought(tuple(sorted(added))))
        feeds = set(corpus.articles["feed"][rows[~mask[rows]]].tolist()) & holdings.feeds.keys()
        for language in languages & {holdings.feeds[pk].language[:2] for pk in feeds}:
            if any(_added(leaf, language) for leaf in leaves):
                rows = self._rows(*(sought(leaf, language) for leaf in leaves))
                own = [pk for pk in feeds if holdings.feeds[pk].language[:2] == language]
                mask[rows[np.isin(corpus.articles["feed"][rows], own)]] = True
        return mask

    def _rows(self, *wanted: Sought) -> np.ndarray:
        if wanted not in self._answers:
            self._answers[wanted] = self.holdings.corpus.rows_matching(wanted, lasting=self.lasting)
        return self._answers[wanted]

    def _filtered(self, field: str, value: str) -> np.ndarray:
        holdings, corpus = self.holdings, self.holdings.corpus
        match field:
            case "is" if value in ("read", "unread"):
                return holdings.read == (value == "read")
            case "is":
                return holdings.marked(value)
            case "tag":
                tagged = [pk for name, ids in holdings.tags.items() if _same(name, value) for pk in ids]
                return corpus.mask(corpus.rows(tagged))
            case "before" | "after":
                zone = ZoneInfo(holdings.user.time_zone or settings.TIME_ZONE)
                day = day_of(value, timezone.localdate(timezone=zone))
                assert day  # the parser has checked it
                earlier = corpus.articles["published"] < datetime.combine(day, time(), zone).timestamp()
                return earlier == (field == "before")
            case "feed" | "folder":
                return corpus.in_feeds(named(holdings.feeds, field, value))
        column, fits = (
            (corpus.table[:, OUTLET], _at_site) if field == "outlet" else (corpus.table[:, SUBJECT], _same)
        )
        names, used = corpus.vocabulary.names, np.flatnonzero(np.bincount(column)).tolist()
        return np.isin(column, [each for each in used if each and fits(names[each].partition(":")[2], value)])


def named(feeds: Mapping[int, "Followed"], field: str, value: str) -> list[int]:
    """The feeds that a name after "feed:" or "folder:" stands for."""
    if field == "folder":
        return [pk for pk, feed in feeds.items() if _same(feed.folder, value)]
    return [pk for pk, feed in feeds.items() if _same(feed.title, value)] or [
        pk
        for pk, feed in feeds.items()
        if _padded(value) in _padded(feed.title) or ("." in value and _at_site(feed.host, value))
    ]


@lru_cache(4096)
def _padded(name: str) -> str:
    return f" {' '.join(words(name))} "


def _same(name: str, value: str) -> bool:
    """A query cannot hold a quotation mark, so one in a name counts as a space."""
    return _plain(name) == _plain(value) != ""


@lru_cache(4096)
def _plain(name: str) -> str:
    return " ".join(fold(without_quotes(name)).split())


def _at_site(host: str, value: str) -> bool:
    """A site with its subdomains or, without a dot, any part of a host's name."""
    site = value.split("://")[-1].partition("/")[0].removeprefix("www.")
    return f".{host}".endswith(f".{site}") if "." in site else site in host.split(".")
