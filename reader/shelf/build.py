"""Keeping a reader's stored cards in step with the version of their shelf."""

from contextlib import suppress

from django.db import OperationalError, transaction
from django.db.models import F
from django.utils import timezone
from django.utils.functional import cached_property

from explain.variety import FRONT_PAGE
from reader.models import Card, Shelf, Subscription, User
from reader.shelf.cache import LIFE, cache_of
from reader.shelf.cards import cards_of
from reader.shelf.ranking import Ranking
from reader.shelf.reasons import add_reasons
from reader.shelf.state import State

# A reader is waiting for the first, and the task stores the second. The extra card shows that there is more.
RANKED_CARDS, EXPLAINED_CARDS = FRONT_PAGE + 1, 3 * FRONT_PAGE + 1


class Edition:
    """A reader's shelf as it is now. Each part is worked out only when it is asked for."""

    def __init__(self, user: User, *, patient: bool = True) -> None:
        self.user = user
        self.shelf = Shelf.objects.get(user=user)
        if patient and self._awaits_refresh():
            self.shelf.version = self.shelf.ranked_version
        if self.ranked and self.shelf.scored_at and timezone.now() - self.shelf.scored_at >= LIFE:
            with suppress(OperationalError):  # on a full disk, the old ranking will do
                Shelf.objects.filter(user=user, version=self.shelf.version).outdate()
                self.shelf.refresh_from_db()

    @property
    def ranked(self) -> bool:
        return self.shelf.ranked_version == self.shelf.version

    @property
    def explained(self) -> bool:
        return self.shelf.explained_version == self.shelf.version

    @cached_property
    def state(self) -> State:
        return cache_of(self.user).state(self.user, self.shelf)

    @cached_property
    def ranking(self) -> Ranking:
        return cache_of(self.user).ranking(self.state)

    def rank(self) -> list[Card]:
        """Score and store the best cards, unless another process has since done so."""
        cards = cards_of(self.ranking, self.ranking.order[:RANKED_CARDS])
        with suppress(OperationalError):  # on a full disk, they can still be shown
            if self._store(cards, explained=False):
                self.shelf.ranked_version, self.shelf.scored_at = self.shelf.version, self.state.now
        return cards

    def explain(self) -> None:
        """Store the best cards with their listwise reasons, unless the shelf has moved on."""
        cards = cards_of(self.ranking, self.ranking.order[:EXPLAINED_CARDS])
        add_reasons(self.ranking, cards, train=True)
        self._store(cards, explained=True)

    def _awaits_refresh(self) -> bool:
        """Each feed of a refresh outdates the shelf. A full shelf takes them in together, at the end."""
        shelf, now = self.shelf, timezone.now()
        return (
            shelf.urgent_version <= shelf.ranked_version < shelf.version
            and shelf.scored_at is not None
            and now - shelf.scored_at < LIFE
            and Subscription.objects.filter(user=self.user, feed__leased_until__gt=now).exists()
            and Card.objects.filter(user=self.user, rank=FRONT_PAGE).exists()
        )

    @transaction.atomic
    def _store(self, cards: list[Card], *, explained: bool) -> bool:
        version = self.shelf.version
        shelf = Shelf.objects.filter(
            user=self.user, ranked_version__lte=version if explained else version - 1
        )
        stored = shelf.update(
            ranked_version=version,
            explained_version=version if explained else F("explained_version"),
            scored_at=self.state.now,
        )
        if stored:
            Card.objects.filter(user=self.user).delete()
            Card.objects.bulk_create(cards)
        return bool(stored)


def bring_up_to_date(user: User, *, patient: bool = False) -> Edition:
    """Rank and explain in this process, if that is due."""
    if not (edition := Edition(user, patient=patient)).explained:
        edition.explain()
    return edition
