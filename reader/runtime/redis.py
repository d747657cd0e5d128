"""Skips Redis for five seconds after it fails. The sweeps pick up any task that was not queued."""

import logging
import time
from collections.abc import Callable
from functools import partial
from typing import Any, TypeVar

from django.conf import settings
from django.core.cache.backends.redis import RedisCache

REST = 5  # seconds for which it is left alone after a failure

log = logging.getLogger(__name__)
T = TypeVar("T")

_failed_at: float | None = None


def try_redis(use_redis: Callable[[], T]) -> T | None:
    """None while Redis is away, hung or full. The log says when that begins and ends."""
    global _failed_at
    if not settings.REDIS_URL:
        return use_redis()
    from kombu.exceptions import OperationalError
    from redis import RedisError

    if _failed_at is not None and time.monotonic() - _failed_at < REST:
        return None
    try:
        result = use_redis()
    except (OperationalError, RedisError) as error:
        if _failed_at is None:
            log.warning("Redis is away, so background work waits: %s", error)
        _failed_at = time.monotonic()
        return None
    if _failed_at is not None:
        _failed_at = None
        log.warning("Redis is back")
    return result


class OptionalRedisCache(RedisCache):
    """While Redis is away, pages are drawn afresh."""

    def get(self, key: str, default: Any = None, version: int | None = None) -> Any:
        value = try_redis(partial(super().get, key, version=version))
        return default if value is None else value

    def set(self, *args: Any, **kwargs: Any) -> None:
        try_redis(partial(super().set, *args, **kwargs))
