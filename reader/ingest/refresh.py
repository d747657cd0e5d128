"""Fetches feeds on threads and parses them in child processes, while this thread alone uses the database."""

import logging
import math
import time
from collections import deque
from collections.abc import Callable
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import closing
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any
from urllib.parse import urlsplit

from django.db import OperationalError
from django.db.models import QuerySet
from django.utils import timezone

from reader.errors import Refusal
from reader.fetch.client import Response
from reader.fetch.guard import NoAnswer
from reader.ingest import due, network, visit
from reader.ingest.children import Children
from reader.ingest.prepare import Prepared, prepare
from reader.ingest.store import Overtaken, known, store
from reader.ingest.stories import group_stories
from reader.models import Feed
from reader.parse.entries import hash64
from reader.runtime import interrupt
from reader.subscriptions.moves import follow_move, is_empty

AT_ONCE = 16  # feeds between request and storage, which bounds memory
PER_HOST = 2

log = logging.getLogger(__name__)


@dataclass
class Outcome:
    checked: int = 0
    new: int = 0
    edited: int = 0
    left: int = 0  # still due when time ran out
    failed: dict[Feed, str] = field(default_factory=dict)
    offline: bool = False  # the network seems to be down


def refresh(
    feeds: QuerySet[Feed] | None = None,
    progress: Callable[[int, int], None] | None = None,
    seconds: float = math.inf,
) -> Outcome:
    """Refresh the feeds that are due or, whatever their schedule and lease, those given.

    Once `seconds` have passed, a feed that finishes makes way for no other.
    """
    due.correct_for_clock()
    feeds = due.wanted(due.due() if feeds is None else feeds)
    outcome = Outcome()
    if feeds.exists():
        with (
            interrupt.postponed(),
            due.Lease(feeds) as lease,
            Children() as children,
            closing(_Run(lease, children, outcome)) as run,
        ):
            run.fetch_all(time.monotonic() + seconds, progress)
            run.reconsider_refused()
            run.release_unanswered()
        outcome.left = len(lease.feeds) - outcome.checked
    group_stories()
    return outcome


@dataclass(eq=False)
class _Job:
    """One feed on its way: first downloaded and then, if it has changed, parsed."""

    feed: Feed
    now: datetime  # when its present step began
    response: Response | None = None  # once it is downloaded
    was_empty: bool = False


class _Run:
    def __init__(self, lease: due.Lease, children: Children, outcome: Outcome) -> None:
        self.lease, self.children, self.outcome = lease, children, outcome
        self.threads = ThreadPoolExecutor(AT_ONCE, "fetch")
        self.busy: dict[Future[Any], _Job] = {}  # by the step that each waits for
        self.unanswered: list[tuple[Feed, str]] = []
        self.refused: list[tuple[Feed, str]] = []  # without being told when to come back

    def close(self) -> None:
        self.threads.shutdown(wait=False)

    def fetch_all(self, deadline: float, progress: Callable[[int, int], None] | None) -> None:
        waiting: dict[str | None, deque[Feed]] = {}
        for feed in self.lease.feeds:
            waiting.setdefault(_host(feed), deque()).append(feed)
        turns = deque([*waiting] * PER_HOST)  # a host gets its turn back when its feed is finished
        while turns or self.busy:
            while turns and len(self.busy) < AT_ONCE:
                if feeds := waiting[turns.popleft()]:
                    self._download(feeds.popleft())
            interrupt.check()
            self.lease.keep()
            if finished := self._advance_one():
                turns.append(_host(finished))
                if time.monotonic() > deadline:
                    turns.clear()
                self.outcome.checked += 1
                if progress:
                    progress(self.outcome.checked, len(self.lease.feeds))

    def reconsider_refused(self) -> None:
        """An error that most publishers give probably comes from a proxy or a sign-in page, not from them."""
        if self.refused:
            self.lease.save()
            common = network.common_error()
            self.unanswered += [(feed, error) for feed, error in self.refused if error == common]

    def release_unanswered(self) -> None:
        """These come last, as their next check depends on whether other feeds got an answer."""
        if self.unanswered:
            self.outcome.offline = offline = self._offline([feed for feed, _ in self.unanswered])
            self.outcome.failed |= dict(self.unanswered)
            for feed, error in self.unanswered:
                self.lease.release(feed, visit.no_answer(feed, error, timezone.now(), offline=offline))

    def _offline(self, unanswered: list[Feed]) -> bool:
        self.lease.save()
        if network.most_publishers_fail(unanswered):
            return True
        if self.outcome.checked > len(unanswered):
            return False
        trial = self.threads.submit(network.any_answers, network.feeds_to_try(unanswered))
        while not wait([trial], timeout=1).done:
            interrupt.check()
            self.lease.keep()
        return not trial.result()

    def _advance_one(self) -> Feed | None:
        """Wait up to a second for a step to end, and act on it. Returns the feed if that finished it."""
        done, _ = wait(self.busy, timeout=1, return_when=FIRST_COMPLETED)
        if not done:
            return None
        step = next(step for step in self.busy if step in done)  # the oldest
        job = self.busy.pop(step)
        feed = job.feed
        try:
            if job.response is None:
                self._downloaded(job, step.result())
            else:
                self._parsed(job, job.response, step.result())
        except Feed.DoesNotExist:
            pass  # its last reader has just left, or has changed its address
        except OperationalError:
            raise  # the database's trouble, such as a full disk, is not the feed's
        except NoAnswer as refusal:
            self.unanswered.append((feed, str(refusal)))
        except Refusal as refusal:
            self._fail(feed, refusal)
        except Exception:
            log.exception("Feed %s could not be refreshed", feed.pk)
            self._fail(feed, Refusal("Whyshelf could not store this feed; the log has the details."))
        return None if job in self.busy.values() else feed

    def _download(self, feed: Feed) -> None:
        job = _Job(feed, timezone.now())
        self.busy[self.threads.submit(visit.download, feed, job.now)] = job

    def _downloaded(self, job: _Job, response: Response) -> None:
        feed, job.response = job.feed, response
        job.was_empty = response.home != feed.url and is_empty(feed)
        if response.status == 304 or hash64(response.body) == feed.digest:
            self.lease.release(feed, visit.success(feed, response, timezone.now()))
            _follow_any_move(job, response)
        else:
            self._parse(job, response)

    def _parse(self, job: _Job, response: Response) -> None:
        feed, job.now = job.feed, timezone.now()
        file = (response.body, response.content_type, response.url)
        self.busy[self.children.submit(prepare, *file, feed.language, known(feed), job.now)] = job

    def _parsed(self, job: _Job, response: Response, prepared: Prepared) -> None:
        feed, now = job.feed, job.now
        vars(feed).update(prepared.feed)
        columns = visit.success(feed, response, now) | {"digest": hash64(response.body), "leased_until": None}
        try:
            self.outcome.new += store(feed, prepared, now, **columns)
        except Overtaken:
            feed.refresh_from_db(
                fields=["revision", "language"], from_queryset=Feed.objects.filter(url=feed.url)
            )
            self._parse(job, response)
        else:
            self.outcome.edited += len(prepared.edited)
            _follow_any_move(job, response)

    def _fail(self, feed: Feed, refusal: Refusal) -> None:
        self.outcome.failed[feed] = str(refusal)
        if not visit.says_when_to_retry(refusal):
            self.refused.append((feed, str(refusal)))
        self.lease.release(feed, visit.failure(feed, refusal, timezone.now()))


def _follow_any_move(job: _Job, response: Response) -> None:
    if response.home != job.feed.url:
        follow_move(job.feed, response.home, job.was_empty)


def _host(feed: Feed) -> str | None:
    return urlsplit(feed.url).hostname
