"""One look at a feed: what to ask its server, and what to note of the answer."""

from datetime import datetime
from typing import Any

from django.conf import settings

from reader.errors import Refusal
from reader.feeds import schedule
from reader.feeds.fetch import Declined, Response, fetch
from reader.models import Feed


def download(feed: Feed, now: datetime) -> Response:
    validators = {}
    if feed.downloaded_at and now - feed.downloaded_at < schedule.TRUST_VALIDATORS:
        validators = {"If-None-Match": feed.etag, "If-Modified-Since": feed.last_modified}
    headers = {name: value for name, value in validators.items() if value}
    return fetch(feed.url, settings.FETCH_NETWORKS, headers=headers)


def success(feed: Feed, response: Response, now: datetime) -> dict[str, Any]:
    """The feed's new columns."""
    etag, last_modified = _validator(response, "ETag"), _validator(response, "Last-Modified")
    columns = {
        "fetched_at": now,
        "next_fetch_at": schedule.after_success(now, feed.recent_since, feed.ttl, response.headers),
        "failures": 0,
        "error": "",
    }
    if response.status == 304:  # which need not repeat them
        return columns | {"etag": etag or feed.etag, "last_modified": last_modified or feed.last_modified}
    return columns | {"etag": etag, "last_modified": last_modified, "downloaded_at": now}


def failure(feed: Feed, refusal: Refusal, now: datetime) -> dict[str, Any]:
    """The feed's new columns."""
    status, headers = (refusal.status, refusal.headers) if isinstance(refusal, Declined) else (0, {})
    return {
        "fetched_at": now,
        "next_fetch_at": None if status == 410 else schedule.after_failure(now, feed.failures + 1, headers),
        "failures": feed.failures + 1,
        "error": str(refusal),
    }


def _validator(response: Response, name: str) -> str:
    value = response.headers.get(name, "")
    return value if value.isprintable() and len(value) < 1000 else ""
