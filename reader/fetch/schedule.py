"""When to look at a feed again."""

import re
from collections.abc import Mapping
from datetime import UTC, datetime, timedelta
from email.utils import parsedate_to_datetime

RECENT = 10  # how many articles tell a feed's pace
SOONEST = timedelta(minutes=15)
LATEST = timedelta(hours=6)
LONGEST_WAIT = timedelta(days=1)  # for a cache lifetime, and after errors
LONGEST_RETRY_AFTER = timedelta(days=7)
TRUST_VALIDATORS = timedelta(days=3)  # some servers answer 304 for ever
RECONNECT = timedelta(minutes=2)  # after no answer, unless the publisher is known to be at fault
CLOCK_SLACK = timedelta(minutes=2)  # a stored time further ahead than this shows that the clock was set back


def after_success(
    now: datetime, recent_since: datetime | None, ttl: int, headers: Mapping[str, str]
) -> datetime:
    """About twice for each article. `recent_since` is the date of the oldest of the RECENT newest."""
    pace = (now - recent_since) / (2 * RECENT) if recent_since else timedelta(hours=1)
    lifetime = max(_lifetime(now, headers), timedelta(minutes=ttl))
    return now + max(SOONEST, min(pace, LATEST), min(lifetime, LONGEST_WAIT))


def after_failure(now: datetime, failures: int, headers: Mapping[str, str]) -> datetime:
    """`failures` counts those in a row, this one included."""
    back_off = min(SOONEST * 2 ** min(failures - 1, 10), LONGEST_WAIT)
    retry_after = headers.get("Retry-After", "").strip()
    asked = _seconds(retry_after) or _until(retry_after, now, headers)
    return now + max(back_off, min(asked, LONGEST_RETRY_AFTER))


def after_no_answer(now: datetime, failures: int) -> datetime:
    """`failures` counts those in a row while the network was up.

    The first is retried soon too, as the network may have returned just after it.
    """
    return now + RECONNECT if failures <= 1 else after_failure(now, failures - 1, {})


def _lifetime(now: datetime, headers: Mapping[str, str]) -> timedelta:
    control = headers.get("Cache-Control", "").lower()
    if "no-cache" in control or "no-store" in control:
        return timedelta()
    if max_age := re.search(r'\bmax-age="?(\d+)', control):
        return _seconds(max_age[1]) - _seconds(headers.get("Age", ""))
    return _until(headers.get("Expires", ""), now, headers)


def _seconds(text: str) -> timedelta:
    return timedelta(seconds=min(float(text), 1e9) if text.isdecimal() else 0)


def _until(text: str, now: datetime, headers: Mapping[str, str]) -> timedelta:
    """Measured on the server's own clock, which may be wrong."""
    then = _date(text)
    return then - (_date(headers.get("Date", "")) or now) if then else timedelta()


def _date(text: str) -> datetime | None:
    try:
        date = parsedate_to_datetime(text)
    except (ValueError, OverflowError):
        return None
    return date if date.tzinfo else date.replace(tzinfo=UTC)
