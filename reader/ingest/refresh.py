"""Fetches feeds on threads and parses them in child processes, while this thread alone uses the database."""

import logging
import math
import time
from collections import deque
from collections.abc import Callable, Generator, Iterator
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import closing
from dataclasses import dataclass, field
from functools import partial
from queue import Empty, SimpleQueue
from typing import Any
from urllib.parse import urlsplit

from django.db import OperationalError
from django.db.models import QuerySet
from django.utils import timezone

from reader.errors import Refusal
from reader.feeds.entries import hash64
from reader.feeds.fetch import Response
from reader.feeds.guard import NoAnswer
from reader.ingest import leases, network, visit
from reader.ingest.children import Children
from reader.ingest.moves import follow_move, is_empty
from reader.ingest.prepare import prepare
from reader.ingest.store import Overtaken, known, store
from reader.ingest.stories import group_stories
from reader.models import Feed

AT_ONCE = 16  # feeds between request and storage, which bounds memory
PER_HOST = 2

log = logging.getLogger(__name__)

# One feed's work. It yields the way to start each slow part, and is sent that part's future once it is done.
Steps = Generator[Callable[[], Future[Any]], Any, None]


@dataclass
class Outcome:
    checked: int = 0
    new: int = 0
    edited: int = 0
    left: int = 0  # still due when time ran out
    failed: list[tuple[Feed, str]] = field(default_factory=list)
    offline: bool = False  # the network seems to be down


def refresh(
    feeds: QuerySet[Feed] | None = None,
    progress: Callable[[int, int], None] | None = None,
    seconds: float = math.inf,
) -> Outcome:
    """Refresh the feeds that are due or, whatever their schedule and lease, those given.

    Once `seconds` have passed, a feed that finishes makes way for no other.
    """
    leases.correct_for_clock()
    feeds = leases.wanted(leases.due() if feeds is None else feeds)
    outcome = Outcome()
    if feeds.exists():
        with (
            leases.Lease(feeds) as lease,
            Children() as children,
            closing(_Run(lease, children, outcome)) as run,
        ):
            for _ in run.finishing(time.monotonic() + seconds):
                outcome.checked += 1
                if progress:
                    progress(outcome.checked, len(lease.feeds))
            run.release_unanswered()
        outcome.left = len(lease.feeds) - outcome.checked
    group_stories()
    return outcome


class _Run:
    def __init__(self, lease: leases.Lease, children: Children, outcome: Outcome) -> None:
        self.lease, self.children, self.outcome = lease, children, outcome
        self.threads = ThreadPoolExecutor(AT_ONCE, "fetch")
        self.unanswered: list[tuple[Feed, str]] = []

    def close(self) -> None:
        self.threads.shutdown(wait=False)

    def finishing(self, deadline: float) -> Iterator[None]:
        """Do the work, yielding as each feed is finished."""
        waiting: dict[str | None, deque[Feed]] = {}
        for feed in self.lease.feeds:
            waiting.setdefault(urlsplit(feed.url).hostname, deque()).append(feed)
        turns = deque([*waiting] * PER_HOST)  # a host gets its turn back when its feed is finished
        hosts: dict[Steps, str | None] = {}  # of the feeds under way
        ready: SimpleQueue[tuple[Steps, Future[Any] | None]] = SimpleQueue()

        def resume(steps: Steps, done: Future[Any] | None) -> None:
            ready.put((steps, done))

        while turns or hosts:
            while turns and len(hosts) < AT_ONCE:
                if waiting[host := turns.popleft()]:
                    hosts[steps := self._steps(waiting[host].popleft())] = host
                    resume(steps, None)
            self.lease.keep()
            try:
                steps, done = ready.get(block=bool(hosts), timeout=1)
                start = steps.send(done)
            except Empty:
                continue
            except StopIteration:
                turns.append(hosts.pop(steps))
                if time.monotonic() > deadline:
                    turns.clear()
                yield
            else:
                start().add_done_callback(partial(resume, steps))

    def release_unanswered(self) -> None:
        """These come last, as their next check depends on whether other feeds got an answer."""
        if self.unanswered:
            self.outcome.offline = offline = self._offline([feed for feed, _ in self.unanswered])
            self.outcome.failed += self.unanswered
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
            self.lease.keep()
        return not trial.result()

    def _steps(self, feed: Feed) -> Steps:
        try:
            download = yield partial(self.threads.submit, visit.download, feed, timezone.now())
            response = download.result()
            was_empty = response.home != feed.url and is_empty(feed)
            if response.status == 304 or hash64(response.body) == feed.digest:
                self.lease.release(feed, visit.success(feed, response, timezone.now()))
            else:
                yield from self._store(feed, response)
            if response.home != feed.url:
                follow_move(feed, response.home, was_empty)
        except Feed.DoesNotExist:
            pass  # its last reader has just left
        except OperationalError:
            raise  # the database's trouble, such as a full disk, is not the feed's
        except NoAnswer as refusal:
            self.unanswered.append((feed, str(refusal)))
        except Refusal as refusal:
            self._fail(feed, refusal)
        except Exception:
            log.exception("Feed %s could not be refreshed", feed.pk)
            self._fail(feed, Refusal("Whyshelf could not store this feed; the log has the details."))

    def _store(self, feed: Feed, response: Response) -> Steps:
        while True:
            now = timezone.now()
            file = (response.body, response.content_type, response.url)
            parsing = yield partial(self.children.submit, prepare, *file, feed.language, known(feed), now)
            prepared = parsing.result()
            vars(feed).update(prepared.feed)
            columns = visit.success(feed, response, now) | {
                "digest": hash64(response.body),
                "leased_until": None,
            }
            try:
                self.outcome.new += store(feed, prepared, now, **columns)
            except Overtaken:
                feed.refresh_from_db(fields=["revision", "language"])
            else:
                self.outcome.edited += len(prepared.edited)
                return

    def _fail(self, feed: Feed, refusal: Refusal) -> None:
        self.outcome.failed.append((feed, str(refusal)))
        self.lease.release(feed, visit.failure(feed, refusal, timezone.now()))
