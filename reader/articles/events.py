"""Recording what a reader does with articles, and taking it back. Pages, commands and sync all call this."""

from collections.abc import Collection, Iterator, Sequence
from datetime import datetime
from typing import Any

from django.db import connection, transaction
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone

from reader.errors import Refusal
from reader.kinds import EVENTS, READ
from reader.models import Article, Card, Event, StoryMember, TextRequest, User
from reader.models.articles import purged_for, visible_article
from reader.models.outdating import changing
from reader.models.prepared import Prepared

BATCH = 20_000  # ids a query

_rank = Prepared(lambda user, pk: Card.objects.filter(user=user, article=pk).values_list("rank"))


def record(
    user: User,
    article_id: int,
    kind: str,
    at: datetime | None = None,
    *,
    teaches: bool = True,
    place: int | None = None,
    alone: bool = False,
) -> int:
    """Returns how many articles lacked it. Unless `alone`, some kinds go to the article's whole story.

    `place` is where the reader saw its card, or 0 if not on the shelf. By default it is the stored card's.
    """
    _require(user, article_id)
    if (needed := EVENTS[kind].needs) and not Event.objects.filter(
        user=user, article=article_id, kind=needed
    ):
        raise Refusal(f"Only an article that is {needed} can be marked {kind}.")
    if place is None:
        place = next((rank for (rank,) in _rank.rows(user.pk, article_id)), None)
    ids = [article_id]
    if EVENTS[kind].whole_story and not alone:
        ids, place = with_stories(user, ids), 0
    return _record(user, ids, kind, at or timezone.now(), place or None, teaches)


def reopen(user: User, article_id: int) -> None:
    """Puts an article that was opened before at the top of History. What it taught stays as it is."""
    Event.objects.filter(user=user, article=article_id, kind="read").update(reopened=timezone.now())


@transaction.atomic
def record_all(user: User, ids: Sequence[int], kind: str) -> tuple[int, datetime]:
    """Articles that the reader cannot see are passed over. Returns how many lacked it, and its time."""
    at = timezone.now()
    return sum(_record(user, batch, kind, at, None, True) for batch in _batches(ids)), at


def claim_text(user: User, ids: Sequence[int]) -> None:
    """Keep their text as if the reader had opened them and taken that back, which teaches nothing."""
    visible = list(Article.objects.visible_to(user).filter(pk__in=ids).values_list("pk", flat=True))
    with changing(user.pk) as version:
        columns = {"user": user, "kind": "read", "withdrawn": timezone.now(), "version": version}
        Event.ever.bulk_create(
            [Event(article_id=pk, **columns) for pk in visible],
            update_conflicts=True,
            update_fields=["version"],
            unique_fields=["user", "article", "kind"],
        )


def take_back(user: User, article_id: int, kind: str) -> datetime | None:
    """Returns the time by which `put_back` knows it, or None if there was nothing to take back."""
    _require(user, article_id)
    wanted, at = Q(article=article_id, kind__in=_alike(kind)), timezone.now()
    for shared in [each for each in _alike(kind) if EVENTS[each].whole_story]:  # if the same press made them
        own = Event.objects.filter(user=user, article=article_id, kind=shared)
        wanted |= Q(article__in=with_stories(user, [article_id]), kind=shared, at__in=own.values("at"))
    return at if _withdraw(user, wanted, at) else None


@transaction.atomic
def take_back_all(user: User, ids: Sequence[int], kind: str) -> tuple[int, datetime]:
    at, kinds = timezone.now(), _alike(kind)
    visible = (Article.objects.visible_to(user).filter(pk__in=batch) for batch in _batches(ids))
    return sum(_withdraw(user, Q(article__in=each, kind__in=kinds), at) for each in visible), at


@transaction.atomic
def take_back_recorded(user: User, kind: str, at: str) -> int:
    """Undo one `record` or `record_all`, and put back what it replaced."""
    if undone := _withdraw(user, Q(kind=kind, at=at), timezone.now()):
        put_back(user, at, EVENTS[kind].replaces)
    return undone


def put_back(user: User, at: str, kinds: Collection[str] = EVENTS) -> int:
    """Undo what was taken back at this time, unless the reader has since said otherwise. Returns how many."""
    events = Event.ever.filter(user=user, withdrawn=at, kind__in=kinds)
    for name, kind in EVENTS.items():
        events = events.exclude(having(user, name), kind__in=kind.replaces)
    with changing(user.pk) as version:
        restored = events.update(withdrawn=None, version=version)
        return max(restored - _withdraw_dependents(user, timezone.now(), version), 0)


def having(user: User, kind: str, article: str = "article") -> Exists:
    """Whether the outer query's `article` has this kind of event."""
    return Exists(Event.objects.filter(user=user, article=OuterRef(article), kind=kind))


def with_stories(user: User, ids: Sequence[int]) -> list[int]:
    """The articles and those that tell their stories, unless the reader has separated either."""
    return list({*ids, *(pk for (pk,) in _told_with.rows(user.pk, ids))})


@Prepared
def _told_with(user: User, ids: Sequence[int]) -> QuerySet[StoryMember, Any]:
    members = StoryMember.objects.filter(~having(user, "separated"), user=user)
    return members.filter(story__in=members.filter(article__in=ids).values("story")).values_list("article")


@Prepared
def _lacking(user: User, ids: Sequence[int], *, kind: str, teaches: bool) -> QuerySet[Article, Any]:
    """Those of the reader's articles on which this event would be new."""
    had = Event.objects.filter(
        user=user, article=OuterRef("pk"), kind__in=READ if kind == "skipped" else [kind]
    )
    if teaches and kind == "read":  # reading replaces a glance
        had = had.filter(teaches=True)
    articles = Article.objects.visible_to(user).filter(~Exists(had), pk__in=ids)
    if needed := EVENTS[kind].needs:
        articles = articles.filter(having(user, needed, "pk"))
    return articles.values_list("id")


@Prepared
def _purged(user: User, ids: Sequence[int]) -> QuerySet[Article, Any]:
    return Article.objects.filter(purged_for(user), pk__in=ids).exclude(link="").values_list("id")


def _record(user: User, ids: Sequence[int], kind: str, at: datetime, rank: int | None, teaches: bool) -> int:
    teaches, when = teaches and user.learning, connection.ops.adapt_datetimefield_value(at)
    chosen, parameters = _lacking.sql(user.pk, ids, kind=kind, teaches=teaches)
    with connection.cursor() as cursor:
        cursor.execute(f"{chosen} LIMIT 1", parameters)
        if not cursor.fetchall():
            return 0
    with changing(user.pk) as version, connection.cursor() as cursor:
        for replaced in EVENTS[kind].replaces:
            cursor.execute(
                "UPDATE reader_event SET withdrawn = %s, version = %s"
                f" WHERE user_id = %s AND kind = %s AND withdrawn IS NULL AND article_id IN ({chosen})",
                [when, version, user.pk, replaced, *parameters],
            )
        cursor.execute(  # through the ORM, 100,000 take six seconds
            "INSERT INTO reader_event (article_id, user_id, kind, at, teaches, rank, version)"
            f" SELECT id, %s, %s, %s, %s, CAST(%s AS integer), %s FROM ({chosen}) chosen WHERE true"
            " ON CONFLICT (user_id, article_id, kind) DO UPDATE SET withdrawn = NULL, at = excluded.at,"
            " reopened = NULL, teaches = excluded.teaches, rank = coalesce(excluded.rank, reader_event.rank),"
            " version = excluded.version RETURNING article_id",
            [user.pk, kind, when, teaches, rank, version, *parameters],
        )
        marked = [pk for (pk,) in cursor.fetchall()]
        if kind == "saved":  # which asks for the text of an article that has been purged
            bare = _purged.rows(user.pk, marked)
            requests = [TextRequest(user=user, article_id=pk, by_hand=True) for (pk,) in bare]
            TextRequest.objects.bulk_create(requests, ignore_conflicts=True)
        return len(marked)


def _withdraw(user: User, wanted: Q, at: datetime) -> int:
    if not (events := Event.objects.filter(wanted, user=user)).exists():
        return 0
    with changing(user.pk) as version:
        withdrawn = events.update(withdrawn=at, version=version)
        _withdraw_dependents(user, at, version)
        return withdrawn


def _withdraw_dependents(user: User, at: datetime, version: int) -> int:
    """The events that have lost the one that they need."""
    return sum(
        Event.objects.filter(~having(user, kind.needs), user=user, kind=name).update(
            withdrawn=at, version=version
        )
        for name, kind in EVENTS.items()
        if kind.needs
    )


def _alike(kind: str) -> list[str]:
    """To mark an article unread is to take back both ways of being read."""
    return READ if kind in READ else [kind]


def _require(user: User, article_id: int) -> None:
    if not visible_article(user, article_id):
        raise Refusal(f"You have no article {article_id}.")


def _batches(ids: Sequence[int]) -> Iterator[Sequence[int]]:
    return (ids[start : start + BATCH] for start in range(0, len(ids), BATCH))
