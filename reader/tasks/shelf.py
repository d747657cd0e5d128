import logging

from django.db import OperationalError
from django.db.models import F, Q

from reader.celery import app
from reader.memory import give_back_memory
from reader.models import Shelf, User
from reader.shelf.build import Edition, bring_up_to_date
from reader.shelf.profile import copy_weights
from reader.shelf.reasons import find_points

log = logging.getLogger(__name__)


@app.task
def explain_shelf(user_id: int) -> None:
    for user in User.objects.filter(pk=user_id):
        bring_up_to_date(user, patient=True)


def catch_up(user_id: int) -> None:
    for user in User.objects.filter(pk=user_id):
        edition = bring_up_to_date(user, patient=True)
        if edition.shelf.weights_version < edition.shelf.version:
            copy_weights(edition.state)


@app.task
def rank_outdated() -> None:
    """The sweep: it finds whatever a lost message, a crash or a command has left undone."""
    behind = Shelf.objects.filter(Q(explained_version__lt=F("version")) | Q(weights_version__lt=F("version")))
    for user_id in behind.order_by("?").values_list("user", flat=True):  # each worker in its own order
        try:
            if behind.filter(user=user_id).exists():
                catch_up(user_id)
        except OperationalError:
            raise
        except Exception:
            log.exception("Shelf %s could not be ranked", user_id)
    give_back_memory()


@app.task
def retrain_points() -> None:
    """Find LISTEN's points of interest anew for each reader whose shelf has changed."""
    for user in User.objects.filter(shelf__version__gt=F("points__version")):
        if len((ranking := Edition(user).ranking).order):
            find_points(ranking)
