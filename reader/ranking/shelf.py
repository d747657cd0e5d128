"""A reader's shelf as it is now: its cards, and storing the best of them."""

from typing import Self

import numpy as np
from django.db import transaction
from django.utils import timezone
from django.utils.functional import cached_property

from explain.scoring.variety import FRONT_PAGE
from reader.articles.query import Holdings, Scope
from reader.models import Card, Shelf, Subscription, User
from reader.models.prepared import Prepared
from reader.models.users import shelf_of
from reader.models.writing import unless_busy
from reader.ranking.cache import cache_of, is_fresh
from reader.ranking.cards import cards_of
from reader.ranking.rank import Ranking
from reader.ranking.reasons import add_reasons
from reader.ranking.snapshot import Snapshot
from reader.similarity import vectors

STORED_CARDS = 3 * FRONT_PAGE

_stored_cards = Prepared(lambda user, ids: Card.objects.filter(user=user, article__in=ids))


class CurrentShelf:
    """Each part is worked out only when it is asked for. Only `store` writes."""

    def __init__(self, user: User, *, wait_for_refresh: bool = True) -> None:
        self.user = user
        shelf = shelf_of(user)

        def serves(version: int) -> bool:
            return version == shelf.version or (wait_for_refresh and _awaits_refresh(shelf, version))

        self.stored = is_fresh(shelf.scored_at, shelf.expires_at) and serves(shelf.explained_version)
        if self.stored:
            self.version = shelf.explained_version
        elif (loaded := cache_of(user.pk).version) > shelf.explained_version and serves(loaded):
            self.version = loaded  # or, until the task has stored one, each page would rank a new version
        else:
            self.version = shelf.version
        self.scored_at = shelf.scored_at if self.stored else None
        self._latest, self._fetched = shelf.version, shelf.fetched_version

    @cached_property
    def holdings(self) -> Holdings:
        """Up to date, even while the shelf waits for a refresh to end."""
        return cache_of(self.user.pk).holdings(self.user, self._latest)

    @cached_property
    def snapshot(self) -> Snapshot:
        return cache_of(self.user.pk).snapshot(self.user, self.version, self.scored_at)

    @cached_property
    def ranking(self) -> Ranking:
        return cache_of(self.user.pk).ranking(self.snapshot)

    def holds_back(self, scope: Scope) -> bool:
        """Whether articles of this scope have arrived, and wait for the refresh to end."""
        if self.version >= self._fetched:
            return False
        return not self.snapshot.corpus.holds(self.holdings.corpus.ids[self.holdings.within(scope)]).all()

    @classmethod
    def including(cls, user: User, ids: list[int]) -> Self:
        """One that can score these articles, though they have only just arrived or are purged."""
        if (current := cls(user)).snapshot.corpus.holds(ids).all():
            return current
        current = cls(user, wait_for_refresh=False)
        if not current.snapshot.corpus.holds(ids).all():
            current.snapshot = cache_of(user.pk).including(current.snapshot, ids)
        return current

    def cards(self, rows: np.ndarray) -> list[Card]:
        """With their reasons: as the task stored them or, if it has not, worked out in the same way."""
        ids = self.snapshot.corpus.ids[rows].tolist()
        if ids and self.stored and self.ranking.ranks[rows].max() <= STORED_CARDS:
            stored = {card.article_id: card for card in _stored_cards(self.user.pk, ids)}
            if len(stored) == len(ids):
                return [stored[pk] for pk in ids]
        add_reasons(self.ranking, cards := cards_of(self.ranking, rows))
        return cards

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


def _awaits_refresh(shelf: Shelf, version: int) -> bool:
    """A refresh and a run of the model each outdate the shelf often. A full shelf waits for their end.

    New articles wait only for the refresh, as the reader is then told that their feeds are fetched.
    """
    if not shelf.urgent_version <= version < shelf.version:
        return False
    leased = Subscription.objects.filter(user=shelf.pk, feed__leased_until__gt=timezone.now())
    return (
        leased.exists() or (shelf.fetched_version <= version and vectors.being_made())
    ) and Card.objects.filter(user=shelf.pk, rank=FRONT_PAGE).exists()


def bring_up_to_date(user: User, *, wait_for_refresh: bool = False) -> None:
    """Rank, explain and store in this process, if that is due."""
    if not (current := CurrentShelf(user, wait_for_refresh=wait_for_refresh)).stored:
        current.store(current.explained_cards())
        cache_of(user.pk).packer.pack(current.snapshot)


def top_cards(user: User, count: int) -> list[Card]:
    """The best cards with their reasons, ranked and explained in this process if need be."""
    if (current := CurrentShelf(user, wait_for_refresh=False)).stored:
        cards = list(user.cards.order_by("rank")[:count])
    else:
        cards = current.explained_cards()
        unless_busy(lambda: current.store(cards))
        cache_of(user.pk).packer.pack(current.snapshot)
    if count <= STORED_CARDS or len(cards) < STORED_CARDS:
        return cards[:count]
    return cards + current.cards(current.ranking.order[STORED_CARDS:count])
