"""The Celery tasks. Each looks in the database for what is due, so runs may overlap or be lost.

Their names are fixed, as messages that name them may be waiting in Redis during an upgrade.
"""

import logging
from urllib.parse import urlsplit

from django.conf import settings
from django.contrib.sessions.backends.db import SessionStore
from django.db import OperationalError
from django.db.models import F, QuerySet
from django.dispatch import Signal
from django.utils import timezone

from reader.articles import index
from reader.articles.presence import present
from reader.celery import app
from reader.experiments.training import train, train_all
from reader.ingest.fulltext import fetch_due_texts
from reader.ingest.refresh import refresh
from reader.ingest.retention import purge
from reader.ingest.stories import group_by_vectors
from reader.models import Subscription, User
from reader.models.experiments import ReasonKind
from reader.ranking.reasons import find_points
from reader.ranking.shelf import CurrentShelf, bring_up_to_date
from reader.runtime.memory import give_back_memory
from reader.runtime.worker import wake
from reader.similarity.pending import embed_some

RUN_SECONDS = 60  # then the feeds that are left go to whichever worker is free

log = logging.getLogger("reader.tasks.feeds")

shelf_explained = Signal()  # with the `user_id` of a reader who has just done something


# Three at once, so that a slow publisher does not hold up a feed that has just been added.
@app.task(name="reader.tasks.feeds.refresh_due", at_once=3)
def refresh_due() -> None:
    outcome = refresh(seconds=RUN_SECONDS)
    if outcome.left:
        _rank(present(), wait_for_refresh=True)  # before the next run's leases make shelves wait again
        wake(refresh_due)
    if outcome.offline:  # one line, as every feed fails again every two minutes
        log.warning("The network seems to be down: %s", [*outcome.failed.values()][-1])
    for feed, error in [] if outcome.offline else outcome.failed.items():
        # Not by its whole address, which may hold a token.
        log.warning("Feed %s at %s failed: %s", feed.pk, urlsplit(feed.url).hostname, error)
    if outcome.checked:
        log.info(
            "Checked %s feeds: %s failed, %s new articles", outcome.checked, len(outcome.failed), outcome.new
        )
    if outcome.new or outcome.edited:
        wake(rank_outdated)
        wake(embed_pending)
        wake(fetch_full_texts)


@app.task(name="reader.tasks.feeds.fetch_full_texts")
def fetch_full_texts() -> None:
    if fetch_due_texts():
        wake(rank_outdated)


@app.task(name="reader.tasks.feeds.purge_old")
def purge_old() -> None:
    if purged := purge(timezone.now()):
        log.info("Purged %s old articles", purged)
        wake(rank_outdated)
    index.compact()


@app.task(name="reader.tasks.shelf.explain_shelf")
def explain_shelf(user_id: int) -> None:
    for user in User.objects.filter(pk=user_id):
        bring_up_to_date(user, wait_for_refresh=True)
        shelf_explained.send(None, user_id=user_id)


@app.task(name="reader.tasks.shelf.rank_outdated")
def rank_outdated() -> None:
    """The sweep: it finds whatever a lost message, a crash or a command has left undone."""
    _rank(present(), wait_for_refresh=True)


def _rank(users: QuerySet[User], *, wait_for_refresh: bool) -> None:
    behind = users.filter(shelf__explained_version__lt=F("shelf__version"))
    for user in behind.order_by("?"):  # each worker in its own order
        try:
            bring_up_to_date(user, wait_for_refresh=wait_for_refresh)
        except OperationalError:
            raise
        except Exception:
            logging.getLogger("reader.tasks.shelf").exception("Shelf %s could not be ranked", user.pk)
    give_back_memory()


@app.task(name="reader.tasks.shelf.retrain_points")
def retrain_points() -> None:
    """Find LISTEN's points of interest anew for each present reader whose shelf has changed."""
    users = present().filter(shelf__version__gt=F("points__version"))
    # Q-LISTEN's training renews the points and the estimator together.
    if settings.EXPLAINER == ReasonKind.QLISTEN:
        users = users.filter(estimator=None)
    for user in users:
        if len((ranking := CurrentShelf(user).ranking).order):
            find_points(ranking).store()


@app.task(name="reader.tasks.listwise.train_explainers")
def train_explainers() -> None:
    if settings.EXPLAINER == ReasonKind.QLISTEN:
        train_all()


@app.task(name="reader.tasks.listwise.train_explainer")
def train_explainer(user_id: int) -> None:
    for user in User.objects.filter(pk=user_id):
        train(user)


@app.task(name="reader.tasks.similarity.embed_pending")
def embed_pending() -> None:
    if embed_some(then=_take_in_vectors):
        wake(embed_pending)
    else:
        group_by_vectors()


def _take_in_vectors() -> None:
    """Ranking with new vectors is too slow for a page, so shelves wait for the model's run to do it."""
    group_by_vectors()
    refreshing = Subscription.objects.filter(feed__leased_until__gt=timezone.now())
    _rank(present().exclude(pk__in=refreshing.values("user")), wait_for_refresh=False)


@app.task(name="reader.tasks.sessions.clear_expired")
def clear_expired() -> None:
    SessionStore.clear_expired()
