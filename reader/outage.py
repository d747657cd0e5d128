"""Redis only makes things sooner, so nothing waits for it twice."""

import logging
import time
from collections.abc import Callable
from typing import TypeVar

from django.conf import settings

REST = 5  # seconds for which it is left alone after a failure

log = logging.getLogger(__name__)
T = TypeVar("T")

_failed_at: float | None = None


def unless_away(use_redis: Callable[[], T]) -> T | None:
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
