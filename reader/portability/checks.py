"""Holds a record from a file to the rules that a fetched article or a pressed button would have met."""

import zoneinfo
from collections import Counter
from datetime import UTC, datetime

from reader.errors import Refusal
from reader.feeds import plaintext
from reader.feeds.address import origin
from reader.feeds.links import absolute
from reader.feeds.parse import MOST, UNTITLED
from reader.feeds.plaintext import line, printable
from reader.feeds.sanitise import sanitise_stored
from reader.models import Event
from reader.portability.records import (
    AdjustmentRecord,
    EventRecord,
    FollowedFeed,
    FormerFeed,
    Header,
    MuteRecord,
    PurgedArticle,
    Record,
    Text,
    WholeArticle,
)
from reader.shelf import keys
from reader.shelf.teaching import LARGEST_FACTOR
from reader.text.features import KEYWORDS, TOPICS

MOST_FEATURES = Counter(outlet=1, author=1, topic=TOPICS, kw=KEYWORDS)
EARLIEST, LATEST = datetime(1000, 1, 1, tzinfo=UTC), datetime(9000, 1, 1, tzinfo=UTC)  # in any time zone
KINDS = frozenset(Event.Kind.values)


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
            _check_key(record.key)
            if not keys.is_feature(record.key) and not 0 <= record.value <= LARGEST_FACTOR:
                raise Refusal(f"The value for {record.key} must be from 0 to {LARGEST_FACTOR}.")
        case MuteRecord():
            _check_key(record.key)
            if not keys.is_feature(record.key):
                raise Refusal(f"{record.key} cannot be muted.")
            record.folder = plaintext.name(record.folder)
            record.until = record.until and _between(record.until, LATEST)


def _check_feed(feed: FormerFeed) -> None:
    origin(feed.url)
    if feed.moved_from:
        origin(feed.moved_from)
    feed.publisher_title, feed.language = plaintext.name(feed.publisher_title), printable(feed.language)
    feed.site, feed.icon = absolute(feed.site, ""), absolute(feed.icon, "")
    if isinstance(feed, FollowedFeed):
        feed.title, feed.folder = plaintext.name(feed.title), plaintext.name(feed.folder)


def _check_article(article: PurgedArticle, now: datetime) -> None:
    article.guid, article.link = printable(article.guid), absolute(article.link, "")
    article.title, article.author = line(article.title, 500) or UNTITLED, line(article.author, 300)
    article.published, article.first_seen = (
        _between(article.published, now),
        _between(article.first_seen, now),
    )

    features = {
        feature.lower(): feature for feature in (line(each, keys.LONGEST) for each in article.features)
    }
    parts = (feature.partition(":") for feature in features.values())
    if Counter(kind if name else "" for kind, _, name in parts) - MOST_FEATURES:
        allowed = ", ".join(f"{most} {namespace}:" for namespace, most in MOST_FEATURES.items())
        raise Refusal(f"An article's features can be up to {allowed} and nothing else.")
    article.features = list(features.values())

    for kind in article.withdrawn:
        _check_kind(kind)
    if isinstance(article, WholeArticle):
        article.full_content = sanitise_stored(article.full_content)
        _check_text(article)
        for text in article.newer:
            _check_text(text)


def _check_text(text: WholeArticle | Text) -> None:
    text.title, text.summary = line(text.title, 500) or UNTITLED, line(text.summary, 300)
    text.image, text.content = absolute(text.image, ""), sanitise_stored(text.content)
    text.enclosures = [
        {"url": url, "type": line(each.get("type", ""), 100)}
        for each in text.enclosures[:MOST]
        if (url := absolute(each.get("url", ""), ""))
    ]


def _check_kind(kind: str) -> None:
    if kind not in KINDS:
        raise Refusal(f"“{kind[:20]}” is not a kind of event.")


def _check_key(key: str) -> None:
    if not keys.is_key(key):
        raise Refusal(f"“{key[:60]}” is not a term's key.")


def _between(time: datetime, latest: datetime) -> datetime:
    return min(max(time, EARLIEST), latest).astimezone(UTC)
