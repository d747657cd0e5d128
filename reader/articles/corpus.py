"""One reader's articles as arrays, kept up to date by loading only what has changed."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from datetime import datetime
from itertools import islice
from typing import Any, NamedTuple, TypeAlias, TypeVar

import numpy as np
import regex
from django.db.models import F, Q, QuerySet
from django.db.models.lookups import LessThan
from django.utils.functional import cached_property

from explain.scoring.features import WIDTH, Vocabulary
from reader.articles.index import Sought, matching
from reader.articles.texts import Bylines, Texts, TooSlow, titles_matching
from reader.models import Article, Feed, User
from reader.models.articles import Epoch, kin_for, purged_for, story_for
from reader.models.feeds import HOLDERS

BATCH = 2000
MOST_ANSWERS = 10_000
READ_FOR_AN_ANSWER = 10  # articles that can be read in the time that the index takes to answer
ROW = np.dtype(
    [
        ("id", "i8"),
        ("feed", "i8"),
        ("published", "i8"),
        ("story", "i8"),
        ("kin", "i8"),
        ("purged", "?"),
        ("dated", "?"),
        ("byline", "i4"),
        ("generation", "i4"),  # of the corpus that loaded it
    ]
)

Question: TypeAlias = tuple[Sought, ...] | regex.Pattern
T = TypeVar("T")


class Extent(NamedTuple):
    """How much of a followed feed is loaded."""

    revision: int
    cut_off: int | None  # see Subscription


@dataclass(frozen=True, eq=False)
class Corpus:
    """Rows are in order of id. Purged articles stay, for their share of the background rates."""

    user: User
    vocabulary: Vocabulary = field(default_factory=Vocabulary)
    articles: np.ndarray = field(default_factory=lambda: np.zeros(0, ROW))  # `published` is in seconds
    table: np.ndarray = field(default_factory=lambda: np.zeros((0, WIDTH), np.int32))
    extents: Mapping[int, Extent] = field(default_factory=dict)  # by feed
    unfollowed: Mapping[int, int] = field(default_factory=dict)  # the revisions of the other feeds in it
    generation: int = 0
    # Like the vocabulary, these three are handed on. An answer is a generation, and the ids that it found.
    bylines: Bylines = field(default_factory=Bylines)
    answers: dict[Question, tuple[int, np.ndarray]] = field(default_factory=dict)
    too_slow: set[Question] = field(default_factory=set)  # those whose answers lack some articles
    found: dict[str, np.ndarray] = field(default_factory=dict, init=False)  # rows, by key
    _changes: dict[tuple[str, int], Any] = field(default_factory=dict, init=False)
    _arrived: dict[datetime, np.ndarray] = field(default_factory=dict, init=False)

    @cached_property
    def ids(self) -> np.ndarray:
        return self.articles["id"].copy()

    @cached_property
    def counts(self) -> np.ndarray:
        """How many articles have each feature."""
        counts = np.zeros(len(self.vocabulary.names), np.int64)
        np.add.at(counts, self.table.ravel(), 1)
        return counts

    @cached_property
    def newest_first(self) -> np.ndarray:
        return np.argsort(-self.articles["published"], kind="stable")

    @cached_property
    def followed(self) -> np.ndarray:
        return np.isin(self.articles["feed"], list(self.extents)) & ~self.articles["purged"]

    def rows(self, ids: np.ndarray | list[int]) -> np.ndarray:
        """The rows of those of `ids` that are here."""
        wanted = np.asarray(ids, np.int64)
        rows = np.searchsorted(self.ids, wanted)
        return rows[self.ids.take(rows, mode="clip") == wanted] if len(self.ids) else rows[:0]

    def holds(self, ids: np.ndarray | list[int]) -> np.ndarray:
        return np.isin(ids, self.ids)

    def mask(self, rows: np.ndarray) -> np.ndarray:
        mask = np.zeros(len(self.ids), bool)
        mask[rows] = True
        return mask

    def arrived_since(self, at: datetime) -> np.ndarray:
        """A mask. The last answers are kept, as each page of a sync listing asks again."""
        if (mask := self._arrived.get(at)) is None:
            found = Article.objects.filter(
                first_seen__gte=at, feed__in=np.unique(self.articles["feed"]).tolist()
            )
            mask = np.isin(self.ids, np.fromiter(found.values_list("pk", flat=True), np.int64))
            if len(self._arrived) >= 2:
                self._arrived.clear()
            self._arrived[at] = mask
        return mask

    def rows_with(self, key: str) -> np.ndarray:
        """The rows that have this feature. Mutes and pins ask the same at every re-rank."""
        if (rows := self.found.get(key)) is None:
            rows = np.flatnonzero(self.table == (self.feature(key) or -1)) // WIDTH
            self.found[key] = rows = np.unique(rows)
        return rows

    def rows_matching(self, question: Question, *, lasting: bool) -> np.ndarray:
        """The answer to a `lasting` question is kept, and later only the rows loaded since are looked at."""
        if not lasting:
            return self.rows(self._answer(question, 0))
        since, ids = self.answers.get(question, (0, self.ids[:0]))
        if since < self.generation:
            if len(self._loaded_since(since)) > BATCH:
                since = 0
            try:
                new = self._answer(question, since)
            except TooSlow as error:  # a title that arrives later must not take the shelf away
                new = error.found
                self.too_slow.add(question)
            rows = self.rows(ids)
            rows = rows[self.articles["generation"][rows] <= since]
            ids = self.ids[np.flatnonzero(self.mask(np.concatenate([rows, self.rows(new)])))]
            if len(self.answers) >= MOST_ANSWERS:
                self.answers.clear()
            self.answers[question] = self.generation, ids
        return self.rows(ids)

    def _answer(self, question: Question, since: int) -> list[int]:
        """Ids, which are right for at least the rows that were loaded after generation `since`."""
        if not isinstance(question, tuple):
            return titles_matching(question, self._once("titles", since, self._titles))
        if since and len(self._loaded_since(since)) <= READ_FOR_AN_ANSWER * len(self.answers):
            texts = self._once("texts", since, lambda ids: Texts(self.user, ids.tolist()))
            return texts.matching(question)
        return matching(self.user, question)

    def _loaded_since(self, generation: int) -> np.ndarray:
        return self._once("ids", generation, lambda ids: ids)

    def _once(self, name: str, since: int, make: Callable[[np.ndarray], T]) -> T:
        """Something made from the ids of the rows that were loaded after generation `since`."""
        if (name, since) not in self._changes:
            self._changes[name, since] = make(self.ids[self.articles["generation"] > since])
        return self._changes[name, since]

    def _titles(self, ids: np.ndarray) -> dict[int, str]:
        titles: dict[int, str] = {}
        for start in range(0, len(ids), BATCH):
            titles |= Article.objects.filter(pk__in=ids[start : start + BATCH].tolist()).titles_for(self.user)
        return titles

    def feature(self, key: str) -> int:
        """The number of a feature, or 0 if no article here has it."""
        number = self.vocabulary.get(key, 0)
        return number if number < len(self.counts) else 0

    def updated(self, extents: Mapping[int, Extent], kept: np.ndarray) -> "Corpus":
        """With every article of the feeds in `extents`, and the `kept` ones whatever their feed."""
        changed = defaultdict(list)  # feeds, by the revision that is loaded
        for feed, extent in extents.items():
            if extent != (known := self.extents.get(feed)):
                changed[known.revision if known and known.cut_off == extent.cut_off else -1].append(feed)
        delivered = Article.objects.delivered_to(self.user) if changed else Article.objects.none()
        parts = [
            part
            for revision, feeds in changed.items()
            for part in self._load(delivered.filter(feed__in=feeds, revision__gt=revision))
        ]
        others = set(np.unique(self.articles["feed"]).tolist()) - extents.keys()
        unfollowed = dict(Feed.objects.filter(pk__in=others).values_list("pk", "revision"))
        parts += self._load_revised(unfollowed)
        missing = kept[~np.isin(kept, np.concatenate([self.ids, *(articles["id"] for articles, _ in parts)]))]
        for start in range(0, len(missing), BATCH):
            parts += self._load(Article.objects.filter(pk__in=missing[start : start + BATCH].tolist()))
        stays = np.isin(self.articles["feed"], list(extents)) | np.isin(self.ids, kept)
        if not parts and stays.all() and (extents, unfollowed) == (self.extents, self.unfollowed):
            return self
        parts.append((self.articles[stays], self.table[stays]))
        articles, table = (np.concatenate(arrays) for arrays in zip(*parts, strict=True))
        _, latest = np.unique(articles["id"], return_index=True)  # the first of each, so the one just loaded
        return replace(
            self,
            articles=articles[latest],
            table=table[latest],
            extents=extents,
            unfollowed=unfollowed,
            generation=self.generation + 1,
        )

    def _load_revised(self, unfollowed: Mapping[int, int]) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """A kept article can change without being followed, as when a saved address gets its text."""
        changed = defaultdict(list)
        for feed, revision in unfollowed.items():
            if revision != (known := self.unfollowed.get(feed, -1)):
                changed[known].append(feed)
        for known, feeds in changed.items():
            yield from self._load(
                Article.objects.visible_to(self.user).filter(feed__in=feeds, revision__gt=known)
            )

    def _load(self, articles: QuerySet[Article]) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        # An article without a usable date was given the time of its fetch.
        dated: LessThan = LessThan(F("published"), F("first_seen"))
        groups = story_for(self.user), kin_for(self.user)
        held = Q(feed__in=Feed.objects.filter(owner=self.user, url__in=HOLDERS).values("pk"))
        found = (
            articles.annotate(bare=purged_for(self.user), held=held)
            .values_list(
                "id",
                "feed",
                Epoch("published"),
                *groups,
                "bare",
                dated,
                "author",
                "subject",
                "features",
                "held",
            )
            .iterator()
        )
        while batch := list(islice(found, BATCH)):
            yield (
                np.array(
                    [
                        (
                            *row[:3],
                            row[3] or 0,
                            row[4] or 0,
                            *row[5:7],
                            self.bylines[row[7]],
                            self.generation + 1,
                        )
                        for row in batch
                    ],
                    ROW,
                ),
                self.vocabulary.pack([_features(row[1], *row[8:]) for row in batch]),
            )


def _features(feed: int, subject: str, stored: str, held: bool) -> list[str]:
    """A feed that only holds articles from elsewhere is no source to learn of."""
    source = [] if held else [f"source:{feed}"]
    return [*source, *([f"subject:{subject}"] if subject else []), *filter(None, stored.split("\n"))]
