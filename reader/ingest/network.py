"""Tells a publisher that gives no answer from a network that is down."""

from collections import defaultdict
from collections.abc import Iterable
from urllib.parse import urlsplit

from django.conf import settings
from django.utils import timezone

from reader.errors import Refusal
from reader.fetch import schedule
from reader.fetch.client import fetch
from reader.fetch.guard import NoAnswer
from reader.ingest import due, visit
from reader.models import Feed

LATELY = schedule.TRUST_VALIDATORS + 2 * schedule.LONGEST_WAIT  # a working feed is downloaded more often
TRIES, SECONDS = 2, 10
SEVERAL = 2  # the fewest publishers that must give the same error before the network is blamed


def most_publishers_fail(unanswered: list[Feed]) -> bool:
    """Whether most that worked lately now fail. If so, a feed that still answers is probably a local one."""
    failed, rows = {feed.pk for feed in unanswered}, _worked_lately()
    working = _publishers(url for pk, url, error in rows if not error and pk not in failed)
    return 2 * len(working) < len(_publishers(url for _, url, _ in rows))


def common_error() -> str:
    """The error that most of the publishers that worked lately now give, or else nothing."""
    rows, having = _worked_lately(), defaultdict(set)
    for _, url, error in rows:
        having[error].add(_publisher(url))
    least = max(SEVERAL, len(_publishers(url for _, url, _ in rows)) // 2 + 1)
    return next((error for error, publishers in having.items() if error and len(publishers) >= least), "")


def feeds_to_try(unanswered: list[Feed]) -> list[Feed]:
    """Working feeds with which to test the network: other publishers' first, and those due soonest."""
    failed, suspects = {feed.pk for feed in unanswered}, _publishers(feed.url for feed in unanswered)
    working = due.wanted(Feed.objects.filter(error="", downloaded_at__isnull=False))
    chosen: dict[str, int] = {}
    for pk, url in working.order_by("next_fetch_at").values_list("pk", "url"):
        if pk not in failed:
            chosen.setdefault(_publisher(url), pk)
    best = [chosen[publisher] for publisher in sorted(chosen, key=suspects.__contains__)[:TRIES]]
    return sorted(Feed.objects.filter(pk__in=best), key=lambda feed: best.index(feed.pk))


def any_answers(feeds: list[Feed]) -> bool:
    """Uses no database, and keeps nothing of the answer."""
    for feed in feeds:
        try:
            headers = visit.validators(feed, timezone.now())
            fetch(feed.url, settings.FETCH_NETWORKS, headers=headers, max_bytes=0, seconds=SECONDS)
        except NoAnswer:
            continue
        except Refusal:
            pass  # an error status, or a body, is an answer too
        return True
    return False


def _worked_lately() -> list[tuple[int, str, str]]:
    feeds = due.wanted(Feed.objects.filter(downloaded_at__gt=timezone.now() - LATELY))
    return list(feeds.values_list("pk", "url", "error"))


def _publisher(url: str) -> str:
    return urlsplit(url).netloc.rpartition("@")[2].lower()


def _publishers(urls: Iterable[str]) -> set[str]:
    return set(map(_publisher, urls))
