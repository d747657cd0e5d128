"""A reader's shelf as it is now: its pages of cards, and storing the best of them."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np
from django.db import transaction
from django.utils import timezone
from django.utils.functional import cached_property

from explain.scoring.variety import FRONT_PAGE
from reader.articles.query import EVERYTHING, Scope
from reader.models import Card, Shelf, Subscription, User
from reader.models.writing import unless_busy
from reader.ranking.cache import cache_of, is_fresh
from reader.ranking.cards import cards_of
from reader.ranking.rank import Ranking
from reader.ranking.reasons import add_reasons
from reader.ranking.snapshot import Snapshot

STORED_CARDS = 3 * FRONT_PAGE + 1  # the extra card shows that there is more


class CurrentShelf:
    """Each part is worked out only when it is asked for. Only `store` writes."""

    def __init__(self, user: User, *, wait_for_refresh: bool = True) -> None:
        self.user = user
        shelf = Shelf.objects.get(user=user)
        self.stored = is_fresh(shelf.scored_at, shelf.expires_at) and (
            shelf.explained_version == shelf.version or (wait_for_refresh and _awaits_refresh(shelf))
        )
        self.version = shelf.explained_version if self.stored else shelf.version
        self.scored_at = shelf.scored_at if self.stored else None

    @cached_property
    def snapshot(self) -> Snapshot:
        return cache_of(self.user.pk).snapshot(self.user, self.version, self.scored_at)

    @cached_property
    def ranking(self) -> Ranking:
        return cache_of(self.user.pk).ranking(self.snapshot)

    def explained_cards(self) -> list[Card]:
        cards = cards_of(self.ranking, self.ranking.order[:STORED_CARDS])
        add_reasons(self.ranking, cards, train=True)
        return cards

    @transaction.atomic
    def store(self, cards: list[Card]) -> None:
        """Unless another process has stored a later version."""
        shelf = Shelf.objects.filter(user=self.user, explained_version__lte=self.version)
        times = {"scored_at": self.snapshot.now, "expires_at": self.snapshot.expires_at}
        if shelf.update(explained_version=self.version, **times):
            Card.objects.filter(user=self.user).delete()
            Card.objects.bulk_create(cards)


def _awaits_refresh(shelf: Shelf) -> bool:
    """Each feed of a refresh outdates the shelf. A full shelf takes them in together, at the end."""
    return (
        shelf.urgent_version <= shelf.explained_version
        and Subscription.objects.filter(user=shelf.pk, feed__leased_until__gt=timezone.now()).exists()
        and Card.objects.filter(user=shelf.pk, rank=FRONT_PAGE).exists()
    )


def bring_up_to_date(user: User, *, wait_for_refresh: bool = False) -> None:
    """Rank, explain and store in this process, if that is due."""
    if not (current := CurrentShelf(user, wait_for_refresh=wait_for_refresh)).stored:
        current.store(current.explained_cards())


@dataclass(frozen=True)
class Page:
    cards: list[Card]
    more: bool


def page_of(
    current: CurrentShelf,
    scope: Scope = EVERYTHING,
    *,
    seen: Collection[int] = (),
    staying: Sequence[int] = (),
    size: int = FRONT_PAGE,
) -> Page:
    """The best cards that earlier pages did not show.

    Leaving out what was `seen`, rather than counting places, means that a re-rank between two pages
    neither repeats a card nor skips one. Those that are `staying` come first, in the order given.
    """
    whole = scope == EVERYTHING
    if current.stored and whole and not staying:
        stored = Card.objects.filter(user=current.user, rank__lte=len(seen) + size + 1).order_by("rank")
        if len(unseen := [card for card in stored if card.article_id not in seen]) > size:
            return Page(unseen[:size], more=True)

    ranking, corpus = current.ranking, current.snapshot.corpus
    rows = ranking.order_within(scope)
    rows = rows[~corpus.mask(ranking.lead[corpus.rows(list(seen))])[rows]]
    first = corpus.rows(list(dict.fromkeys(staying)))
    first = first[np.isin(first, rows) & ~current.snapshot.marked("lowered")[first]]
    rows = np.concatenate([first, rows[~np.isin(rows, first)]]) if first.size else rows
    cards = cards_of(ranking, rows[:size])
    if current.stored or seen or not whole:  # a new front page gets its reasons from the task
        add_reasons(ranking, cards)
    return Page(cards, more=len(rows) > size)


def top_cards(user: User, count: int) -> list[Card]:
    """The best cards with their reasons, ranked and explained in this process if need be."""
    if (current := CurrentShelf(user, wait_for_refresh=False)).stored:
        return page_of(current, size=count).cards
    cards = current.explained_cards()
    unless_busy(lambda: current.store(cards))
    further = cards_of(current.ranking, current.ranking.order[len(cards) : count])
    add_reasons(current.ranking, further)
    return cards[:count] + further
