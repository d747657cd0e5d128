"""Marking articles read without opening them, or unread. Neither teaches anything."""

from collections.abc import Iterator, Sequence
from datetime import datetime

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from reader.models import Article, Event, Shelf, User
from reader.shelf import events
from reader.shelf.state import State

BATCH = 20_000  # ids a query
_KEPT = ("article_id", "kind", "at", "teaches", "rank")
Removed = tuple[int, str, str, bool, int | None]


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
    """Or the next article of the story would take this one's place."""
    story = Article.objects.followed_by(user).filter(pk=article_id, story__gt=0).values("story")
    apart = Event.objects.filter(user=user, kind=Event.Kind.SEPARATED).values("article")
    others = Article.objects.filter(story__in=story.exclude(pk__in=apart)).exclude(pk__in=apart)
    skip(user, [article_id, *others.values_list("pk", flat=True)])


@transaction.atomic
def unskip(user: User, at: str) -> None:
    events.delete(user, Event.objects.filter(user=user, kind=Event.Kind.SKIPPED, at=at))


@transaction.atomic
def mark_unread(user: User, ids: Sequence[int]) -> list[Removed]:
    """Returns what `put_back` needs."""
    removed: list[Removed] = []
    for batch in _batches(user, ids):
        read = Event.objects.filter(user=user, article__in=batch.values("pk"), kind__in=Event.READ)
        removed += [
            (pk, kind, at.isoformat(), teaches, rank)
            for pk, kind, at, teaches, rank in read.values_list(*_KEPT)
        ]
        events.delete(user, read)
    return removed


@transaction.atomic
def put_back(user: User, removed: list[Removed]) -> None:
    Shelf.objects.filter(user=user).outdate()
    batches = _batches(user, [row[0] for row in removed])
    known = {pk for batch in batches for pk in batch.values_list("pk", flat=True)}
    again = (Event(user=user, **dict(zip(_KEPT, row, strict=True))) for row in removed if row[0] in known)
    Event.objects.bulk_create(again, ignore_conflicts=True)


def _batches(user: User, ids: Sequence[int]) -> Iterator[QuerySet[Article]]:
    for start in range(0, len(ids), BATCH):
        yield Article.objects.visible_to(user).filter(pk__in=ids[start : start + BATCH])
