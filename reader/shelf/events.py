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
# An event replaces those that it contradicts. A save outlasts a dislike, since it also keeps the article.
REPLACES: dict[str, list[str]] = {
    Kind.READ: [Kind.SKIPPED],
    Kind.LIKED: [Kind.DISLIKED],
    Kind.DISLIKED: [Kind.LIKED],
}


@transaction.atomic
def record(user: User, article_id: int, kind: str, at: datetime | None = None) -> None:
    require(user, article_id)
    own = Event.objects.filter(user=user, article=article_id)
    if own.filter(kind=kind).exists():
        return
    Shelf.objects.filter(user=user).outdate()
    rank = Card.objects.filter(user=user, article=article_id).values_list("rank", flat=True).first()
    event = Event(
        user=user, article_id=article_id, kind=kind, at=at or timezone.now(), teaches=user.learning, rank=rank
    )
    Event.objects.bulk_create([event], ignore_conflicts=True)  # a double click may have got there first
    delete(user, own.filter(kind__in=REPLACES.get(kind, [])))


def take_back(user: User, article_id: int, kind: str) -> None:
    require(user, article_id)
    forget(user, Article.objects.filter(pk=article_id), Event.READ if kind in Event.READ else [kind])


@transaction.atomic
def record_all(user: User, articles: QuerySet[Article], kind: str, at: datetime | None = None) -> int:
    """Record one kind for many of the reader's articles. Returns how many lacked it."""
    had = Event.objects.filter(user=user, kind__in=Event.READ if kind == Kind.SKIPPED else [kind])
    lacking, at = articles.exclude(pk__in=had.values("article")), at or timezone.now()
    if not lacking.exists():
        return 0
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
    delete(user, Event.objects.filter(user=user, article__in=new, kind__in=REPLACES.get(kind, [])))
    return added


@transaction.atomic
def forget(user: User, articles: QuerySet[Article], kinds: Iterable[str]) -> None:
    delete(user, Event.objects.filter(user=user, article__in=articles.values("pk"), kind__in=list(kinds)))


def require(user: User, article_id: int) -> None:
    if not Article.objects.visible_to(user).filter(pk=article_id).exists():
        raise Refusal(f"You have no article {article_id}.")


def delete(user: User, events: QuerySet[Event]) -> None:
    if events.exists():
        Shelf.objects.filter(user=user).outdate(events=True)
        events.delete()
