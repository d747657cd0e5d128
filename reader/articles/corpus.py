"""One reader's articles as arrays, kept up to date by loading only what has changed."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from datetime import datetime
from itertools import islice
from typing import Any, NamedTuple, TypeAlias, TypeVar

import numpy as np
import regex
from django.db.models import F, Q, QuerySet
from django.db.models.functions import Coalesce
from django.db.models.lookups import LessThan
from django.utils.functional import cached_property

from explain.scoring.features import WIDTH, Vocabulary, rows_having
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
        ("feed", "i8"),
        ("id", "i8"),
        ("published", "i8"),  # in seconds
        ("story", "i8"),
        ("kin", "i8"),
        ("retained", "?"),  # not purged yet
        ("purged", "?"),  # and the reader has no copy
        ("dated", "?"),
        ("byline", "i4"),
        ("generation", "i4"),  # of the corpus that loaded it
    ]
)

# An array for each field of ROW, since one field of an array of rows is slow to read.
Columns: TypeAlias = dict[str, np.ndarray]
Question: TypeAlias = tuple[Sought, ...] | regex.Pattern
T = TypeVar("T")


class Extent(NamedTuple):
    """How much of a followed feed is loaded."""

    subscription: int
    cut_off: int | None  # see Subscription
    revision: int

    def continues(self, earlier: "Extent | None") -> bool:
        """Whether what was loaded then needs only the later revisions."""
        return bool(earlier and earlier._replace(revision=self.revision) == self)


@dataclass(frozen=True, eq=False)
class Corpus:
    """Rows are in order of id. A purged article is here only if the reader has acted on it or has a copy."""

    user: User
    vocabulary: Vocabulary = field(default_factory=Vocabulary)
    articles: Columns = field(default_factory=lambda: _joined([np.zeros(0, ROW)]))
    table: np.ndarray = field(default_factory=lambda: np.zeros((0, WIDTH), np.int32))
    extents: Mapping[int, Extent] = field(default_factory=dict)  # by feed
    unfollowed: Mapping[int, int] = field(default_factory=dict)  # the revisions of the other feeds in it
    generation: int = 0
    features: int = 1  # the size of the vocabulary when it was loaded
    # Like the vocabulary, these three are handed on. An answer is a generation, and the ids that it found.
    bylines: Bylines = field(default_factory=Bylines)
    answers: dict[Question, tuple[int, np.ndarray]] = field(default_factory=dict)
    too_slow: set[Question] = field(default_factory=set)  # those whose answers lack some articles
    found: dict[str | Question, np.ndarray] = field(default_factory=dict, init=False)  # rows
    _changes: dict[tuple[str, int], Any] = field(default_factory=dict, init=False)
    _arrived: dict[datetime, np.ndarray] = field(default_factory=dict, init=False)

    @property
    def ids(self) -> np.ndarray:
        return self.articles["id"]

    @cached_property
    def feeds(self) -> set[int]:
        """Those that have an article here, followed or not."""
        return set(np.flatnonzero(np.bincount(self.articles["feed"])).tolist())

    @cached_property
    def counts(self) -> np.ndarray:
        """How many articles have each feature."""
        return self.background_counts + self.count_features(~self.background)

    @cached_property
    def background(self) -> np.ndarray:
        """What the feeds offer. The others are here because the reader chose them, so are no fair sample."""
        return self.in_feeds(self.extents) & self.articles["retained"]

    @cached_property
    def background_counts(self) -> np.ndarray:
        return self.count_features(self.background)

    def count_features(self, wanted: np.ndarray) -> np.ndarray:
        """For each feature, how many articles of this mask have it."""
        counts = np.zeros(self.features, np.int64)
        np.add.at(counts, self.table.compress(wanted, axis=0).ravel(), 1)
        return counts

    @cached_property
    def newest_first(self) -> np.ndarray:
        return np.argsort(-self.articles["published"], kind="stable")

    @cached_property
    def followed(self) -> np.ndarray:
        return self.in_feeds(self.extents) & ~self.articles["purged"]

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

    def in_feeds(self, feeds: Iterable[int]) -> np.ndarray:
        """A mask."""
        wanted = np.zeros(max(self.feeds, default=0) + 1, bool)
        wanted[list(self.feeds.intersection(feeds))] = True
        return wanted.take(self.articles["feed"])

    def arrived_since(self, at: datetime) -> np.ndarray:
        """A mask. The last answers are kept, as each page of a sync listing asks again."""
        if (mask := self._arrived.get(at)) is None:
            found = Article.objects.filter(first_seen__gte=at, feed__in=self.feeds)
            mask = np.isin(self.ids, np.fromiter(found.values_list("pk", flat=True), np.int64))
            if len(self._arrived) >= 2:
                self._arrived.clear()
            self._arrived[at] = mask
        return mask

    def rows_with(self, key: str) -> np.ndarray:
        """The rows that have this feature. Mutes and adjustments ask the same at every re-rank."""
        self.look_for([key])
        return self.found.get(key, self.ids[:0])

    def look_for(self, keys: Iterable[str]) -> None:
        """Find the features among these together, which takes about as long as three one by one."""
        if new := [key for key in keys if key not in self.found and self.feature(key)]:
            rows = rows_having(self.table, [*map(self.feature, new)], self.features)
            self.found.update(zip(new, rows, strict=True))

    def rows_matching(self, question: Question, *, lasting: bool) -> np.ndarray:
        """The answer to a `lasting` question is kept, and later only the rows loaded since are looked at."""
        if not lasting:
            return self.rows(self._answer(question, 0))
        if question not in self.found:
            self.found[question] = self.rows(self._kept_answer(question))
        return self.found[question]

    def _kept_answer(self, question: Question) -> np.ndarray:
        since, ids = self.answers.get(question, (0, self.ids[:0]))
        if since < self.generation:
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
        return ids

    def _answer(self, question: Question, since: int) -> list[int]:
        """Ids, which are right for at least the rows that were loaded after generation `since`."""
        if not isinstance(question, tuple):
            return titles_matching(question, self._once("titles", since, self._titles))
        if since and len(self._loaded_since(since)) <= min(READ_FOR_AN_ANSWER * len(self.answers), BATCH):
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
        return number if number < self.features and self.counts[number] else 0

    def updated(self, extents: Mapping[int, Extent], kept: np.ndarray) -> "Corpus":
        """With what the feeds in `extents` have for the reader, and the `kept` articles in any case."""
        others = Feed.objects.filter(pk__in=self.feeds - extents.keys())
        unfollowed = dict(others.values_list("pk", "revision"))
        if (extents, unfollowed) == (self.extents, self.unfollowed) and self.holds(kept).all():
            return self
        new = [feed for feed, extent in extents.items() if not extent.continues(self.extents.get(feed))]
        parts = [
            part for articles in self._changed(new, extents, unfollowed) for part in self._load(articles)
        ]
        stays = (self.in_feeds(extents) | np.isin(self.ids, kept)) & ~self.in_feeds(new)
        here = np.concatenate([self.ids[stays], *(articles["id"] for articles, _ in parts)])
        missing = kept[~np.isin(kept, here)]
        for start in range(0, len(missing), BATCH):
            parts += self._load(Article.objects.filter(pk__in=missing[start : start + BATCH].tolist()))
        articles = _joined([*(articles for articles, _ in parts), taken(self.articles, stays)])
        table = np.concatenate([*(table for _, table in parts), self.table.compress(stays, axis=0)])
        ids, latest = np.unique(articles["id"], return_index=True)  # the first of each: the one just loaded
        latest = latest[~articles["purged"][latest] | np.isin(ids, kept)]
        return replace(
            self,
            articles=taken(articles, latest),
            table=table.take(latest, axis=0),
            extents=extents,
            unfollowed=unfollowed,
            generation=self.generation + 1,
            features=len(self.vocabulary.names),
        )

    def _changed(
        self, new: list[int], extents: Mapping[int, Extent], unfollowed: Mapping[int, int]
    ) -> Iterator[QuerySet[Article]]:
        """A kept article can change without being followed, as when a saved address gets its text."""
        if new:  # each of these has an index, so purged articles are not even passed over
            delivered = Article.objects.delivered_to(self.user)
            yield delivered.filter(feed__in=new, purged=False)
            copied = self.user.copies.filter(article__feed__in=new, article__purged=True)
            yield delivered.filter(pk__in=copied.values("article"))
        revised = defaultdict(list)  # feeds, by the revision that is loaded
        for feed in extents.keys() - new:
            if extents[feed] != self.extents[feed]:
                revised[self.extents[feed].revision].append(feed)
        for feed, revision in unfollowed.items():
            if revision != (known := self.unfollowed.get(feed, -1)):
                revised[known].append(feed)
        for known, feeds in revised.items():
            yield Article.objects.visible_to(self.user).filter(feed__in=feeds, revision__gt=known)

    def _load(self, articles: QuerySet[Article]) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        # An article without a usable date was given the time of its fetch.
        dated: LessThan = LessThan(F("published"), F("first_seen"))
        held = Q(feed__in=Feed.objects.filter(owner=self.user, url__in=HOLDERS).values("pk"))
        groups = (Coalesce(group, 0) for group in (story_for(self.user), kin_for(self.user)))
        texts: list[Any] = ["author", "subject", "features", held]
        numbers = ["feed", "id", Epoch("published"), *groups, Q(purged=False), purged_for(self.user), dated]
        found = articles.values_list(*texts + numbers).iterator()  # the numbers are in the order of ROW
        while batch := list(islice(found, BATCH)):
            yield (
                np.array([(*row[4:], self.bylines[row[0]], self.generation + 1) for row in batch], ROW),
                self.vocabulary.pack([_features(*row[1:5]) for row in batch]),
            )


def taken(articles: Columns, rows: np.ndarray) -> Columns:
    return {name: column[rows] for name, column in articles.items()}


def _joined(parts: list[Any]) -> Columns:
    """Each part is columns, or an array of ROW."""
    return {name: np.concatenate([part[name] for part in parts]) for name in ROW.names or ()}


def _features(subject: str, stored: str, held: bool, feed: int) -> list[str]:
    """A feed that only holds articles from elsewhere is no source to learn of."""
    source = [] if held else [f"source:{feed}"]
    return [*source, *([f"subject:{subject}"] if subject else []), *filter(None, stored.split("\n"))]
