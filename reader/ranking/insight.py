"""What a reader's own events say about their reading."""

from collections import Counter
from datetime import date, datetime, time, timedelta

import numpy as np
from django.db.models import Count
from django.utils import timezone

from explain.scoring.features import KEYWORD, SUBJECT
from explain.scoring.learning import History
from reader.articles.query import CODES
from reader.kinds import WEIGHTS
from reader.models import Event
from reader.ranking.snapshot import Snapshot
from reader.ranking.wording import Wording

DAYS = 30
ROWS = 8


def opened_by_day(snapshot: Snapshot) -> list[tuple[date, int]]:
    days = [timezone.localdate() - timedelta(days=ago) for ago in range(DAYS - 1, -2, -1)]
    midnights = [timezone.make_aware(datetime.combine(day, time())).timestamp() for day in days]
    return list(zip(days, np.histogram(_opened(snapshot)["at"], midnights)[0].tolist(), strict=False))


def opened_by_feed(snapshot: Snapshot) -> list[tuple[str, int]]:
    wording, feeds = (
        Wording(snapshot),
        snapshot.corpus.articles["feed"][snapshot.corpus.rows(_opened(snapshot)["article"])],
    )
    return [(wording.name(f"source:{feed}"), n) for feed, n in Counter(feeds.tolist()).most_common(ROWS)]


def opened_by_subject(snapshot: Snapshot) -> list[tuple[str, int]]:
    corpus = snapshot.corpus
    subjects = corpus.table[corpus.rows(_opened(snapshot)["article"]), SUBJECT]
    most = Counter(subjects[subjects != 0].tolist()).most_common(ROWS)
    return [(corpus.vocabulary.names[subject].partition(":")[2], opened) for subject, opened in most]


def never_opened(snapshot: Snapshot) -> list[tuple[int, str, int]]:
    """Feeds from which nothing was ever opened, saved, liked or shared, the busiest first."""
    feeds = snapshot.corpus.articles["feed"]
    used = set(feeds[snapshot.marked(*(kind for kind, weight in WEIGHTS.items() if weight > 0))].tolist())
    found, sizes = np.unique(feeds, return_counts=True)
    idle = [(pk, size) for pk, size in zip(found.tolist(), sizes.tolist(), strict=True) if pk not in used]
    return sorted(
        ((pk, snapshot.feeds[pk].title, n) for pk, n in idle if pk in snapshot.feeds), key=lambda f: -f[2]
    )


def moved_interests(snapshot: Snapshot) -> list[tuple[str, float]]:
    """The subjects and keywords whose learned weight has risen most and fallen most over the period."""
    history, corpus = snapshot.history, snapshot.corpus
    earlier = history.days > DAYS
    then = History(history.rows[earlier], history.weights[earlier], history.days[earlier] - DAYS)
    namespaces = corpus.vocabulary.namespaces()[: corpus.features]
    now, before = snapshot.profile.weights, snapshot.learned.profile_from(then).weights
    # One article's words all move alike, which says little: an interest takes two.
    repeated = snapshot.learned.count_features(history.weights != 0) > 1
    change = np.where(np.isin(namespaces, [SUBJECT, KEYWORD]) & repeated, now - before, 0)
    moved = np.flatnonzero(np.abs(change) > 0.05)
    moved = moved[np.argsort(-change[moved], kind="stable")]
    shown = [*moved[change[moved] > 0][:ROWS], *moved[change[moved] < 0][-ROWS // 2 :]]
    return [(corpus.vocabulary.names[feature].partition(":")[2], float(change[feature])) for feature in shown]


def opened_by_place(snapshot: Snapshot) -> list[tuple[str, int]]:
    """The places in which the reader saw the articles that they opened."""
    recent = Event.objects.filter(user=snapshot.user, kind="read", at__gt=snapshot.now - timedelta(days=DAYS))
    size = snapshot.user.edition_size
    bands = {"The top 5": 5, "The rest of the front page": size, "Further down, or elsewhere": np.inf}
    counts = dict.fromkeys(bands, 0)
    for rank, number in recent.values_list("rank").annotate(Count("pk")):
        counts[next(band for band, last in bands.items() if (rank or np.inf) <= last)] += number
    return list(counts.items())


def _opened(snapshot: Snapshot) -> np.ndarray:
    events = snapshot.events[snapshot.events["kind"] == CODES["read"]]
    return events[events["at"] > snapshot.now.timestamp() - DAYS * 86400]
