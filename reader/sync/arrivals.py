"""The order in which items reached a reader's apps, and when.

Many apps ask only for what came after their last sync. An article's id and `first_seen` cannot answer that:
refreshes commit out of order, and an old article is new to someone who has just followed its feed, resumed it
or ended a mute. So an item gets its number and its time when an app first lists it.
"""

import threading
from datetime import UTC, datetime, timedelta
from weakref import WeakKeyDictionary

import numpy as np
from django.db.models import Max
from django.utils import timezone

from reader.articles.events import BATCH
from reader.models import Article, User
from reader.models.clients import Arrival, ClientPassword, Pick
from reader.models.prepared import Prepared
from reader.models.writing import insert, unless_busy
from reader.ranking.cache import Cache, cache_of
from reader.sync.picks import PICK

ROW = np.dtype([("number", "i8"), ("item", "i8"), ("at", "i8")])
EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
SECOND = 10**6  # times here are in microseconds

_ARRIVALS = Arrival.objects.values_list("pk", "item", "at")
_latest = Prepared(lambda user: _ARRIVALS.filter(user=user).order_by("-pk")[:1])
_after = Prepared(lambda user, number: _ARRIVALS.filter(user=user, pk__gt=number))
_of_items = Prepared(lambda user, items: _ARRIVALS.filter(user=user, item__in=items))


class ArrivalLog:
    """The arrivals of the items on offer, and the reader's latest, oldest first. Hold `lock` to use it."""

    def __init__(self) -> None:
        self.lock = threading.Lock()  # an app's calls overlap, and must agree
        self.rows = np.zeros(0, ROW)
        self._offered = np.zeros(0, np.int64)

    @property
    def last(self) -> int:
        return int(self.rows["number"].max(initial=0))

    def load(self, user: User, offered: np.ndarray) -> None:
        """Those of purged articles are not read, as they grow without end."""
        found = _after.rows(user.pk, self.last) if self.last else _latest.rows(user.pk)
        if not found and np.array_equal(offered, self._offered):
            return
        last = max([self.last, *(number for number, _, _ in found)])  # another process may be storing more
        new = (offered[~_among(offered, self._offered)] if self.last else offered).tolist()
        for start in range(0, len(new), BATCH):
            found += (row for row in _of_items.rows(user.pk, new[start : start + BATCH]) if row[0] <= last)
        rows = np.concatenate([self.rows, np.array(found, ROW)])
        rows = rows.take(np.unique(rows["number"], return_index=True)[1])
        self.rows = rows.compress(_among(rows["item"], offered) | (rows["number"] == last))
        self._offered = offered

    def pending(self, user: User, articles: np.ndarray, picks: list[Pick]) -> np.ndarray:
        """Rows, without numbers, for those that have not arrived yet."""
        items = self.rows["item"]
        new = articles[~np.isin(articles, items[items < PICK])].tolist()
        offered = set(items[items > PICK].tolist())
        new_picks = [pick for pick in reversed(picks) if PICK + pick.article_id not in offered]
        if not new and not new_picks:
            return np.zeros(0, ROW)
        stored = sorted(
            (microseconds(at), pk)
            for start in range(0, len(new), BATCH)
            for at, pk in Article.objects.filter(pk__in=new[start : start + BATCH]).values_list(
                "first_seen", "pk"
            )
        )
        # A pick is made during a sync. Dated after that began, it would be sent again in the next.
        made = [(microseconds(pick.offered) - 60 * SECOND, PICK + pick.article_id) for pick in new_picks]
        now, listed = microseconds(timezone.now()), user.client_passwords.aggregate(at=Max("listed"))["at"]
        earliest = max(min((listed or 0) + SECOND, now), self.rows["at"].max(initial=0))
        first = _timed(stored, earliest, now)
        return np.concatenate([first, _timed(made, first["at"].max(initial=earliest), now)])

    def store(self, client: ClientPassword, rows: np.ndarray) -> None:
        """Number the rows, and note that the app is listing now. Left for later if the database is busy."""
        user, now = client.user, microseconds(timezone.now())

        def write() -> None:
            User.objects.select_for_update(no_key=True).get(pk=user.pk)
            if not user.arrivals.filter(pk__gt=self.last).exists():  # or another process was first
                insert(
                    Arrival, [{"user_id": user.pk, "item": item, "at": at} for _, item, at in rows.tolist()]
                )
                ClientPassword.objects.filter(pk=client.pk).update(listed=now)

        if rows.size or abs(now - client.listed) >= SECOND:
            unless_busy(write)
            self.load(user, self._offered)


_logs: WeakKeyDictionary[Cache, ArrivalLog] = WeakKeyDictionary()


def log_of(user: User) -> ArrivalLog:
    """It is kept for as long as the rest of the reader's cache."""
    return _logs.setdefault(cache_of(user.pk), ArrivalLog())


def microseconds(at: datetime) -> int:
    return (at - EPOCH) // timedelta(microseconds=1)


def _among(items: np.ndarray, others: np.ndarray) -> np.ndarray:
    """Articles and picks apart, since numpy is only quick with numbers that lie close together."""
    return np.isin(items, others[others < PICK]) | np.isin(items, others[others > PICK])


def _timed(due: list[tuple[int, int]], earliest: int, now: int) -> np.ndarray:
    rows = np.array([(0, item, max(min(at, now), earliest)) for at, item in due], ROW)
    rows["at"] = np.maximum.accumulate(rows["at"])
    # The last gets a second of its own. Fluent Reader asks again from that second, and if the answer runs
    # to a second page it stores that page twice.
    if rows.size and rows["at"][-1] < now - 3 * SECOND:
        rows["at"][-1] += SECOND
    return rows
