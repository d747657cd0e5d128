"""Parts of pages that are drawn once for each version of a reader's shelf. They hold no CSRF token."""

from collections.abc import Callable
from hashlib import blake2b
from typing import TypeVar, cast

from django.core.cache import cache

from reader.ranking.shelf import CurrentShelf
from reader.ranking.snapshot import LIFE

T = TypeVar("T")


def kept(current: CurrentShelf, name: object, draw: Callable[[], T]) -> T:
    """Whatever else `draw` depends on must be in the `name`, or change the version."""
    if not current.stored:
        return draw()
    key = blake2b(repr((current.user.pk, current.version, current.scored_at, name)).encode()).hexdigest()
    return cast(T, cache.get_or_set(key, draw, LIFE.total_seconds()))
