"""Which cards a page of the shelf shows."""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np

from explain.variety import FRONT_PAGE
from reader.models import Card, User
from reader.shelf.build import Edition, bring_up_to_date
from reader.shelf.cards import cards_of
from reader.shelf.reasons import add_reasons


@dataclass(frozen=True)
class Page:
    cards: list[Card]
    more: bool


def page_of(
    edition: Edition,
    *,
    folder: str = "",
    feed: int | None = None,
    seen: Collection[int] = (),
    size: int = FRONT_PAGE,
) -> Page:
    """The best cards that earlier pages did not show.

    Leaving out what was `seen`, rather than counting places, means that a re-rank between two pages
    neither repeats a card nor skips one.
    """
    if not edition.ranked:
        stored = edition.rank()
    else:
        stored = list(Card.objects.filter(user=edition.user, rank__lte=len(seen) + size + 1).order_by("rank"))
    unseen = [card for card in stored if card.article_id not in seen]
    if not folder and not feed and len(unseen) > size:
        return Page(unseen[:size], more=True)

    ranking, wanted = edition.ranking, np.zeros(len(edition.state.corpus.ids), bool)
    wanted[ranking.lead[ranking.open & edition.state.within(folder, feed)]] = True
    wanted[ranking.lead[edition.state.corpus.rows(list(seen))]] = False
    rows = ranking.order[wanted[ranking.order]]
    cards = cards_of(ranking, rows[:size])
    add_reasons(ranking, cards)
    return Page(cards, more=len(rows) > size)


def top_cards(user: User, count: int) -> list[Card]:
    """The best cards with their reasons, ranked and explained in this process if need be."""
    bring_up_to_date(user)
    return page_of(Edition(user), size=count).cards
