"""The records of a file, held to the rules that a feed's article or a press would have met."""

import pickle
import tempfile
import time
import zoneinfo
from collections import Counter, defaultdict
from collections.abc import Iterator
from datetime import UTC, datetime
from typing import Self

from django.conf import settings
from django.utils import timezone

from explain.scoring.features import SLOTS
from reader.articles import tags
from reader.articles.syntax import key_of_query, spelled_key
from reader.errors import Refusal
from reader.fetch.address import origin
from reader.kinds import EVENTS, LARGEST_FACTOR, LONGEST_KEY, innermost, is_key, kind_of
from reader.parse.feed import MOST, UNTITLED
from reader.parse.files import SPARE
from reader.parse.html import sanitise_stored
from reader.parse.identity import Traits, traits
from reader.parse.links import absolute
from reader.portability.records import (
    VERSION,
    AdjustmentRecord,
    EventRecord,
    FollowedFeed,
    FormerFeed,
    Header,
    MuteRecord,
    PurgedArticle,
    Record,
    SearchRecord,
    Text,
    WholeArticle,
)
from reader.text.features import KEYWORDS, TOPICS
from reader.text.plain import line, name, printable

MOST_FEATURES = Counter(outlet=1, author=SLOTS["author"], topic=TOPICS, kw=KEYWORDS)
EARLIEST, LATEST = datetime(1000, 1, 1, tzinfo=UTC), datetime(9000, 1, 1, tzinfo=UTC)  # in any time zone


class Archive:
    def __init__(self) -> None:
        self.header = Header(VERSION)
        self.feeds: dict[int, FormerFeed] = {}
        self.traits: dict[int, dict[int, Traits]] = defaultdict(dict)  # by feed, then by article
        self.events: dict[int, list[EventRecord]] = defaultdict(list)  # by article
        self.settings: list[AdjustmentRecord | MuteRecord] = []
        self.searches: list[str] = []
        self._article_ids: set[int] = set()
        self._now = timezone.now()

    def __enter__(self) -> Self:
        self._spool = tempfile.TemporaryFile(dir=settings.DATA_DIR)  # /tmp may be held in memory
        return self

    def __exit__(self, *error: object) -> None:
        self._spool.close()

    def add(self, record: Record) -> None:
        check(record, self._now)
        self.add_clean(record)

    def add_clean(self, record: Record) -> None:
        """For a record that was made of what the parser has just cleaned."""
        match record:
            case Header():
                self.header = record
            case FormerFeed():
                _require(record.id not in self.feeds, f"There is already a feed {record.id}.")
                self.feeds[record.id] = record
            case PurgedArticle():
                _require(record.feed_id in self.feeds, f"No feed {record.feed_id} comes before this article.")
                _require(record.id not in self._article_ids, f"There is already an article {record.id}.")
                self._article_ids.add(record.id)
                title = [record, *getattr(record, "newer", [])][-1].title
                self.traits[record.feed_id][record.id] = traits(
                    record.guid, record.link, title, record.published, record.fingerprint
                )
                pickle.dump(record, self._spool)
                if len(self._article_ids) % 20 == 0:
                    # The sanitiser lets go of the interpreter's lock too briefly for a page to get it.
                    time.sleep(0.0001)
            case EventRecord():
                _require(
                    record.article in self._article_ids,
                    f"No article {record.article} comes before this event.",
                )
                self.events[record.article].append(record)
            case AdjustmentRecord() | MuteRecord():
                self.settings.append(record)
            case SearchRecord():
                self.searches.append(key_of_query(record.query).removeprefix("query:"))

    def articles(self) -> Iterator[PurgedArticle]:
        """In the order that they were added."""
        self._spool.seek(0)
        return (pickle.load(self._spool) for _ in self._article_ids)


def _require(condition: bool, message: str) -> None:
    if not condition:
        raise Refusal(message)


def check(record: Record, now: datetime) -> None:
    """Makes text, links and dates safe in place, and refuses whatever has no safe form."""
    match record:
        case Header():
            if record.time_zone and record.time_zone not in zoneinfo.available_timezones():
                record.time_zone = ""
        case FormerFeed():
            _check_feed(record)
        case PurgedArticle():
            _check_article(record, now)
        case EventRecord():
            _check_kind(record.kind)
            record.at = _between(record.at, now)
        case AdjustmentRecord():
            record.key = _checked_key(record.key)
            least = kind_of(record.key).least
            if not kind_of(record.key).feature and not least <= record.value <= LARGEST_FACTOR:
                raise Refusal(f"The value for {record.key} must be from {least} to {LARGEST_FACTOR}.")
        case MuteRecord():
            record.key = _checked_key(record.key)
            if not kind_of(record.key).feature:
                raise Refusal(f"{record.key} cannot be muted.")
            record.folder = name(record.folder)
            record.until = record.until and _between(record.until, LATEST)


def _check_feed(feed: FormerFeed) -> None:
    origin(feed.url)
    if feed.moved_from:
        origin(feed.moved_from)
    feed.publisher_title, feed.language = name(feed.publisher_title), printable(feed.language)
    feed.site, feed.icon = absolute(feed.site, ""), absolute(feed.icon, "")
    if isinstance(feed, FollowedFeed):
        feed.title, feed.folder = name(feed.title), name(feed.folder)
        feed.selector = name(feed.selector)


def _check_article(article: PurgedArticle, now: datetime) -> None:
    article.guid, article.link = printable(article.guid), absolute(article.link, "")
    article.title, article.author = line(article.title, 500) or UNTITLED, line(article.author, 300)
    article.published, article.first_seen = (
        _between(article.published, now),
        _between(article.first_seen, now),
    )

    article.comments, article.tags = absolute(article.comments, ""), tags.tidied(article.tags)
    for played in article.played:
        played.at = _between(played.at, now)

    features = {
        feature.lower(): feature for feature in (line(each, LONGEST_KEY) for each in article.features)
    }
    parts = (feature.partition(":") for feature in features.values())
    if Counter(kind if rest else "" for kind, _, rest in parts) - MOST_FEATURES:
        allowed = ", ".join(f"{most} {namespace}:" for namespace, most in MOST_FEATURES.items())
        raise Refusal(f"An article's features can be up to {allowed} and nothing else.")
    article.features, article.subject = list(features.values()), line(article.subject, 80)

    for kind in article.withdrawn:
        _check_kind(kind)
    if isinstance(article, WholeArticle):
        article.full_content = sanitise_stored(article.full_content)
        article.refetched = [sanitise_stored(content) for content in article.refetched]
        _check_text(article)
        for text in article.newer:
            _check_text(text)


def _check_text(text: WholeArticle | Text) -> None:
    text.title, text.summary = line(text.title, 500) or UNTITLED, line(text.summary, 300)
    text.image, text.content = absolute(text.image, ""), sanitise_stored(text.content)
    text.enclosures = [
        {"url": url, "type": line(each.get("type", ""), 100)}
        | ({"role": SPARE} if each.get("role") == SPARE else {})
        for each in text.enclosures[:MOST]
        if (url := absolute(each.get("url", ""), ""))
    ]


def _check_kind(kind: str) -> None:
    if kind not in EVENTS:
        raise Refusal(f"“{kind[:20]}” is not a kind of event.")


def _checked_key(key: str) -> str:
    if not is_key(key):
        raise Refusal(f"“{key[:60]}” is not a term's key.")
    return spelled_key(key) if kind_of(innermost(key)).of == "query" else key


def _between(time: datetime, latest: datetime) -> datetime:
    return min(max(time, EARLIEST), latest).astimezone(UTC)
