"""Trains Q-LISTEN on a reader's earlier shelves, and tests it on their later ones."""

import time
from collections.abc import Iterator
from itertools import islice

import numpy as np
from django.db import transaction
from django.db.models import F

from explain import Listen, QListen, total
from explain.variety import FRONT_PAGE
from reader.listwise.history import past_rankings
from reader.models import Shelf, User
from reader.models.explainers import Estimator
from reader.shelf.build import Edition
from reader.shelf.reasons import find_points, laid_out
from reader.shelf.state import State

TRAINING_SHELVES, TEST_SHELVES = 4, 8
RUN_SECONDS, READER_SECONDS = 600, 60


def train_all() -> None:
    """Longest ago first, so that those whom one run does not reach head the next."""
    deadline = time.monotonic() + RUN_SECONDS
    for user in User.objects.filter(is_active=True).order_by(
        F("estimator__trained_at").asc(nulls_first=True)
    ):
        if time.monotonic() < deadline:
            train(user)


def train(user: User) -> None:
    if not len((ranking := Edition(user).ranking).order):
        return
    points, headings = find_points(ranking), ranking.terms.headings()
    estimator = Estimator(user=user, headings=headings, version=points.version)
    shelves = _replayed(ranking.state, headings)
    if earlier := list(islice(shelves, TRAINING_SHELVES)):
        quick = QListen.fit(Listen(total, points.of(headings)), earlier)
        estimator.model = quick.to_bytes()
        tests = [(quick.agreement([shelf], _favourable), min(len(shelf), FRONT_PAGE)) for shelf in shelves]
        if tests:
            shares, cards = zip(*tests, strict=True)
            estimator.agreement, estimator.cards = float(np.average(shares, weights=cards)), sum(cards)
    with transaction.atomic():
        Shelf.objects.filter(user=user).outdate()  # which also makes overlapping runs take turns
        points.store()
        estimator.save()


def _replayed(state: State, headings: list[str]) -> Iterator[np.ndarray]:
    """One at a time, since a large shelf takes tens of MB, and for only as long as there is time."""
    deadline = time.monotonic() + READER_SECONDS
    for ranking in past_rankings(state, TRAINING_SHELVES + TEST_SHELVES):
        if time.monotonic() >= deadline:
            return
        if len(ranking.order) > 1 and (terms := laid_out(ranking.terms, headings)):
            yield terms.matrix(ranking.order)


def _favourable(terms: np.ndarray) -> np.ndarray:
    return terms > 0
