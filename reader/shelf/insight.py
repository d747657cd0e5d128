"""What a reader's own events say about their reading."""

from collections import Counter
from datetime import date, datetime, time, timedelta

import numpy as np
from django.db.models import Count
from django.utils import timezone

from explain.features import KEYWORD
from explain.learn import History
from explain.variety import FRONT_PAGE
from reader.models import Event
from reader.shelf.labels import Labels
from reader.shelf.state import KINDS, State

DAYS = 30
ROWS = 8


def opened_by_day(state: State) -> list[tuple[date, int]]:
    days = [timezone.localdate() - timedelta(days=ago) for ago in range(DAYS - 1, -2, -1)]
    midnights = [timezone.make_aware(datetime.combine(day, time())).timestamp() for day in days]
    return list(zip(days, np.histogram(_opened(state)["at"], midnights)[0].tolist(), strict=False))


def opened_by_feed(state: State) -> list[tuple[str, int]]:
    labels, feeds = Labels(state), state.corpus.articles["feed"][state.corpus.rows(_opened(state)["article"])]
    return [(labels.subject(f"source:{feed}"), n) for feed, n in Counter(feeds.tolist()).most_common(ROWS)]


def never_opened(state: State) -> list[tuple[int, str, int]]:
    """Feeds from which nothing was ever opened, saved, liked or shared, the busiest first."""
    feeds = state.corpus.articles["feed"]
    used = set(feeds[state.marked("read", "saved", "liked", "shared")].tolist())
    found, sizes = np.unique(feeds, return_counts=True)
    idle = [(pk, size) for pk, size in zip(found.tolist(), sizes.tolist(), strict=True) if pk not in used]
    return sorted(
        ((pk, state.feeds[pk].title, n) for pk, n in idle if pk in state.feeds), key=lambda f: -f[2]
    )


def moved_interests(state: State) -> list[tuple[str, float]]:
    """The keywords whose learned weight has risen most and fallen most over the period."""
    history, corpus = state.history, state.corpus
    earlier = history.days > DAYS
    then = History(history.rows[earlier], history.weights[earlier], history.days[earlier] - DAYS)
    namespaces = corpus.vocabulary.namespaces()[: len(corpus.counts)]
    now, before = state.profile.weights, state.learned_from(then).weights
    # One article's words all move alike, which says little: an interest takes two.
    repeated = np.bincount(corpus.table[np.unique(history.rows)].ravel(), minlength=len(now)) > 1
    change = np.where((namespaces == KEYWORD) & repeated, now - before, 0)
    moved = np.flatnonzero(np.abs(change) > 0.05)
    moved = moved[np.argsort(-change[moved], kind="stable")]
    shown = [*moved[change[moved] > 0][:ROWS], *moved[change[moved] < 0][-ROWS // 2 :]]
    return [(corpus.vocabulary.names[feature].partition(":")[2], float(change[feature])) for feature in shown]


def opened_by_place(state: State) -> list[tuple[str, int]]:
    """Where on the shelf the opened articles stood."""
    recent = Event.objects.filter(
        user=state.user, kind=Event.Kind.READ, at__gt=state.now - timedelta(days=DAYS)
    )
    bands = {"The top 5": 5, "The rest of the front page": FRONT_PAGE, "Further down, or elsewhere": np.inf}
    counts = dict.fromkeys(bands, 0)
    for rank, number in recent.values_list("rank").annotate(Count("pk")):
        counts[next(band for band, last in bands.items() if (rank or np.inf) <= last)] += number
    return list(counts.items())


def _opened(state: State) -> np.ndarray:
    events = state.events[state.events["kind"] == KINDS[Event.Kind.READ]]
    return events[events["at"] > state.now.timestamp() - DAYS * 86400]
