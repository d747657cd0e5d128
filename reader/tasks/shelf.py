import logging
from datetime import timedelta

from django.db import OperationalError
from django.db.models import Exists, F, Q, QuerySet
from django.utils import timezone

from reader.celery import app
from reader.models import Feed, Shelf, User
from reader.shelf.build import Edition, bring_up_to_date
from reader.shelf.profile import copy_weights
from reader.shelf.reasons import find_points

REST = timedelta(minutes=5)

log = logging.getLogger(__name__)


@app.task
def explain_shelf(user_id: int) -> None:
    for user in User.objects.filter(pk=user_id):
        bring_up_to_date(user)


def catch_up(user_id: int) -> None:
    for user in User.objects.filter(pk=user_id):
        bring_up_to_date(user)
        copy_weights(Edition(user).state)


@app.task
def rank_outdated() -> None:
    """The sweep: it finds whatever a lost message, a crash or a command has left undone."""
    for user_id in _behind().order_by("?").values_list("user", flat=True):  # each worker in its own order
        try:
            if _behind().filter(user=user_id).exists():
                catch_up(user_id)
        except OperationalError:
            raise
        except Exception:
            log.exception("Shelf %s could not be ranked", user_id)


def _behind() -> QuerySet[Shelf]:
    """A refresh outdates a shelf with each feed, so one that was just ranked waits for it to end."""
    now = timezone.now()
    refreshing = Exists(Feed.objects.filter(leased_until__gt=now))
    behind = Q(explained_version__lt=F("version")) | Q(weights_version__lt=F("version"))
    return Shelf.objects.filter(behind).exclude(refreshing, scored_at__gt=now - REST)


@app.task
def retrain_points() -> None:
    """Find LISTEN's points of interest anew for each reader whose shelf has changed."""
    for user in User.objects.filter(shelf__version__gt=F("points__version")):
        if len((ranking := Edition(user).ranking).order):
            find_points(ranking)
