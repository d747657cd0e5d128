"""Queries that every page asks. The ORM takes ten times as long to build one as SQLite takes to answer it."""

from collections.abc import Callable, Collection, Hashable
from dataclasses import dataclass
from datetime import datetime
from functools import cache
from typing import Any, Generic, TypeVar

from django.db import connection
from django.db.models import Model, QuerySet
from django.db.models.expressions import RawSQL

M = TypeVar("M", bound=Model)


@dataclass(frozen=True)
class _Argument:
    position: int


class Prepared(Generic[M]):
    """A queryset that is built once, with stand-ins for its positional arguments.

    Each of those is later a number, a text, a time, or a collection of keys for `__in`. It is built
    anew for each combination of keyword arguments, which are given as they are.
    """

    def __init__(self, build: Callable[..., QuerySet[M, Any]]) -> None:
        self._build, self._built = build, cache(self._compile)

    def __call__(self, *values: Any, **shape: Hashable) -> list[M]:
        manager = self._built(len(values), **shape)[0]._default_manager
        return list(manager.raw(*self.sql(*values, **shape)))

    def rows(self, *values: Any, **shape: Hashable) -> list[tuple[Any, ...]]:
        """For a `values_list`. Its values are as the database gives them, so JSON is text."""
        with connection.cursor() as cursor:
            cursor.execute(*self.sql(*values, **shape))
            return cursor.fetchall()

    def sql(self, *values: Any, **shape: Hashable) -> tuple[str, list[Any]]:
        _, sql, parameters = self._built(len(values), **shape)
        given = [*map(_group, values)]
        groups = [given[each.position] if isinstance(each, _Argument) else [each] for each in parameters]
        places = tuple(", ".join(["%s"] * len(group)) or "NULL" for group in groups)
        return sql % places, [value for group in groups for value in group]

    def _compile(self, arguments: int, **shape: Hashable) -> tuple[type[M], str, tuple[Any, ...]]:
        queryset = self._build(*(RawSQL("%s", [_Argument(n)]) for n in range(arguments)), **shape)
        sql, parameters = queryset.query.sql_with_params()
        return queryset.model, sql.replace("%%", "%%%%"), parameters


def _group(value: Any) -> Collection[Any]:
    if isinstance(value, datetime):
        return [connection.ops.adapt_datetimefield_value(value)]
    return [value] if isinstance(value, str) or not isinstance(value, Collection) else value
