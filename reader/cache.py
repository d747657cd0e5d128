from functools import partial
from typing import Any

from django.core.cache.backends.redis import RedisCache

from reader.outage import unless_away


class OptionalRedisCache(RedisCache):
    """While Redis is away, pages are drawn afresh."""

    def get(self, key: str, default: Any = None, version: int | None = None) -> Any:
        value = unless_away(partial(super().get, key, version=version))
        return default if value is None else value

    def set(self, *args: Any, **kwargs: Any) -> None:
        unless_away(partial(super().set, *args, **kwargs))
