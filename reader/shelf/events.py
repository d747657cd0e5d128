"""Recording what a reader does with articles, and taking it back."""

from collections.abc import Iterable
from datetime import datetime

from django.db import connection, transaction
from django.db.models import QuerySet
from django.utils import timezone

from reader.errors import Refusal
from reader.models import Article, Card, Event, Shelf, User

Kind = Event.Kind
MARKS = (Kind.READ, Kind.SAVED, Kind.LIKED, Kind.SHARED, Kind.DISLIKED)
ONE_BY_ONE = (*MARKS, Kind.SEPARATED)
# An event replaces those that it contradicts. A save outlasts a dislike, since it also keeps the article.
REPLACES: dict[str, list[str]] = {
    Kind.READ: [Kind.SKIPPED],
    Kind.LIKED: [Kind.DISLIKED],
    Kind.DISLIKED: [Kind.LIKED],
}
_KEPT = ("article_id", "kind", "at", "teaches", "rank")
Removed = tuple[int, str, str, bool, int | None]


@transaction.atomic
def record(user: User, article_id: int, kind: str, at: datetime | None = None) -> None:
    _require(user, article_id)
    own = Event.objects.filter(user=user, article=article_id)
    if own.filter(kind=kind).exists():
        return
    Shelf.objects.filter(user=user).outdate()
    rank = Card.objects.filter(user=user, article=article_id).values_list("rank", flat=True).first()
    event = Event(
        user=user, article_id=article_id, kind=kind, at=at or timezone.now(), teaches=user.learning, rank=rank
    )
    Event.objects.bulk_create([event], ignore_conflicts=True)  # a double click may have got there first
    _delete(user, own.filter(kind__in=REPLACES.get(kind, [])))


def take_back(user: User, article_id: int, kind: str) -> None:
    _require(user, article_id)
    forget(user, Article.objects.filter(pk=article_id), Event.READ if kind == Kind.READ else [kind])


@transaction.atomic
def record_all(user: User, articles: QuerySet[Article], kind: str) -> tuple[int, datetime]:
    """Record one kind for many of the reader's articles. Returns how many lacked it, and their events' time."""
    had, at = (
        Event.objects.filter(user=user, kind__in=Event.READ if kind == Kind.SKIPPED else [kind]),
        timezone.now(),
    )
    if not (lacking := articles.exclude(pk__in=had.values("article"))).exists():
        return 0, at
    Shelf.objects.filter(user=user).outdate()
    chosen, parameters = lacking.values("id").query.sql_with_params()
    with connection.cursor() as cursor:  # through the ORM, 100,000 take six seconds
        cursor.execute(
            "INSERT INTO reader_event (article_id, user_id, kind, at, teaches)"
            f" SELECT id, %s, %s, %s, %s FROM ({chosen}) chosen",
            [user.pk, str(kind), connection.ops.adapt_datetimefield_value(at), user.learning, *parameters],
        )
        added = cursor.rowcount
    new = Event.objects.filter(user=user, kind=kind, at=at).values("article")
    _delete(user, Event.objects.filter(user=user, article__in=new, kind__in=REPLACES.get(kind, [])))
    return added, at


@transaction.atomic
def forget(user: User, articles: QuerySet[Article], kinds: Iterable[str]) -> None:
    _delete(user, Event.objects.filter(user=user, article__in=articles.values("pk"), kind__in=list(kinds)))


@transaction.atomic
def unskip(user: User, at: str) -> None:
    """Undo one bulk marking, known by its time."""
    _delete(user, Event.objects.filter(user=user, kind=Kind.SKIPPED, at=at))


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
    Shelf.objects.filter(user=user).outdate()
    Event.objects.bulk_create(events, ignore_conflicts=True)


def _require(user: User, article_id: int) -> None:
    if not Article.objects.visible_to(user).filter(pk=article_id).exists():
        raise Refusal(f"You have no article {article_id}.")


def _delete(user: User, events: QuerySet[Event]) -> None:
    if events.exists():
        Shelf.objects.filter(user=user).outdate(events=True)
        events.delete()
