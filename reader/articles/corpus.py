"""One reader's articles as arrays, kept up to date by loading only what has changed."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from datetime import datetime
from itertools import islice
from typing import NamedTuple

import numpy as np
from django.db.models import F, QuerySet
from django.db.models.lookups import LessThan
from django.utils.functional import cached_property

from explain.scoring.features import WIDTH, Vocabulary
from reader.articles.index import matching, words
from reader.models import Article, User
from reader.models.articles import Epoch, kin_for, purged_for, story_for

BATCH = 2000
ROW = np.dtype(
    [
        ("id", "i8"),
        ("feed", "i8"),
        ("published", "i8"),
        ("story", "i8"),
        ("kin", "i8"),
        ("purged", "?"),
        ("dated", "?"),
    ]
)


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
    _found: dict[str, np.ndarray] = field(default_factory=dict, init=False)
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
        return np.searchsorted(self.ids, wanted[self.holds(wanted)])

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
        """The rows that have this feature or phrase. Mutes and pins ask the same at every re-rank."""
        if (rows := self._found.get(key)) is None:
            if key.startswith("phrase:"):
                rows = self.rows(matching(self.user, [tuple(words(key.removeprefix("phrase:")))]))
            else:
                rows = np.flatnonzero(self.table == (self.feature(key) or -1)) // WIDTH
            self._found[key] = rows = np.unique(rows)
        return rows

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
        missing = kept[~np.isin(kept, np.concatenate([self.ids, *(articles["id"] for articles, _ in parts)]))]
        for start in range(0, len(missing), BATCH):
            parts += self._load(Article.objects.filter(pk__in=missing[start : start + BATCH].tolist()))
        stays = np.isin(self.articles["feed"], list(extents)) | np.isin(self.ids, kept)
        if not parts and stays.all() and extents == self.extents:
            return self
        parts.append((self.articles[stays], self.table[stays]))
        articles, table = (np.concatenate(arrays) for arrays in zip(*parts, strict=True))
        _, latest = np.unique(articles["id"], return_index=True)  # the first of each, so the one just loaded
        return Corpus(self.user, self.vocabulary, articles[latest], table[latest], extents)

    def _load(self, articles: QuerySet[Article]) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        # An article without a usable date was given the time of its fetch.
        dated: LessThan = LessThan(F("published"), F("first_seen"))
        groups = story_for(self.user), kin_for(self.user)
        found = (
            articles.annotate(bare=purged_for(self.user))
            .values_list("id", "feed", Epoch("published"), *groups, "bare", dated, "subject", "features")
            .iterator()
        )
        while batch := list(islice(found, BATCH)):
            yield (
                np.array([(*row[:3], row[3] or 0, row[4] or 0, *row[5:7]) for row in batch], ROW),
                self.vocabulary.pack([_features(row[1], *row[7:]) for row in batch]),
            )


def _features(feed: int, subject: str, stored: str) -> list[str]:
    return [f"source:{feed}", *([f"subject:{subject}"] if subject else []), *filter(None, stored.split("\n"))]
