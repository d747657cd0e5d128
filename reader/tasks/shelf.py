from django.db.models import F

from reader.celery import app
from reader.models import Shelf, User
from reader.shelf.build import Edition, bring_up_to_date
from reader.shelf.profile import copy_weights
from reader.shelf.reasons import find_points


@app.task
def explain_shelf(user_id: int) -> None:
    for user in User.objects.filter(pk=user_id):
        bring_up_to_date(user)


@app.task
def rank_outdated() -> None:
    """The sweep: it finds whatever a lost message, a crash or a command has left undone."""
    for user_id in Shelf.objects.filter(explained_version__lt=F("version")).values_list("user", flat=True):
        explain_shelf.delay(user_id)


@app.task
def retrain_points() -> None:
    """Find LISTEN's points of interest anew for each reader whose shelf has changed."""
    for user in User.objects.filter(shelf__version__gt=F("points__version")):
        if len((ranking := Edition(user).ranking).order):
            find_points(ranking)
