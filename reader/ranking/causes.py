"""A card's terms, grouped by what caused them. The causes that hold a card up are its reasons.

Three saves on one subject become a subject, three likenesses and six keywords. Each alone is smaller than
freshness, and a press on one would hardly move the card.
"""

from typing import Any

import numpy as np
from django.utils.functional import cached_property

from explain.scoring.features import OUTLET, SOURCE
from reader.articles.corpus import Corpus
from reader.kinds import CAUSES, kind_of
from reader.ranking.rank import Ranking
from reader.ranking.wording import Wording
from reader.text.keywords import is_telling

OWN_OUTLET = 0.8  # the share of a feed's articles on one site that makes the two one publication
SEVERAL = 2  # articles, for a name or phrase to be an interest
FOOTER = 8  # articles, for a word of one feed alone to be taken for part of its footer
WEAK = 0.5  # a keyword that is worth less than this never names a reason
CLEAR = 2.0  # nor does a likeness to the whole history that is worth less than this
UNNAMED = "faint likenesses"

Term = dict[str, Any]

ABOUT, KEYWORD, FEED, OUTLET_CAUSE = (CAUSES.index(name) for name in ("about", "keyword", "feed", "outlet"))


class Causes:
    """For some rows of a ranking."""

    def __init__(self, ranking: Ranking, rows: np.ndarray) -> None:
        self.ranking, self.rows, self.corpus = ranking, rows, ranking.snapshot.corpus
        self.values = ranking.terms.matrix(rows)

    @cached_property
    def of_terms(self) -> np.ndarray:
        """Each term's place in CAUSES, as (rows, terms)."""
        causes = np.zeros(self.values.shape, np.int8)
        subject, telling = np.zeros((2, *self.values.shape), bool)
        for at, column in enumerate(self.ranking.terms):
            if column.which is None:
                causes[:, at] = CAUSES.index(kind_of(column.kind).cause)
                continue
            used, which = np.unique(column.which[self.rows], return_inverse=True)
            names = [column.names[index] and column.prefix + column.names[index] for index in used.tolist()]
            own = [CAUSES.index(kind_of(name).cause) if name else ABOUT for name in names]
            causes[:, at] = np.array(own, int)[which]
            subject[:, at] = np.array([name.startswith("subject:") for name in names], bool)[which]
            telling[:, at] = np.array([self._is_telling(name) for name in names], bool)[which]
        causes[(causes == OUTLET_CAUSE) & one_publication(self.corpus, self.rows)[:, None]] = FEED
        # Beside a subject, the strongest telling keyword is a cause of its own.
        has_subject = (self.values * subject > 0).any(axis=1, keepdims=True)
        told = self.values * (telling & has_subject & (self.values >= WEAK))
        beside = np.flatnonzero(told.max(axis=1) > 0)
        causes[beside, told.argmax(axis=1)[beside]] = KEYWORD
        return causes

    def matrix(self) -> np.ndarray:
        """Each cause's sum, as (rows, CAUSES). These are the columns that LISTEN explains."""
        cells = np.arange(len(self.rows))[:, None] * len(CAUSES) + self.of_terms
        sums = np.bincount(cells.ravel(), self.values.ravel(), len(self.rows) * len(CAUSES))
        return sums.reshape(-1, len(CAUSES))

    def describe(self, index: int, terms: dict[int, Term], wording: Wording) -> list[Term]:
        """The causes of one of the rows, largest magnitude first. `terms` are its card's, by column."""
        groups: dict[int, list[Term]] = {}
        for column, term in terms.items():
            groups.setdefault(int(self.of_terms[index, column]), []).append(term)
        described = []
        for cause, members in groups.items():
            value = sum(term["value"] for term in members)
            alike = [term for term in members if (term["value"] > 0) == (value > 0)] or members
            namer = self._namer(index, alike) if cause == ABOUT and value > 0 else _preferred(alike)
            name = wording.name(namer["key"]) if namer else UNNAMED
            described.append(
                {"cause": CAUSES[cause], "key": namer["key"] if namer else None, "name": name, "value": value}
                | {"terms": [term["key"] for term in members]}
            )
        return sorted(described, key=lambda cause: -abs(cause["value"]))

    def _namer(self, index: int, terms: list[Term]) -> Term | None:
        """The term that says best what the card is about, if any says it truly."""

        def standing(term: Term) -> int:
            kind, feature = term["key"].partition(":")[0], self.corpus.feature(term["key"])
            if kind == "subject":
                return 5
            if kind in ("kw", "topic") and not term.get("adjusted") and self._is_weak(self.rows[index], term):
                return 0
            if self._is_telling(self.corpus.vocabulary.names[feature]):
                return 4
            if kind == "similar":
                return 3 * bool(self.ranking.closeness(self.rows[index], term["key"]))
            if kind in ("kw", "topic"):
                # Without the model, common words are all that there is to go by.
                return 2 * (term.get("adjusted") or not self.ranking.snapshot.likeness)
            return int(kind == "taste" and term["value"] >= CLEAR)

        # Between equals the largest wins, but "Dragon Age" wins over a "Dragon" that is worth as much.
        best = max(terms, key=lambda term: (standing(term), term["value"] + 0.1 * (" " in term["key"])))
        return best if standing(best) else None

    def _is_weak(self, row: int, term: Term) -> bool:
        """Worth little, or a word that only one feed uses and keeps repeating, as in a footer."""
        if term["value"] < WEAK:
            return True
        corpus, feature = self.corpus, self.corpus.feature(term["key"])
        if corpus.counts[feature] < FOOTER or len(corpus.extents) <= 1:
            return False
        feeds = corpus.articles["feed"]
        own = corpus.table.compress(feeds == feeds[row], axis=0)
        return bool(np.count_nonzero(own == feature) == corpus.counts[feature])

    def _is_telling(self, name: str) -> bool:
        """A keyword that the reader asked for, or a name or phrase from several of their articles."""
        if not name.startswith("kw:"):
            return False
        if (value := self.ranking.adjustments.get(key := name.lower())) is not None:
            return value > 0
        snapshot = self.ranking.snapshot
        return snapshot.learned.liked[self.corpus.feature(key)] >= SEVERAL and is_telling(
            name.removeprefix("kw:"), snapshot.languages
        )


def one_publication(corpus: Corpus, rows: np.ndarray) -> np.ndarray:
    """For each row, whether its outlet is its feed's own site."""
    feeds, outlets = corpus.table[:, SOURCE], corpus.table[:, OUTLET]
    wanted = np.zeros(len(corpus.counts), bool)
    wanted[feeds[rows]] = True
    pairs, own = (feeds[each].astype(np.int64) << 32 | outlets[each] for each in (wanted[feeds], rows))
    pairs.sort()
    return (
        pairs.searchsorted(own, "right") - pairs.searchsorted(own) >= OWN_OUTLET * corpus.counts[feeds[rows]]
    )


def _preferred(terms: list[Term]) -> Term:
    """The largest, but a feed or a subject has a better name than a host or a word."""
    return next((term for term in terms if term["key"].startswith(("source:", "subject:"))), terms[0])
