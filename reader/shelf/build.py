"""A reader's shelf as it is now, and its stored cards."""

from datetime import timedelta

from django.db import transaction
from django.utils import timezone
from django.utils.functional import cached_property

from explain.variety import FRONT_PAGE
from reader.models import Card, Shelf, Subscription, User
from reader.shelf.cache import LIFE, cache_of
from reader.shelf.cards import cards_of
from reader.shelf.ranking import Ranking
from reader.shelf.reasons import add_reasons
from reader.shelf.state import State

STORED_CARDS = 3 * FRONT_PAGE + 1  # the extra card shows that there is more


class Edition:
    """Each part is worked out only when it is asked for. Only `store` writes."""

    def __init__(self, user: User, *, patient: bool = True) -> None:
        self.user = user
        shelf = Shelf.objects.get(user=user)
        fresh = bool(shelf.scored_at and timedelta() <= timezone.now() - shelf.scored_at < LIFE)
        self.stored = fresh and (
            shelf.explained_version == shelf.version or (patient and _awaits_refresh(shelf))
        )
        self.version = shelf.explained_version if self.stored else shelf.version
        self.scored_at = shelf.scored_at if self.stored else None
        self._events_version = shelf.events_version

    @cached_property
    def state(self) -> State:
        return cache_of(self.user).state(self.user, self.version, self._events_version, self.scored_at)

    @cached_property
    def ranking(self) -> Ranking:
        return cache_of(self.user).ranking(self.state)

    def explained_cards(self) -> list[Card]:
        cards = cards_of(self.ranking, self.ranking.order[:STORED_CARDS])
        add_reasons(self.ranking, cards, train=True)
        return cards

    @transaction.atomic
    def store(self, cards: list[Card]) -> None:
        """Unless another process has stored a later version."""
        shelf = Shelf.objects.filter(user=self.user, explained_version__lte=self.version)
        if shelf.update(explained_version=self.version, scored_at=self.state.now):
            Card.objects.filter(user=self.user).delete()
            Card.objects.bulk_create(cards)


def _awaits_refresh(shelf: Shelf) -> bool:
    """Each feed of a refresh outdates the shelf. A full shelf takes them in together, at the end."""
    return (
        shelf.urgent_version <= shelf.explained_version
        and Subscription.objects.filter(user=shelf.pk, feed__leased_until__gt=timezone.now()).exists()
        and Card.objects.filter(user=shelf.pk, rank=FRONT_PAGE).exists()
    )


def bring_up_to_date(user: User, *, patient: bool = False) -> Edition:
    """Rank, explain and store in this process, if that is due."""
    if not (edition := Edition(user, patient=patient)).stored:
        edition.store(edition.explained_cards())
    return edition
