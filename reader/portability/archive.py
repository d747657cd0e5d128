"""Checked records, waiting to be merged into an account. Their bulk waits on disk."""

import pickle
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from typing import Self

from django.conf import settings
from django.utils import timezone

from reader.errors import Refusal
from reader.feeds.identity import Traits, traits
from reader.portability.checks import check
from reader.portability.records import (
    VERSION,
    AdjustmentRecord,
    EventRecord,
    FormerFeed,
    Header,
    MuteRecord,
    PurgedArticle,
    Record,
    WholeArticle,
)


class Archive:
    def __init__(self) -> None:
        self.header = Header(VERSION)
        self.feeds: dict[int, FormerFeed] = {}
        self.traits: dict[int, dict[int, Traits]] = defaultdict(dict)  # by feed, then by article
        self.events: dict[int, list[EventRecord]] = defaultdict(list)  # by article
        self.settings: list[AdjustmentRecord | MuteRecord] = []
        self._article_ids: set[int] = set()
        self._now = timezone.now()

    def __enter__(self) -> Self:
        self._spool = tempfile.TemporaryFile(dir=settings.DATA_DIR)  # /tmp may be held in memory
        return self

    def __exit__(self, *error: object) -> None:
        self._spool.close()

    def add(self, record: Record) -> None:
        check(record, self._now)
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
                title = (
                    record.newer[-1].title
                    if isinstance(record, WholeArticle) and record.newer
                    else record.title
                )
                self.traits[record.feed_id][record.id] = traits(
                    record.guid, record.link, title, record.published, record.fingerprint
                )
                pickle.dump(record, self._spool)
            case EventRecord():
                _require(
                    record.article in self._article_ids,
                    f"No article {record.article} comes before this event.",
                )
                self.events[record.article].append(record)
            case AdjustmentRecord() | MuteRecord():
                self.settings.append(record)

    def articles(self) -> Iterator[PurgedArticle]:
        """In the order that they were added."""
        self._spool.seek(0)
        return (pickle.load(self._spool) for _ in self._article_ids)


def _require(condition: bool, message: str) -> None:
    if not condition:
        raise Refusal(message)
