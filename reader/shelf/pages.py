"""Which cards a page of the shelf shows."""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np

from explain.variety import FRONT_PAGE
from reader.models import Card, User
from reader.shelf.build import Edition
from reader.shelf.cards import cards_of
from reader.shelf.reasons import add_reasons
from reader.writing import unless_busy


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
    whole = not folder and not feed
    if edition.stored and whole:
        stored = Card.objects.filter(user=edition.user, rank__lte=len(seen) + size + 1).order_by("rank")
        if len(unseen := [card for card in stored if card.article_id not in seen]) > size:
            return Page(unseen[:size], more=True)

    ranking, wanted = edition.ranking, np.zeros(len(edition.state.corpus.ids), bool)
    wanted[ranking.lead[ranking.open & edition.state.within(folder, feed)]] = True
    wanted[ranking.lead[edition.state.corpus.rows(list(seen))]] = False
    rows = ranking.order[wanted[ranking.order]]
    cards = cards_of(ranking, rows[:size])
    if edition.stored or seen or not whole:  # a new front page gets its reasons from the task
        add_reasons(ranking, cards)
    return Page(cards, more=len(rows) > size)


def top_cards(user: User, count: int) -> list[Card]:
    """The best cards with their reasons, ranked and explained in this process if need be."""
    if (edition := Edition(user, patient=False)).stored:
        return page_of(edition, size=count).cards
    cards = edition.explained_cards()
    unless_busy(lambda: edition.store(cards))
    further = cards_of(edition.ranking, edition.ranking.order[len(cards) : count])
    add_reasons(edition.ranking, further)
    return cards[:count] + further
