"""Recording what a reader does with articles, and taking it back."""

from collections.abc import Iterable
from datetime import datetime

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from reader.errors import Refusal
from reader.models import Article, Card, Event, Shelf, User

Kind = Event.Kind
MARKS = (Kind.READ, Kind.SAVED, Kind.LIKED, Kind.SHARED, Kind.DISLIKED)
ONE_BY_ONE = (*MARKS, Kind.SEPARATED)
# An event replaces those that it contradicts. A save outlasts a dislike, since it also keeps the article.
REPLACES = {Kind.READ: [Kind.SKIPPED], Kind.LIKED: [Kind.DISLIKED], Kind.DISLIKED: [Kind.LIKED]}
_KEPT = ("article_id", "kind", "at", "teaches", "rank")
Removed = tuple[int, str, str, bool, int | None]


@transaction.atomic
def record(user: User, article_id: int, kind: str, at: datetime | None = None) -> None:
    _require(user, article_id)
    rank = Card.objects.filter(user=user, article=article_id).values_list("rank", flat=True).first()
    _, new = Event.objects.get_or_create(
        user=user,
        article_id=article_id,
        kind=kind,
        defaults={"at": at or timezone.now(), "teaches": user.learning, "rank": rank},
    )
    if new:
        Event.objects.filter(user=user, article=article_id, kind__in=REPLACES.get(Kind(kind), [])).delete()
        _outdate(user)


def take_back(user: User, article_id: int, kind: str) -> None:
    _require(user, article_id)
    forget(user, Article.objects.filter(pk=article_id), Event.READ if kind == Kind.READ else [kind])


@transaction.atomic
def record_all(user: User, articles: QuerySet[Article], kind: str) -> Event | None:
    """Record one kind for many of the reader's articles. The events share the time of the one returned."""
    had = Event.objects.filter(user=user, kind__in=Event.READ if kind == Kind.SKIPPED else [kind])
    at = timezone.now()
    events = [
        Event(user=user, article_id=article, kind=kind, at=at, teaches=user.learning)
        for article in articles.exclude(pk__in=had.values("article")).values_list("pk", flat=True)
    ]
    if not events:
        return None
    Event.objects.bulk_create(events, ignore_conflicts=True)
    new = Event.objects.filter(user=user, kind=kind, at=at).values("article")
    Event.objects.filter(user=user, article__in=new, kind__in=REPLACES.get(Kind(kind), [])).delete()
    _outdate(user)
    return events[0]


@transaction.atomic
def forget(user: User, articles: QuerySet[Article], kinds: Iterable[str]) -> None:
    if Event.objects.filter(user=user, article__in=articles.values("pk"), kind__in=list(kinds)).delete()[0]:
        _outdate(user)


@transaction.atomic
def unskip(user: User, at: str) -> None:
    """Undo one bulk marking, known by its time."""
    Event.objects.filter(user=user, kind=Kind.SKIPPED, at=at).delete()
    _outdate(user)


@transaction.atomic
def mark_unread(user: User, articles: QuerySet[Article]) -> list[Removed]:
    """Returns what `put_back` needs."""
    read = Event.objects.filter(user=user, article__in=articles.values("pk"), kind__in=Event.READ)
    removed = [
        (pk, kind, at.isoformat(), teaches, rank) for pk, kind, at, teaches, rank in read.values_list(*_KEPT)
    ]
    forget(user, articles, Event.READ)
    return removed


@transaction.atomic
def put_back(user: User, removed: list[Removed]) -> None:
    known = set(
        Article.objects.followed_by(user)
        .filter(pk__in=[row[0] for row in removed])
        .values_list("pk", flat=True)
    )
    events = (Event(user=user, **dict(zip(_KEPT, row, strict=True))) for row in removed if row[0] in known)
    Event.objects.bulk_create(events, ignore_conflicts=True)
    _outdate(user)


def _require(user: User, article_id: int) -> None:
    if not Article.objects.visible_to(user).filter(pk=article_id).exists():
        raise Refusal(f"You have no article {article_id}.")


def _outdate(user: User) -> None:
    Shelf.objects.filter(user=user).outdate(events=True)
