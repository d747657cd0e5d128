"""Asking each database's indexes of bodies and of copies, which migrations set up."""

from typing import Any

from django.db import connection

from reader.models import User
from reader.search.query import Phrase
from reader.search.spelling import words

MANY = 500


def matches(user: User, phrases: list[Phrase]) -> tuple[str, list[Any]]:
    """SQL, with its parameters, for the articles whose body, or the reader's copy, holds every phrase."""
    texts = [" ".join(phrase) for phrase in phrases]
    if connection.vendor == "sqlite":
        query = " ".join(f'"{text}"' for text in texts)
        copies = "reader_copy_search(%s) found CROSS JOIN reader_copy ON id = found.rowid WHERE user_id = %s"
        return f"SELECT rowid FROM reader_search(%s) UNION ALL SELECT article_id FROM {copies}", [
            query,
            query,
            user.pk,
        ]
    # The index knows which words an article has, and strpos checks their order.
    ordered = [f" {text} " for text in texts if " " in text]
    holds = "search_keys(words) @> search_keys(%s)" + " AND strpos(words, %s) > 0" * len(ordered)
    return (
        f"SELECT article_id FROM reader_body WHERE {holds}"
        f" UNION ALL SELECT article_id FROM reader_copy WHERE {holds} AND user_id = %s",
        [*[" ".join(texts), *ordered] * 2, user.pk],
    )


def id_matches(user: User, phrases: list[Phrase]) -> tuple[str, list[Any]]:
    """The same as a condition on `id`, for a query that wants the newest few."""
    sql, parameters = matches(user, phrases)
    if connection.vendor == "sqlite":
        # SQLite cannot tell a common word from a rare one. The + makes it walk back by date and stop at a
        # full page, instead of reading and sorting every match.
        with connection.cursor() as cursor:
            if cursor.execute(f"{sql} LIMIT 1 OFFSET {MANY}", parameters).fetchone():
                return f"+id IN ({sql})", parameters
    return f"id IN ({sql})", parameters


def matching(user: User, phrase: str) -> list[int]:
    """The ids of the articles that hold the phrase, including any that the reader may not see."""
    if not (wanted := tuple(words(phrase))):
        return []
    with connection.cursor() as cursor:
        cursor.execute(*matches(user, [wanted]))
        return [row[0] for row in cursor.fetchall()]
