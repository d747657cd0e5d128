"""Recording what a reader does with articles, and taking it back."""

from collections.abc import Iterable
from datetime import datetime

from django.db import connection, transaction
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone

from reader.errors import Refusal
from reader.models import Article, Card, Event, Shelf, StoryMember, TextRequest, User
from reader.models.articles import purged_for

Kind = Event.Kind
MARKS = (Kind.READ, Kind.SAVED, Kind.LIKED, Kind.SHARED, Kind.DISLIKED)
# An event replaces those that it contradicts. A save outlasts a dislike, since it also keeps the article.
REPLACES: dict[str, list[str]] = {
    Kind.READ: [Kind.SKIPPED],
    Kind.LIKED: [Kind.DISLIKED],
    Kind.DISLIKED: [Kind.LIKED],
}


def record(user: User, article_id: int, kind: str, at: datetime | None = None) -> None:
    require(user, article_id)
    rank = Card.objects.filter(user=user, article=article_id).values_list("rank", flat=True).first()
    record_all(user, Article.objects.filter(pk=article_id), kind, at, rank)


@transaction.atomic
def take_back(user: User, article_id: int, kind: str) -> datetime | None:
    """Returns the time by which `put_back` knows it, or None if there was nothing to take back."""
    require(user, article_id)
    wanted = Q(article=article_id, kind__in=Event.READ if kind in Event.READ else [kind])
    if kind in Event.READ:  # and the rest of its story, if the same press marked that read
        skip = Event.objects.filter(user=user, article=article_id, kind=Kind.SKIPPED)
        wanted |= Q(article__in=story_of(user, article_id), kind=Kind.SKIPPED, at__in=skip.values("at"))
    return at if withdraw(user, Event.objects.filter(wanted, user=user), at := timezone.now()) else None


@transaction.atomic
def record_all(
    user: User, articles: QuerySet[Article], kind: str, at: datetime | None = None, rank: int | None = None
) -> int:
    """Record one kind for many of the reader's articles. Returns how many lacked it."""
    kinds = Event.READ if kind == Kind.SKIPPED else [kind]
    lacking = articles.exclude(
        Exists(Event.objects.filter(user=user, article=OuterRef("pk"), kind__in=kinds))
    )
    if not lacking.exists():
        return 0
    at, shelf = at or timezone.now(), Shelf.objects.filter(user=user)
    shelf.outdate()
    if kind in REPLACES:
        withdraw(user, Event.objects.filter(user=user, article__in=lacking, kind__in=REPLACES[kind]), at)
    if kind == Kind.SAVED:  # saving asks for the text of an article that has been purged
        bare = lacking.filter(purged_for(user)).exclude(link="").values_list("pk", flat=True)
        requests = [TextRequest(user=user, article_id=pk, by_hand=True) for pk in bare]
        TextRequest.objects.bulk_create(requests, ignore_conflicts=True)
    withdrawn = Event.ever.filter(user=user, article__in=lacking, kind=kind)
    if renewed := withdrawn.update(withdrawn=None, at=at, teaches=user.learning, rank=rank):
        shelf.outdate(events=True)
    chosen, parameters = lacking.values("id").query.sql_with_params()
    when = connection.ops.adapt_datetimefield_value(at)
    with connection.cursor() as cursor:  # through the ORM, 100,000 take six seconds
        cursor.execute(
            "INSERT INTO reader_event (article_id, user_id, kind, at, teaches, rank)"
            f" SELECT id, %s, %s, %s, %s, CAST(%s AS integer) FROM ({chosen}) chosen",
            [user.pk, str(kind), when, user.learning, rank, *parameters],
        )
        return renewed + cursor.rowcount


@transaction.atomic
def take_back_all(user: User, articles: QuerySet[Article], kinds: Iterable[str], at: datetime) -> int:
    return withdraw(user, Event.objects.filter(user=user, article__in=articles, kind__in=list(kinds)), at)


@transaction.atomic
def put_back(user: User, at: str) -> int:
    """Undo what was taken back at this time, unless the reader has since said otherwise. Returns how many."""
    Shelf.objects.filter(user=user).outdate(events=True)
    events = Event.ever.filter(user=user, withdrawn=at)
    for kind, replaced in REPLACES.items():
        since = Exists(Event.objects.filter(user=user, article=OuterRef("article"), kind=kind))
        events = events.exclude(since, kind__in=replaced)
    return events.update(withdrawn=None)


def withdraw(user: User, events: QuerySet[Event], at: datetime) -> int:
    if not events.exists():
        return 0
    Shelf.objects.filter(user=user).outdate(events=True)
    return events.update(withdrawn=at)


def require(user: User, article_id: int) -> None:
    if not Article.objects.visible_to(user).filter(pk=article_id).exists():
        raise Refusal(f"You have no article {article_id}.")


def story_of(user: User, article_id: int) -> list[int]:
    """The articles that tell its story, itself included, unless the reader has separated it or them."""
    apart = Event.objects.filter(user=user, article=OuterRef("article"), kind=Kind.SEPARATED)
    members = StoryMember.objects.filter(~Exists(apart), user=user)
    story = members.filter(story__in=members.filter(article=article_id).values("story"))
    return list(story.values_list("article", flat=True)) or [article_id]
