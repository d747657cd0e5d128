"""Asking each database's index, which the `0002_search` migration sets up."""

from django.db import connection

from reader.search.query import Phrase
from reader.search.spelling import words

MANY = 500


def matches(phrases: list[Phrase]) -> tuple[str, list[str]]:
    """SQL, with its parameters, for the ids of the articles that hold every phrase."""
    texts = [" ".join(phrase) for phrase in phrases]
    if connection.vendor == "sqlite":
        return "SELECT rowid FROM reader_search(%s)", [" ".join(f'"{text}"' for text in texts)]
    # The index knows which words an article has, and strpos checks their order.
    ordered = [f" {text} " for text in texts if " " in text]
    sql = "SELECT article_id FROM reader_body WHERE search_keys(words) @> search_keys(%s)"
    return sql + " AND strpos(words, %s) > 0" * len(ordered), [" ".join(texts), *ordered]


def id_matches(phrases: list[Phrase]) -> tuple[str, list[str]]:
    """The same as a condition on `id`, for a query that wants the newest few."""
    sql, parameters = matches(phrases)
    if connection.vendor == "sqlite":
        # SQLite cannot tell a common word from a rare one. The + makes it walk back by date and stop at a
        # full page, instead of reading and sorting every match.
        with connection.cursor() as cursor:
            if cursor.execute(f"{sql} LIMIT 1 OFFSET {MANY}", parameters).fetchone():
                return f"+id IN ({sql})", parameters
    return f"id IN ({sql})", parameters


def matching(phrase: str) -> list[int]:
    """The ids of all articles, whoever may see them, whose title or text holds the phrase."""
    if not (wanted := tuple(words(phrase))):
        return []
    with connection.cursor() as cursor:
        cursor.execute(*matches([wanted]))
        return [row[0] for row in cursor.fetchall()]
