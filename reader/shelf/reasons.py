"""Listwise reasons: LISTEN applied to a shelf, with a column for each kind of term."""

import numpy as np

from explain import Listen, total
from reader.models import Card
from reader.models.explainers import Points
from reader.shelf.ranking import Ranking

OUTGROWN = 1.5  # a term this many times its largest point calls for new points before they are due


def find_points(ranking: Ranking) -> Points:
    """LISTEN's training phase. Zero is always a point, so that every positive term can be a reason."""
    listen = Listen.fit(total, [ranking.terms.matrix(ranking.order)], always=[0])
    by_column = dict(
        zip(ranking.terms.headings(), (points.tolist() for points in listen.points), strict=True)
    )
    points = Points(user=ranking.state.user, by_column=by_column, version=ranking.state.version)
    Points.objects.bulk_create(
        [points], update_conflicts=True, unique_fields=["user"], update_fields=["by_column", "version"]
    )
    return points


def listen_for(ranking: Ranking, features: np.ndarray, *, train: bool) -> Listen:
    """LISTEN with the reader's points of interest. A column that has none yet is only tried at zero."""
    found = Points.objects.filter(user=ranking.state.user).values_list("by_column", flat=True).first() or {}
    points = [found.get(heading, [0]) for heading in ranking.terms.headings()]
    if train and (features.max(axis=0) > OUTGROWN * np.array([max(values) for values in points])).any():
        points = list(find_points(ranking).by_column.values())
    return Listen(total, points)


def add_reasons(ranking: Ranking, cards: list[Card], *, train: bool = False) -> None:
    """LISTEN's explaining phase, for cards that are candidates, against all candidates."""
    if not cards:
        return
    features, places = ranking.terms.matrix(ranking.order), np.array([card.rank - 1 for card in cards])
    listen = listen_for(ranking, features, train=train)
    columns, importances = listen.explain(features, places, scores=ranking.scores[ranking.order]).top(
        allowed=features[places] > 0
    )
    names = ranking.terms.names(ranking.order[places])
    for card, named, chosen, shares in zip(cards, names, columns.tolist(), importances.tolist(), strict=True):
        reasons = [
            {"key": named[column].lower(), "importance": share}
            for column, share in zip(chosen, shares, strict=True)
            if share
        ]
        card.why["listwise"] = {"explainer": "listen", "reasons": reasons}
