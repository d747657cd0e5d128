"""Listwise reasons: LISTEN applied to a shelf, with a column for each kind of term."""

from functools import lru_cache

import numpy as np
from django.conf import settings
from django.db.models import OuterRef, Subquery

from explain import Listen, QListen, total
from explain.scoring.terms import Column, Terms
from reader.models import Card, User
from reader.models.cards import Estimator, Points
from reader.models.experiments import ReasonKind, Unit
from reader.models.writing import unless_busy
from reader.ranking.cache import READERS
from reader.ranking.heuristics import Heuristics
from reader.ranking.rank import Ranking

OUTGROWN = 1.5  # a term this many times its largest point calls for new points before they are due


def find_points(ranking: Ranking) -> Points:
    """LISTEN's training phase. Zero is always a point, so that every positive term can be a reason.

    None is below zero: a tiny term would otherwise be the top reason for not being a large penalty.
    """
    listen = Listen.fit(total, [ranking.terms.matrix(ranking.order)], always=[0])
    kept = (values[values >= 0].tolist() for values in listen.points)
    by_column = dict(zip(ranking.terms.headings(), kept, strict=True))
    return Points(user=ranking.snapshot.user, by_column=by_column, version=ranking.snapshot.version)


def add_reasons(ranking: Ranking, cards: list[Card], *, train: bool = False) -> None:
    """The explaining phase, for cards that are candidates, against all candidates."""
    if not cards:
        return
    snapshot, terms = ranking.snapshot, ranking.terms
    on_trial = Subquery(Unit.objects.at(snapshot.now).filter(user=OuterRef("pk")).values("kind")[:1])
    user = (
        User.objects.select_related("points", "estimator").annotate(trial=on_trial).get(pk=snapshot.user.pk)
    )
    points = getattr(user, "points", Points(by_column={}))
    if train and _outgrown(points, ranking):
        points = find_points(ranking)
        unless_busy(points.store)

    explainer: Listen | QListen = Listen(total, points.of(terms.headings()))
    estimator: Estimator | None = getattr(user, "estimator", None)
    wanted = (user.trial or settings.EXPLAINER) == ReasonKind.QLISTEN
    if wanted and estimator and estimator.imitates(points) and (laid := laid_out(terms, estimator.headings)):
        explainer, terms = _loaded(bytes(estimator.model)), laid

    features, places = terms.matrix(ranking.order), np.array([card.rank - 1 for card in cards])
    labels = explainer.explain(features, places, scores=ranking.scores[ranking.order])
    columns, importances = labels.top(allowed=features[places] > 0)
    kind = ReasonKind.QLISTEN if isinstance(explainer, QListen) else ReasonKind.LISTEN
    names = terms.names(ranking.order[places])
    for card, named, chosen, shares in zip(cards, names, columns.tolist(), importances.tolist(), strict=True):
        reasons = [
            {"key": named[column].lower(), "importance": share}
            for column, share in zip(chosen, shares, strict=True)
            if share
        ]
        card.why["listwise"] = {"explainer": kind.value, "reasons": reasons}
    if user.trial:
        _put_on_trial(ranking, cards, user.trial)


def laid_out(terms: Terms, headings: list[str]) -> Terms | None:
    """The terms in these columns, with zeros in those that they lack. None if they have any others."""
    own = dict(zip(terms.headings(), terms, strict=True))
    empty = Column("", np.zeros(len(terms[0].values)))
    return Terms(own.get(heading, empty) for heading in headings) if own.keys() <= set(headings) else None


def _outgrown(points: Points, ranking: Ranking) -> bool:
    columns = zip(ranking.terms, points.of(ranking.terms.headings()), strict=True)
    return any(column.values[ranking.order].max() > OUTGROWN * max(values) for column, values in columns)


@lru_cache(READERS)
def _loaded(model: bytes) -> QListen:
    return QListen.from_bytes(total, model)


def _put_on_trial(ranking: Ranking, cards: list[Card], kind: str) -> None:
    """A card carries all that a page needs to know of the experiment, so pages never ask."""
    heuristics = Heuristics(ranking.snapshot) if kind == ReasonKind.HEURISTIC else None
    for card in cards:
        card.why["experiment"] = {"kind": kind} | (heuristics.of(card)._asdict() if heuristics else {})
