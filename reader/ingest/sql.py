"""The two writes that a refresh repeats most, which cost several times as much through the ORM."""

import json
from collections.abc import Callable, Iterable
from datetime import datetime
from typing import Any

from django.db import connection
from django.db.models import Model

BATCH = 500  # rows a statement


def insert(model: type[Model], rows: list[dict[str, Any]]) -> list[int]:
    """The rows name the same columns; the others get their defaults. Returns their keys, in order."""
    meta = model._meta
    defaults = {field.column: field.get_default() for field in meta.fields if not field.primary_key}
    keys = []
    with connection.cursor() as cursor:
        for start in range(0, len(rows), BATCH):
            batch = [defaults | row for row in rows[start : start + BATCH]]
            places = ", ".join([f"({', '.join(['%s'] * len(batch[0]))})"] * len(batch))
            names = ", ".join(batch[0])
            cursor.execute(
                f"INSERT INTO {meta.db_table} ({names}) VALUES {places} RETURNING {meta.pk.column}",
                _adapted(value for row in batch for value in row.values()),
            )
            keys += sorted(key for (key,) in cursor.fetchall())
    return keys


def update(model: type[Model], columns: dict[str, Any], **where: Any) -> bool:
    """Whether any row matched."""
    assignments, conditions = (
        ", ".join(f"{c} = %s" for c in columns),
        " AND ".join(f"{c} = %s" for c in where),
    )
    with connection.cursor() as cursor:
        cursor.execute(
            f"UPDATE {model._meta.db_table} SET {assignments} WHERE {conditions}",
            [*_adapted(columns.values()), *where.values()],
        )
        return cursor.rowcount > 0


def _adapted(values: Iterable[Any]) -> list[Any]:
    adapters: dict[type, Callable[[Any], Any]] = {
        datetime: connection.ops.adapt_datetimefield_value,
        list: json.dumps,
    }
    return [adapters[type(value)](value) if type(value) in adapters else value for value in values]
