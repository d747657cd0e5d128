"""Cards, read off a ranking: nothing in a `why` is worked out twice."""

from collections import defaultdict
from typing import Any

import numpy as np

from reader.kinds import key_of
from reader.models import Card
from reader.ranking.causes import Causes
from reader.ranking.rank import Ranking
from reader.ranking.wording import Wording


def cards_of(ranking: Ranking, rows: np.ndarray) -> list[Card]:
    """The rows are candidates."""
    snapshot = ranking.snapshot
    causes = Causes(ranking, rows)
    values, scores = causes.values, ranking.scores[rows, None]
    names = ranking.terms.names(rows)
    without = ranking.ranks_at(rows, scores - values).tolist()
    ranks = ranking.ranks[rows].tolist()
    largest_first = np.argsort(-np.abs(values), axis=1, kind="stable").tolist()
    wording = Wording(snapshot, {name for row in names for name in row})
    scored_at = snapshot.now.isoformat().replace("+00:00", "Z")
    others = _others(ranking, rows)

    def term(row: int, name: str, value: float, rank_without: int) -> dict[str, Any]:
        key, label = key_of(name), wording.label_on(ranking, row, name)
        term = {
            "key": key,
            "name": wording.chip(name),
            "label": label,
            "value": value,
            "rank_without": rank_without,
        }
        return term | {"adjusted": True} if key in snapshot.adjustments else term

    cards = []
    for n, (row, cells) in enumerate(zip(rows.tolist(), values.tolist(), strict=True)):
        terms = {
            column: term(row, names[n][column], cells[column], without[n][column])
            for column in largest_first[n]
            if cells[column] or names[n][column] == "freshness"
        }
        why = {
            "scored_at": scored_at,
            "terms": list(terms.values()),
            "causes": causes.describe(n, terms, wording),
        }
        cards.append(
            Card(
                user_id=snapshot.user.pk,
                article_id=int(snapshot.corpus.ids[row]),
                rank=ranks[n],
                score=float(scores[n, 0]),
                why=why | {"listwise": None},
                others=others[row],
            )
        )
    return cards


def _others(ranking: Ranking, rows: np.ndarray) -> dict[int, list[int]]:
    others = defaultdict(list)
    for row in np.flatnonzero(ranking.behind & np.isin(ranking.lead, rows)):
        others[int(ranking.lead[row])].append(int(ranking.snapshot.corpus.ids[row]))
    return others
