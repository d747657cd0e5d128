"""Trains Q-LISTEN on a reader's earlier shelves, and tests it on their later ones."""

import time
from collections.abc import Iterator
from dataclasses import replace
from datetime import UTC, datetime
from itertools import islice

import numpy as np
from django.db.models import F

from explain import Listen, QListen, total
from explain.scoring.variety import FRONT_PAGE
from reader.articles.corpus import taken
from reader.articles.presence import present
from reader.articles.query import EventLog
from reader.kinds import CAUSES
from reader.models import User
from reader.models.cards import Estimator
from reader.models.outdating import changing
from reader.ranking.causes import Causes
from reader.ranking.rank import Ranking
from reader.ranking.reasons import find_points
from reader.ranking.shelf import CurrentShelf
from reader.ranking.snapshot import Reusable, Snapshot

TRAINING_SHELVES, TEST_SHELVES = 4, 8
RUN_SECONDS, READER_SECONDS = 600, 60

LESSONS = 200  # the latest; earlier shelves say little about the next ones


def train_all() -> None:
    """Longest ago first, so that those whom one run does not reach head the next."""
    deadline = time.monotonic() + RUN_SECONDS
    for user in present().order_by(F("estimator__trained_at").asc(nulls_first=True)):
        if time.monotonic() < deadline:
            train(user)


def train(user: User) -> None:
    if not len((ranking := CurrentShelf(user).ranking).order):
        return
    points = find_points(ranking)
    estimator = Estimator(user=user, headings=CAUSES, version=points.version)
    shelves = _replayed(ranking.snapshot)
    if earlier := list(islice(shelves, TRAINING_SHELVES)):
        quick = QListen.fit(Listen(total, points.of(CAUSES)), earlier)
        estimator.model = quick.to_bytes()
        tests = [(quick.agreement([shelf], _favourable), min(len(shelf), FRONT_PAGE)) for shelf in shelves]
        if tests:
            shares, cards = zip(*tests, strict=True)
            estimator.agreement, estimator.cards = float(np.average(shares, weights=cards)), sum(cards)
    with changing(user.pk):
        points.store()
        estimator.save()


def _replayed(snapshot: Snapshot) -> Iterator[np.ndarray]:
    """One at a time, since a large shelf takes tens of MB, and for only as long as there is time."""
    deadline = time.monotonic() + READER_SECONDS
    for ranking in past_rankings(snapshot, TRAINING_SHELVES + TEST_SHELVES):
        if time.monotonic() >= deadline:
            return
        if len(ranking.order) > 1:
            yield Causes(ranking, ranking.order).matrix()


def _favourable(terms: np.ndarray) -> np.ndarray:
    return terms > 0


def past_rankings(snapshot: Snapshot, count: int) -> Iterator[Ranking]:
    """At `count` moments when the reader acted, oldest first, or none if there were fewer.

    Subscriptions, adjustments and mutes keep no history, so they are today's.
    """
    moments = np.unique(snapshot.lessons["at"])[-LESSONS:]
    if len(moments) < count:
        return
    corpus, reusable = snapshot.corpus, Reusable()  # with its own, the replay leaves the live shelf's alone
    for moment in moments[np.linspace(0, len(moments) - 1, count).astype(int)].tolist():
        log = EventLog(snapshot.events[snapshot.events["at"] <= moment])
        known = (corpus.articles["published"] <= moment) | np.isin(corpus.ids, log.rows["article"])
        then = replace(corpus, articles=taken(corpus.articles, known), table=corpus.table[known])
        now = datetime.fromtimestamp(moment, UTC)
        yield Ranking(replace(snapshot, now=now, corpus=then, log=log, reusable=reusable))
