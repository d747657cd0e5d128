"""Fetches feeds on threads and parses them in child processes, while this thread alone uses the database."""

import logging
import math
import os
import time
from collections.abc import Callable
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import closing
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from django.db import OperationalError
from django.db.models import QuerySet
from django.utils import timezone

from reader.errors import Refusal
from reader.fetch.client import Response, TooLarge
from reader.fetch.guard import NoAnswer
from reader.ingest import due, network, visit
from reader.ingest.backlog import Backlog
from reader.ingest.children import Children
from reader.ingest.prepare import Prepared, prepare
from reader.ingest.store import Overtaken, known, store, without_waiting_for_disk
from reader.models import Feed, Subscription
from reader.parse.entries import hash64
from reader.runtime import interrupt

AT_ONCE = 16  # feeds between request and storage, which bounds memory
STUCK_SECONDS = 1  # once half of those have been downloading for this long, others may overtake them
OVERTAKING = 64  # at a time
FILES_EACH = 16  # of the process's limit on open files: a request has two, and a worker has three refreshes
OVERTAKING_BYTES = 2_000_000  # a longer file waits for one of the AT_ONCE places
HURRIED_SECONDS = 2  # for a first try while overtaking; a slower feed is asked again after the others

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

    Once `seconds` have passed, no further feed is started.
    """
    due.correct_for_clock()
    feeds = due.wanted(due.due() if feeds is None else feeds)
    outcome = Outcome()
    if feeds.exists():
        with (
            interrupt.postponed(),
            without_waiting_for_disk(),
            due.Lease() as lease,
            Children() as children,
            closing(_Run(Backlog(feeds, lease), lease, children, outcome)) as run,
        ):
            run.fetch_all(time.monotonic() + seconds, progress)
            run.reconsider_refused()
            run.release_unanswered()
        outcome.left = run.backlog.size - outcome.checked
    if Subscription.objects.filter(due.UNGROUPED).exists():
        from reader.ingest.stories import group_stories  # which loads the word lists

        group_stories()
    return outcome


@dataclass(eq=False)
class _Job:
    """One feed on its way: first downloaded and then, if it has changed, parsed."""

    feed: Feed
    now: datetime  # when its present step began
    overtaking: bool
    hurried: bool
    began: float = field(default_factory=time.monotonic)
    response: Response | None = None  # once it is downloaded
    digest: int = 0  # of the response
    was_empty: bool = False


class _Run:
    def __init__(self, backlog: Backlog, lease: due.Lease, children: Children, outcome: Outcome) -> None:
        self.backlog, self.lease, self.children, self.outcome = backlog, lease, children, outcome
        self.most_overtaking = min(OVERTAKING, os.sysconf("SC_OPEN_MAX") // FILES_EACH)
        self.threads = ThreadPoolExecutor(AT_ONCE + OVERTAKING, "fetch")
        self.busy: dict[Future[Any], _Job] = {}  # by the step that each waits for
        self.unanswered: list[tuple[Feed, str]] = []
        self.refused: list[tuple[Feed, str]] = []  # without being told when to come back

    def close(self) -> None:
        self.threads.shutdown(wait=False)

    def fetch_all(self, deadline: float, progress: Callable[[int, int], None] | None) -> None:
        self._start_more()
        while self.busy:
            interrupt.check()
            self.lease.keep()
            if self._advance_one():
                self.outcome.checked += 1
                if progress:
                    progress(self.outcome.checked, self.backlog.size)
            if time.monotonic() <= deadline:
                self._start_more()
        self.backlog.leave()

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

    def _start_more(self) -> None:
        while True:
            usual = [job for job in self.busy.values() if not job.overtaking]
            overtaking = len(usual) == AT_ONCE
            if overtaking and not self._may_overtake(usual):
                return
            if not (turn := self.backlog.next(large=not overtaking)):
                return
            feed, promising = turn
            self._download(_Job(feed, timezone.now(), overtaking, hurried=overtaking and promising))

    def _may_overtake(self, usual: list[_Job]) -> bool:
        long_ago = time.monotonic() - STUCK_SECONDS
        stuck = sum(job.response is None and job.began < long_ago for job in usual)
        downloaded = sum(job.response is not None for job in self.busy.values())
        return 2 * stuck >= AT_ONCE > downloaded and len(self.busy) < AT_ONCE + self.most_overtaking

    def _advance_one(self) -> bool:
        """Wait up to a second for a step to end, and act on it. Returns whether that finished a feed."""
        done, _ = wait(self.busy, timeout=1, return_when=FIRST_COMPLETED)
        if not done:
            return False
        # The oldest, but downloads first, so that the children have work while this thread stores.
        ended = (step for step in self.busy if step in done)
        step = min(ended, key=lambda step: self.busy[step].response is not None)
        job = self.busy.pop(step)
        feed, url, error = job.feed, job.feed.url, step.exception()
        if job.hurried and isinstance(error, NoAnswer):
            self.backlog.put_back_slow(feed)
            return False
        if job.overtaking and isinstance(error, TooLarge):
            self.backlog.put_back_large(feed)
            return False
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
        if job in self.busy.values():
            return False
        self.backlog.end_turn(url, answered=not isinstance(error, NoAnswer))
        return True

    def _download(self, job: _Job) -> None:
        size = {"max_bytes": OVERTAKING_BYTES} if job.overtaking else {}
        patience = {"seconds": HURRIED_SECONDS} if job.hurried else {}
        self.busy[self.threads.submit(visit.download, job.feed, job.now, **size, **patience)] = job

    def _downloaded(self, job: _Job, response: Response) -> None:
        feed, job.response = job.feed, response
        if response.home != feed.url:
            from reader.subscriptions.moves import is_empty  # which loads numpy and lxml

            job.was_empty = is_empty(feed)
        job.digest = hash64(response.body)
        if response.status == 304 or job.digest == feed.digest:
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
        idle = prepared.feed["title"] == feed.title and not prepared.changes_articles
        vars(feed).update(prepared.feed)
        columns = visit.success(feed, response, now) | {"digest": job.digest}
        try:
            if idle:  # which needs no transaction of its own
                self.lease.release(feed, prepared.feed | columns)
            else:
                self.outcome.new += store(feed, prepared, now, leased_until=None, **columns)
        except Overtaken:
            feed.refresh_from_db(
                fields=["revision", "language", "title"], from_queryset=Feed.objects.filter(url=feed.url)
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
        from reader.subscriptions.moves import follow_move

        follow_move(job.feed, response.home, job.was_empty)
