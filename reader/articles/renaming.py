"""Keeping stored queries true when a reader renames a feed, a folder or a tag."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from typing import Any

from reader.articles.finding import named
from reader.articles.query import Followed, followed_by
from reader.articles.syntax import key_of_query, with_names, without_quotes
from reader.errors import Refusal
from reader.models import User


@contextmanager
def queries_following(user: User, field: str) -> Iterator[None]:
    """Around a change to the name of a "feed" or a "folder", inside `changing`."""
    before = followed_by(user)[0] if _naming(user, field) else None
    yield
    if before is not None:
        _rewrite(user, field, partial(_renamed, before, followed_by(user)[0], field))


def rename_tag_in_queries(user: User, old: str, new: str) -> None:
    words, quoted = without_quotes(old).casefold().split(), f'"{without_quotes(new)}"'
    _rewrite(user, "tag", lambda name: quoted if name.casefold().split() == words else None)


def _naming(user: User, field: str) -> list[tuple[Any, str, Any]]:
    """The stored rows that may have this field, each with its manager and the column of its query."""
    return [
        (rows, column, row)
        for rows, column in ((user.adjustments, "key"), (user.mutes, "key"), (user.searches, "query"))
        for row in rows.filter(**{f"{column}__contains": f"{field}:"})
    ]


def _rewrite(user: User, field: str, rewrite: Callable[[str], str | None]) -> None:
    for rows, column, row in _naming(user, field):
        old = getattr(row, column)
        start, is_query, text = old.partition("query:") if column == "key" else ("", "query:", old)
        if start not in ("", "pin:") or not is_query:
            continue
        with suppress(Refusal):  # too long now. It stays, and its line says which name is gone.
            key = start + key_of_query(with_names(text, field, rewrite))
            if (new := key if column == "key" else key.removeprefix("query:")) != old:
                place = {"folder": row.folder} if hasattr(row, "folder") else {}
                rows.filter(**{column: new}, **place).delete()
                rows.filter(pk=row.pk).update(**{column: new})


def _renamed(before: dict[int, Followed], after: dict[int, Followed], field: str, name: str) -> str | None:
    """What now stands for the feeds that `name` stood for, unless it still does itself."""
    was, still = set(named(before, field, name)), set(named(after, field, name))
    new = {after[pk].folder if field == "folder" else after[pk].title for pk in was - still} - {""}
    if not new:
        return None
    names = [f'"{without_quotes(each)}"' for each in [name] * bool(was & still) + sorted(new)]
    return f"({' OR '.join(names)})" if names[1:] else names[0]
