"""Beat sends these often. Each looks in the database for what is due, so runs may overlap or be lost."""

import logging
from urllib.parse import urlsplit

from django.utils import timezone

from reader.celery import app
from reader.ingest.fulltext import fetch_due_texts
from reader.ingest.refresh import refresh
from reader.ingest.retention import purge
from reader.tasks.shelf import rank_outdated
from reader.tasks.wake import wake

RUN_SECONDS = 60  # then the feeds that are left go to whichever worker is free

log = logging.getLogger(__name__)


@app.task(at_once=3)  # so that a slow publisher does not hold up a feed that has just been added
def refresh_due() -> None:
    outcome = refresh(seconds=RUN_SECONDS)
    if outcome.left:
        wake(refresh_due)
    if outcome.offline:  # one line, as every feed fails again every two minutes
        log.warning("The network seems to be down: %s", outcome.failed[-1][1])
    for feed, error in [] if outcome.offline else outcome.failed:
        # Not by its whole address, which may hold a token.
        log.warning("Feed %s at %s failed: %s", feed.pk, urlsplit(feed.url).hostname, error)
    if outcome.checked:
        log.info(
            "Checked %s feeds: %s failed, %s new articles", outcome.checked, len(outcome.failed), outcome.new
        )
    if outcome.new or outcome.edited:
        wake(rank_outdated)
        wake(fetch_full_texts)


@app.task
def fetch_full_texts() -> None:
    if fetch_due_texts():
        wake(rank_outdated)


@app.task
def purge_old() -> None:
    if purged := purge(timezone.now()):
        log.info("Purged %s old articles", purged)
        wake(rank_outdated)
