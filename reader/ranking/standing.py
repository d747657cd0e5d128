"""Why is this not on my shelf? Why is this one above that one?"""

from dataclasses import dataclass
from typing import Any

from reader.errors import Refusal
from reader.kinds import EVENTS, LEAVING, EventKind
from reader.models import Card, Mute
from reader.ranking.cards import cards_of
from reader.ranking.rank import Ranking
from reader.ranking.reasons import add_reasons


@dataclass(frozen=True)
class Standing:
    """Where any article stands, and whatever keeps it off the shelf."""

    card: Card
    candidate: bool
    gap: float | None  # to the last card of the front page, for an article that would not be on it
    done: EventKind | None  # the weightiest event that took it off
    taught: bool  # whether the reader's events on it count
    mutes: list[Mute]
    lead: int | None  # the article that stands for its story instead
    followed: bool


@dataclass(frozen=True)
class Difference:
    key: str
    name: str
    first: dict[str, Any] | None  # each card's own term
    second: dict[str, Any] | None
    value: float


def standing(ranking: Ranking, article_id: int, *, reasons: bool = True) -> Standing:
    snapshot = ranking.snapshot
    if not (rows := snapshot.corpus.rows([article_id])).size:
        raise Refusal(f"You have no article {article_id}.")
    [row] = rows
    as_candidate = ranking if ranking.ranks[row] else Ranking(snapshot, also=row)
    [card] = cards_of(as_candidate, rows)
    if reasons and ranking.ranks[row]:
        add_reasons(ranking, [card])
    below = card.rank > (size := snapshot.user.edition_size)
    return Standing(
        card,
        candidate=bool(ranking.ranks[row]),
        gap=float(as_candidate.scores[as_candidate.order[size - 1]]) - card.score if below else None,
        done=max(
            (EVENTS[kind] for kind in LEAVING if snapshot.marked(kind)[row]),
            key=lambda kind: (abs(kind.weight), -kind.weight),
            default=None,
        ),
        taught=article_id in snapshot.lessons["article"],
        mutes=[mute for mute in snapshot.mutes if snapshot.hidden_by(mute)[row]]
        if snapshot.muted[row]
        else [],
        lead=int(snapshot.corpus.ids[ranking.lead[row]]) if ranking.behind[row] else None,
        followed=bool(snapshot.corpus.followed[row]),
    )


def differences(first: Card, second: Card) -> list[Difference]:
    """Term by term, largest first. The values sum to the first score less the second."""
    ours, theirs = ({term["key"]: term for term in card.why["terms"]} for card in (first, second))
    found = []
    for key, term in (theirs | ours).items():
        value = ours.get(key, {}).get("value", 0) - theirs.get(key, {}).get("value", 0)
        found.append(Difference(key, term["name"], ours.get(key), theirs.get(key), value))
    return sorted(found, key=lambda difference: -abs(difference.value))
