"""One look at a feed: what to ask its server, and what to note of the answer."""

from datetime import datetime, timedelta
from typing import TYPE_CHECKING, Any

from django.conf import settings

from reader.errors import Refusal
from reader.fetch import schedule
from reader.fetch.client import Declined, Response, fetch
from reader.ingest.children import Children
from reader.ingest.prepare import title_of
from reader.models import Feed

if TYPE_CHECKING:
    from reader.fetch.discovery import Choice


def find_feeds(address: str) -> list["Choice"]:
    """The feed at an address, or those that the page there offers. Never empty."""
    from reader.fetch.discovery import discover  # which a refresh need not load

    with Children() as children:
        return discover(
            address,
            settings.FETCH_NETWORKS,
            lambda page: children.submit(title_of, page.body, page.content_type, page.url).result(),
        )


def download(feed: Feed, now: datetime, **limits: Any) -> Response:
    return fetch(feed.url, settings.FETCH_NETWORKS, headers=validators(feed, now), **limits)


def validators(feed: Feed, now: datetime) -> dict[str, str]:
    if not (feed.downloaded_at and timedelta() <= now - feed.downloaded_at < schedule.TRUST_VALIDATORS):
        return {}
    headers = {"If-None-Match": feed.etag, "If-Modified-Since": feed.last_modified}
    return {name: value for name, value in headers.items() if value}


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


def says_when_to_retry(refusal: Refusal) -> bool:
    """Whether the answer says when, or never, to come back."""
    return isinstance(refusal, Declined) and (
        refusal.status in (410, 429) or "Retry-After" in refusal.headers
    )


def no_answer(feed: Feed, error: str, now: datetime, *, offline: bool) -> dict[str, Any]:
    """The feed's new columns. Nothing counts against a publisher while the network is down."""
    failures = 0 if offline else feed.failures + 1
    return {
        "fetched_at": now,
        "next_fetch_at": schedule.after_no_answer(now, failures),
        "failures": failures,
        "error": error,
    }


def _validator(response: Response, name: str) -> str:
    value = response.headers.get(name, "")
    return value if value.isprintable() and len(value) < 1000 else ""
