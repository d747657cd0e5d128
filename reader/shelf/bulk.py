"""Marking articles read without opening them, or unread. Neither teaches anything."""

from collections.abc import Iterator, Sequence
from datetime import datetime

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from reader.models import Article, Event, User
from reader.shelf import events
from reader.shelf.state import State

BATCH = 20_000  # ids a query


def listed(
    state: State, folder: str, feed: int | None, before: datetime | None, last: int | None
) -> list[int]:
    """What Latest showed when `last` was the highest id: not what is muted, nor what has arrived since."""
    corpus, wanted = state.corpus, state.within(folder, feed) & ~state.muted
    if before:
        wanted &= corpus.articles["published"] < before.timestamp()
    if last:
        wanted &= corpus.ids <= last
    return corpus.ids[wanted].tolist()


@transaction.atomic
def skip(user: User, ids: Sequence[int]) -> tuple[int, datetime]:
    """How many were unread, and the time by which `unskip` knows them."""
    at = timezone.now()
    return sum(events.record_all(user, batch, Event.Kind.SKIPPED, at) for batch in _batches(user, ids)), at


def skip_story(user: User, article_id: int) -> None:
    """Mark the whole story read, so that another feed's copy does not replace the card."""
    skip(user, events.story_of(user, article_id))


@transaction.atomic
def unskip(user: User, at: str) -> int:
    skipped = Event.objects.filter(user=user, kind=Event.Kind.SKIPPED, at=at)
    return events.withdraw(user, skipped, timezone.now())


@transaction.atomic
def mark_unread(user: User, ids: Sequence[int]) -> tuple[int, datetime]:
    """How many were read, and the time by which `events.put_back` knows them."""
    at = timezone.now()
    return sum(events.take_back_all(user, batch, Event.READ, at) for batch in _batches(user, ids)), at


def _batches(user: User, ids: Sequence[int]) -> Iterator[QuerySet[Article]]:
    for start in range(0, len(ids), BATCH):
        yield Article.objects.visible_to(user).filter(pk__in=ids[start : start + BATCH])
