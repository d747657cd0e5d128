"""Which of a reader's articles are in scope, unread or muted, and their order.

Pages, commands, search and sync all ask here. An answer is a mask, with an entry for each row of the corpus.
"""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from datetime import datetime
from itertools import chain
from typing import Any, NamedTuple, Self

import numpy as np
from django.db.models import Exists, OuterRef, Q, QuerySet, Value
from django.db.models.expressions import Combinable
from django.utils.functional import cached_property

from reader.articles.corpus import BATCH, Corpus, Extent
from reader.articles.finding import Finder
from reader.articles.index import Sought, words
from reader.articles.syntax import Filter, leaves, parse
from reader.kinds import EVENTS, KEEPING_ARTICLE, READ
from reader.models import Event, Feed, KeptSearch, Mute, Subscription, Tag, User
from reader.models.articles import Epoch
from reader.models.events import LATEST
from reader.models.feeds import NOT_ON_THE_WEB, feed_name
from reader.models.prepared import Prepared

PAGE = 50
CODES = {kind: code for code, kind in enumerate(EVENTS)}
EVENT = np.dtype([("article", "i8"), ("kind", "i1"), ("at", "i8"), ("teaches", "?"), ("in_force", "?")])

_EVENTS = Event.ever.values_list("article", "kind", Epoch("at"), "teaches", Q(withdrawn=None))  # type: ignore[arg-type]
_keeping = Prepared(lambda user: _EVENTS.filter(user=user, kind__in=KEEPING_ARTICLE))
_since = Prepared(lambda user, version: _EVENTS.filter(user=user, version__gt=version))
_on = Prepared(lambda user, ids: _EVENTS.filter(user=user, article__in=ids))
_last_version = Prepared(
    lambda user: Event.ever.filter(user=user).order_by("-version").values_list("version")[:1]
)
_mutes = Prepared(
    lambda user, now: Mute.objects.filter(Q(until=None) | Q(until__gt=now), user=user).order_by("pk")
)


class Scope(NamedTuple):
    """One folder or one feed, or else every followed feed. A subject narrows it."""

    folder: str = ""
    feed: int | None = None
    subject: str = ""

    @property
    def has_every_feed(self) -> bool:
        return not (self.feed or self.folder)


EVERYTHING = Scope()


class Followed(NamedTuple):
    title: str
    folder: str
    language: str
    icon: str
    host: str  # of its site, as an outlet is named


@dataclass(frozen=True, eq=False)
class EventLog:
    """The events on a reader's corpus as an array, kept up to date by loading only those written since."""

    rows: np.ndarray = field(default_factory=lambda: np.zeros(0, EVENT))  # oldest first
    version: int | None = None  # the highest of any of the reader's events, once they have been read

    @cached_property
    def in_force(self) -> np.ndarray:
        return self.rows.compress(self.rows["in_force"])

    @cached_property
    def kept(self) -> np.ndarray:
        """The ids of the articles that stay the reader's, whatever becomes of their text or feed."""
        return self.rows["article"][of_kinds(self.rows, *KEEPING_ARTICLE)]

    def updated(self, user: User) -> Self:
        """A new log begins with only those that keep their article. `following` adds the rest."""
        [(version,)] = _last_version.rows(user.pk) or [(-1,)]
        if self.version is None:
            return self._with(_keeping.rows(user.pk), version)
        return self if version == self.version else self._with(_since.rows(user.pk, self.version), version)

    def following(self, corpus: Corpus, before: np.ndarray) -> Self:
        """With the events of the articles that are not among the ids `before`, and only those in `corpus`."""
        new = corpus.ids[~np.isin(corpus.ids, before)].tolist()
        batches = (
            _on.rows(corpus.user.pk, new[start : start + BATCH]) for start in range(0, len(new), BATCH)
        )
        rows = self._with(chain.from_iterable(batches), self.version).rows
        return type(self)(rows.compress(corpus.holds(rows["article"])), self.version)

    def _with(self, found: Iterable[tuple[Any, ...]], version: int | None) -> Self:
        loaded = np.fromiter(((row[0], CODES[row[1]], *row[2:]) for row in found), EVENT)
        old, fresh = (rows["article"] * len(CODES) + rows["kind"] for rows in (self.rows, loaded))
        rows = self.rows.compress(~np.isin(old, fresh))
        # Only the end is sorted again, as most new events are the latest.
        start = rows["at"].searchsorted(loaded["at"].min()) if loaded.size else len(rows)
        end = np.concatenate([rows[start:], loaded])
        end = end.take(np.lexsort((end["kind"], end["article"], end["at"])))
        return type(self)(np.concatenate([rows[:start], end]), version)


@dataclass(frozen=True, eq=False)
class Holdings:
    """One reader's articles, feeds, events and mutes at one moment."""

    user: User
    corpus: Corpus
    log: EventLog
    feeds: dict[int, Followed]
    mutes: list[Mute]

    @property
    def events(self) -> np.ndarray:
        return self.log.in_force

    @cached_property
    def languages(self) -> set[str]:
        return {feed.language[:2] for feed in self.feeds.values()}

    @cached_property
    def _names(self) -> list[tuple[str, int]]:
        """Tags with their articles, and kept searches with 0. The sidebar needs both, so it is one query."""
        return _tags_and_searches.rows(self.user.pk)

    @cached_property
    def tags(self) -> dict[str, list[int]]:
        tags = defaultdict(list)
        for name, article in self._names:
            if article:
                tags[name].append(article)
        return tags

    @cached_property
    def searches(self) -> list[str]:
        """The queries in the sidebar."""
        return sorted(query for query, article in self._names if not article)

    @cached_property
    def _found(self) -> dict[str, np.ndarray]:
        return {}

    def rows_with(self, key: str) -> np.ndarray:
        """The rows that have this feature or phrase, or that this query finds."""
        kind, _, text = key.partition(":")
        if kind not in ("phrase", "query"):
            return self.corpus.rows_with(key)
        if (rows := self._found.get(key, self.corpus.found.get(key))) is not None:
            return rows
        if kind == "phrase":
            phrase = " ".join(words(text))
            rows = (
                self.corpus.rows_matching((Sought((phrase,)),), lasting=True) if phrase else np.zeros(0, int)
            )
            return self.corpus.found.setdefault(key, rows)
        tree = parse(text).tree
        rows = np.flatnonzero(Finder(self, lasting=True).mask(tree))
        # What a filter finds can change while the articles stay the same.
        filtered = any(isinstance(leaf, Filter) for leaf, _ in leaves(tree))
        return (self._found if filtered else self.corpus.found).setdefault(key, rows)

    def fault(self, key: str) -> str:
        """See `Finder.fault`. Any other kind of key has none."""
        if not key.startswith("query:"):
            return ""
        self.rows_with(key)  # which tries its patterns
        return Finder(self).fault(parse(key.removeprefix("query:")).tree)

    def including(self, ids: list[int]) -> Self:
        """With these articles too, though they are purged. Later holdings must not be loaded from these."""
        corpus = replace(self.corpus, answers=dict(self.corpus.answers))  # as both go on to one generation
        corpus = corpus.updated(corpus.extents, np.append(self.log.kept, ids))
        return replace(self, corpus=corpus, log=self.log.following(corpus, self.corpus.ids))

    def marked(self, *kinds: str) -> np.ndarray:
        return self._marks & sum(1 << CODES[kind] for kind in kinds) != 0

    @cached_property
    def _marks(self) -> np.ndarray:
        """For each row, a bit for each kind of event."""
        events = self.events.compress(self.corpus.holds(self.events["article"]))
        ids, codes = np.divmod(np.sort(events["article"] * len(CODES) + events["kind"]), len(CODES))
        marks = np.zeros(len(self.corpus.ids), np.int32)
        np.add.at(marks, self.corpus.rows(ids), 1 << codes.astype(np.int32))  # ids in order are found sooner
        return marks

    def within(self, scope: Scope) -> np.ndarray:
        corpus, within = self.corpus, self.corpus.followed
        if not scope.has_every_feed:
            in_folder = (pk for pk, feed in self.feeds.items() if feed.folder == scope.folder)
            within = within & corpus.in_feeds([scope.feed] if scope.feed else in_folder)
        if scope.subject:
            within = within & corpus.mask(corpus.rows_with(f"subject:{scope.subject.lower()}"))
        return within

    @cached_property
    def read(self) -> np.ndarray:
        return self.marked(*READ)

    @cached_property
    def unread(self) -> np.ndarray:
        return self.corpus.followed & ~self.read

    def hidden_by(self, mute: Mute) -> np.ndarray:
        return self.corpus.mask(self.rows_with(mute.key)) & self.within(Scope(mute.folder))

    @cached_property
    def muted(self) -> np.ndarray:
        muted = np.zeros(len(self.corpus.ids), bool)
        for mute in self.mutes:
            muted |= self.hidden_by(mute)
        return muted

    def latest(self, scope: Scope) -> np.ndarray:
        """What the Latest page can list."""
        return self.within(scope) & ~self.muted

    def count_by_feed(self, wanted: np.ndarray) -> dict[int, int]:
        feeds, counts = np.unique(self.corpus.articles["feed"][wanted], return_counts=True)
        return dict(zip(feeds.tolist(), counts.tolist(), strict=True))

    def newest_first(self, wanted: np.ndarray) -> np.ndarray:
        """The ids of the wanted articles."""
        rows = self.corpus.newest_first
        return self.corpus.ids[rows[wanted[rows]]]

    def page(self, wanted: np.ndarray, after: int | None = None) -> tuple[list[int], int | None]:
        rows = self.corpus.newest_first
        return page_after(self.corpus.ids[rows], wanted[rows], after, PAGE)


def load(user: User, now: datetime, corpus: Corpus, log: EventLog) -> Holdings:
    """Only the articles and events that have changed since `corpus` and `log` are read."""
    feeds, extents = followed_by(user)
    before, log = corpus.ids, log.updated(user)
    if _may_have_moved(corpus, log, extents):
        log, before = EventLog().updated(user), before[:0]
    corpus = corpus.updated(extents, log.kept)
    if corpus.ids is not before:
        log = log.following(corpus, before)
    return Holdings(user, corpus, log, feeds, _mutes(user.pk, now))


def _may_have_moved(corpus: Corpus, log: EventLog, extents: dict[int, Extent]) -> bool:
    """A change of address moves events to other articles, and leaves no row to say where they were."""
    for feed, was in corpus.extents.items():
        if feed not in extents or extents[feed].subscription != was.subscription:
            return True
    # A feed that was not followed then is here only by events that keep articles. Those now count twice.
    if corpus.feeds <= corpus.extents.keys() or corpus.holds(log.kept).all():
        return False
    return len(log.kept) != Event.ever.filter(user=corpus.user, kind__in=KEEPING_ARTICLE).count()


def followed_by(user: User) -> tuple[dict[int, Followed], dict[int, Extent]]:
    feeds, extents = {}, {}
    for feed, subscription, cut_off, revision, *described in _subscriptions.rows(user.pk):
        feeds[feed], extents[feed] = _followed(*described), Extent(subscription, cut_off, revision)
    return feeds, extents


@Prepared
def _subscriptions(user: User) -> QuerySet[Subscription, Any]:
    made_up = Exists(Feed.objects.filter(NOT_ON_THE_WEB, pk=OuterRef("feed")))
    columns = [f"feed__{name}" for name in ("title", "url", "language", "icon", "site")]
    own = Subscription.objects.filter(user=user)
    return own.values_list("feed", "pk", "cut_off", "feed__revision", "title", "folder", *columns, made_up)


@Prepared
def _tags_and_searches(user: User) -> QuerySet[Tag, Any]:
    searches = KeptSearch.objects.filter(user=user).values_list("query", Value(0))
    return Tag.objects.filter(user=user).values_list("name", "article").union(searches, all=True)


def _followed(
    own_title: str, folder: str, title: str, url: str, language: str, icon: str, site: str, made_up: bool
) -> Followed:
    root = site.split("/")[:3]
    icon = "" if made_up else icon or (site and "/".join([*root, "favicon.ico"]))
    host = root[-1].lower().removeprefix("www.")
    return Followed(feed_name(own_title, title, url), folder, language, icon, host)


def of_kinds(events: np.ndarray, *kinds: str) -> np.ndarray:
    return np.array([kind in kinds for kind in CODES])[events["kind"]]


def page_after(
    ids: np.ndarray, wanted: np.ndarray, after: int | None, size: int
) -> tuple[list[int], int | None]:
    """A page of the wanted ids, and the id that the next page comes after, if there is one.

    Going on from an id, rather than a count, means that marking or fetching meanwhile skips nothing.
    If that id has gone, the list starts again.
    """
    start = found[0] + 1 if after and (found := np.flatnonzero(ids == after)).size else 0
    page = ids[start:][wanted[start:]][: size + 1].tolist()
    return page[:size], page[size - 1] if len(page) > size else None


def page_of_events(
    user: User, kind: str, after: tuple[datetime, int] | None = None, *only: Combinable
) -> tuple[dict[int, datetime], tuple[datetime, int] | None]:
    """A page of articles with the time of this kind of event, the latest first, and where the next starts."""
    events = Event.objects.filter(*only, user=user, kind=kind)
    events = events.annotate(when=LATEST).order_by("-when", "-article_id")
    if after:
        events = events.filter(Q(when__lt=after[0]) | Q(article__lt=after[1]), when__lte=after[0])
    found = list(events.values_list("when", "article")[: PAGE + 1])
    return {article: when for when, article in found[:PAGE]}, found[PAGE - 1] if len(found) > PAGE else None
