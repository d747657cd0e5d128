"""The feeds that a refresh has yet to ask for, and whose turn it is.

They are leased a few hosts at a time, so that other workers can take the rest. A host's feeds are leased
together, so that more workers do not mean more requests to one host.
"""

from collections import defaultdict, deque
from itertools import chain
from urllib.parse import urlsplit

from django.db.models import QuerySet
from django.utils import timezone

from reader.ingest.due import Lease
from reader.models import Feed

PER_HOST = 2  # turns, each of which is one feed under way
SHARE = 32  # feeds leased at a time, and the rest of the last one's host
LATEST = 8  # the feeds that became due last go first, as a reader may have just asked for them
BATCH = 10_000  # ids a query

Host = str | None


class Backlog:
    def __init__(self, feeds: QuerySet[Feed], lease: Lease) -> None:
        self._feeds, self._lease = feeds, lease
        rows = list(feeds.order_by("next_fetch_at", "pk").values_list("pk", "url"))
        by_host: dict[Host, list[int]] = defaultdict(list)
        for pk, url in rows[-LATEST:] + rows[:-LATEST]:
            by_host[_host(url)].append(pk)
        self._unleased = deque(by_host.values())
        self._waiting: dict[Host, deque[Feed]] = {}
        self._turns: deque[Host] = deque()
        self._late_turns: deque[Host] = deque()  # of hosts that last gave no answer
        # Feeds that must be asked again. Each keeps its host's turn meanwhile.
        self._slow: deque[Feed] = deque()
        self._large: deque[Feed] = deque()
        self.size = len(rows)  # less those that other workers turn out to have taken

    def next(self, *, large: bool) -> tuple[Feed, bool] | None:
        """A feed, and whether nothing suggests yet that it is slow. `large`: a long file has room."""
        if large and self._large:
            return self._large.popleft(), False
        while self._turns or self._unleased:
            if not self._turns:
                self._lease_more()
            elif feeds := self._waiting[self._turns.popleft()]:
                return feeds.popleft(), True
        if self._slow:
            return self._slow.popleft(), False
        while self._late_turns:
            if feeds := self._waiting[self._late_turns.popleft()]:
                return feeds.popleft(), False
        return None

    def end_turn(self, url: str, *, answered: bool) -> None:
        (self._turns if answered else self._late_turns).append(_host(url))

    def put_back_slow(self, feed: Feed) -> None:
        self._slow.append(feed)

    def put_back_large(self, feed: Feed) -> None:
        self._large.append(feed)

    def leave(self) -> None:
        """Put the slow hosts that are left behind the others, or the next refresh would start with them."""
        hosts, now = {*self._late_turns, *(_host(feed.url) for feed in self._slow)}, timezone.now()
        for feed in chain(self._slow, *(self._waiting[host] for host in hosts)):
            self._lease.release(feed, {"next_fetch_at": now})

    def _lease_more(self) -> None:
        ids: list[int] = []
        while self._unleased and len(ids) < SHARE:
            ids += self._unleased.popleft()
        self.size -= len(ids)
        for start in range(0, len(ids), BATCH):
            for feed in self._lease.take(self._feeds, ids[start : start + BATCH]):
                if (host := _host(feed.url)) not in self._waiting:
                    self._waiting[host] = deque()
                    self._turns += [host] * PER_HOST
                self._waiting[host].append(feed)
                self.size += 1


def _host(url: str) -> Host:
    return urlsplit(url).hostname
