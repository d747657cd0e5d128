"""Listwise reasons: LISTEN applied to a shelf, with a column for each cause."""

from functools import lru_cache

import numpy as np
from django.conf import settings
from django.db.models import OuterRef, Subquery

from explain import Listen, QListen, total
from reader.kinds import CAUSES
from reader.models import Card, User
from reader.models.cards import Estimator, Points
from reader.models.experiments import ReasonKind, Unit
from reader.models.writing import unless_busy
from reader.ranking.cache import READERS
from reader.ranking.causes import Causes
from reader.ranking.heuristics import Heuristics
from reader.ranking.rank import Ranking

OUTGROWN = 1.5  # a term this many times its largest point calls for new points before they are due


def find_points(ranking: Ranking) -> Points:
    """LISTEN's training phase. Zero is always a point, so that every positive term can be a reason.

    None is below zero: a tiny term would otherwise be the top reason for not being a large penalty.
    """
    listen = Listen.fit(total, [Causes(ranking, ranking.order).matrix()], always=[0])
    kept = (values[values >= 0].tolist() for values in listen.points)
    by_column = dict(zip(CAUSES, kept, strict=True))
    return Points(user=ranking.snapshot.user, by_column=by_column, version=ranking.snapshot.version)


def add_reasons(ranking: Ranking, cards: list[Card], *, train: bool = False) -> None:
    """The explaining phase, for cards that are candidates, against all candidates."""
    if not cards:
        return
    snapshot, places = ranking.snapshot, np.array([card.rank - 1 for card in cards])
    features = np.zeros((len(ranking.order), len(CAUSES)))  # of the others, only the scores are read
    named = np.zeros((len(cards), len(CAUSES)), bool)
    for index, card in enumerate(cards):
        for cause in card.why["causes"]:
            features[places[index], column := CAUSES.index(cause["cause"])] = cause["value"]
            named[index, column] = cause["key"] is not None and cause["value"] > 0
    on_trial = Subquery(Unit.objects.at(snapshot.now).filter(user=OuterRef("pk")).values("kind")[:1])
    user = (
        User.objects.select_related("points", "estimator").annotate(trial=on_trial).get(pk=snapshot.user.pk)
    )
    points = getattr(user, "points", Points(by_column={}))
    if train and _outgrown(points, features[places]):
        points = find_points(ranking)
        unless_busy(points.store)

    explainer: Listen | QListen = Listen(total, points.of(CAUSES))
    estimator: Estimator | None = getattr(user, "estimator", None)
    wanted = (user.trial or settings.EXPLAINER) == ReasonKind.QLISTEN
    if wanted and estimator and estimator.imitates(points) and estimator.headings == CAUSES:
        explainer = _loaded(bytes(estimator.model))

    labels = explainer.explain(features, places, scores=ranking.scores[ranking.order])
    columns, importances = labels.top(allowed=named)
    kind = ReasonKind.QLISTEN if isinstance(explainer, QListen) else ReasonKind.LISTEN
    for card, chosen, shares in zip(cards, columns.tolist(), importances.tolist(), strict=True):
        causes = {cause["cause"]: cause for cause in card.why["causes"]}
        found = [
            (causes[CAUSES[column]], share) for column, share in zip(chosen, shares, strict=True) if share
        ]
        reasons = [
            {"key": cause["key"], "importance": share, "name": cause["name"], "terms": cause["terms"]}
            for cause, share in found
        ]
        card.why["listwise"] = {"explainer": kind.value, "reasons": reasons}
    if user.trial:
        _put_on_trial(ranking, cards, user.trial)


def _outgrown(points: Points, features: np.ndarray) -> bool:
    largest = zip(features.max(axis=0), points.of(CAUSES), strict=True)
    return any(value > OUTGROWN * max(values) for value, values in largest)


@lru_cache(READERS)
def _loaded(model: bytes) -> QListen:
    return QListen.from_bytes(total, model)


def _put_on_trial(ranking: Ranking, cards: list[Card], kind: str) -> None:
    """A card carries all that a page needs to know of the experiment, so pages never ask."""
    heuristics = Heuristics(ranking.snapshot) if kind == ReasonKind.HEURISTIC else None
    for card in cards:
        card.why["experiment"] = {"kind": kind} | (heuristics.of(card)._asdict() if heuristics else {})
