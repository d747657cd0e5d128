import logging

from django.conf import settings
from django.db import OperationalError
from django.db.models import F

from reader.celery import app
from reader.memory import give_back_memory
from reader.models import User
from reader.models.experiments import Kind
from reader.shelf.build import Edition, bring_up_to_date
from reader.shelf.reasons import find_points

log = logging.getLogger(__name__)


@app.task
def explain_shelf(user_id: int) -> None:
    for user in User.objects.filter(pk=user_id):
        bring_up_to_date(user, patient=True)


@app.task
def rank_outdated() -> None:
    """The sweep: it finds whatever a lost message, a crash or a command has left undone."""
    behind = User.objects.filter(shelf__explained_version__lt=F("shelf__version"))
    for user in behind.order_by("?"):  # each worker in its own order
        try:
            bring_up_to_date(user, patient=True)
        except OperationalError:
            raise
        except Exception:
            log.exception("Shelf %s could not be ranked", user.pk)
    give_back_memory()


@app.task
def retrain_points() -> None:
    """Find LISTEN's points of interest anew for each reader whose shelf has changed."""
    users = User.objects.filter(shelf__version__gt=F("points__version"))
    if settings.EXPLAINER == Kind.QLISTEN:  # whose training renews the points and the estimator together
        users = users.filter(estimator=None)
    for user in users:
        if len((ranking := Edition(user).ranking).order):
            find_points(ranking).store()
