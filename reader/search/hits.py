"""A page of search results."""

from dataclasses import dataclass
from datetime import UTC, datetime
from functools import lru_cache
from typing import Any

from django.db import connection
from django.utils.safestring import SafeString

from reader.models import Article, Event, User
from reader.search.highlights import Highlighter
from reader.search.index import id_matches
from reader.search.query import parse

LARGEST = 2**63 - 1  # that a database takes


@dataclass(frozen=True, slots=True)
class Hit:
    id: int  # the article's
    title: SafeString
    snippet: SafeString
    link: str
    feed_id: int
    published: datetime
    minutes: int


def search(
    user: User,
    text: str,
    *,
    feed: int | None = None,
    saved: bool = False,
    unread: bool = False,
    offset: int = 0,
    limit: int = 25,
) -> list[Hit]:
    """The reader's articles that hold every word and quoted phrase, newest first."""
    if not (phrases := parse(text)):
        return []
    scope, scope_parameters = _scope(user.pk, feed, saved, unread)
    condition, parameters = id_matches(user, phrases)
    with connection.cursor() as cursor:
        cursor.execute(
            f"""SELECT a.id, CASE WHEN c.kept THEN c.title ELSE a.title END, coalesce(c.text, b.text),
                a.link, a.feed_id, a.published, coalesce(c.minutes, a.minutes)
            FROM (SELECT id FROM ({scope}) scope WHERE {condition}
                  ORDER BY published DESC, id DESC LIMIT %s OFFSET %s) page
            JOIN reader_article a ON a.id = page.id LEFT JOIN reader_body b ON b.article_id = page.id
            LEFT JOIN reader_copy c ON c.article_id = page.id AND c.user_id = %s
            ORDER BY a.published DESC, a.id DESC""",
            [*scope_parameters, *parameters, limit, min(max(offset, 0), LARGEST), user.pk],
        )
        rows = cursor.fetchall()
    marker = Highlighter(phrases)
    return [
        Hit(pk, marker.mark(title), marker.snippet(body), link, feed_id, at.replace(tzinfo=UTC), minutes)
        for pk, title, body, link, feed_id, at, minutes in rows
    ]


@lru_cache(256)
def _scope(user_id: int, feed: int | None, saved: bool, unread: bool) -> tuple[str, tuple[Any, ...]]:
    """SQL for the articles to search. Building it takes longer than running it."""
    user = User(pk=user_id)
    articles = Article.objects.visible_to(user)
    if feed is not None:
        articles = articles.filter(feed=min(max(feed, 0), LARGEST))
    if saved:
        articles = articles.filter(
            pk__in=Event.objects.filter(user=user, kind=Event.Kind.SAVED).values("article")
        )
    if unread:
        articles = articles.unread_by(user)
    return articles.values("id", "published").query.sql_with_params()
