from django.conf import settings

from reader.celery import app
from reader.listwise.training import train, train_all
from reader.models import User
from reader.models.experiments import Kind


@app.task
def train_explainers() -> None:
    if settings.EXPLAINER == Kind.QLISTEN:
        train_all()


@app.task
def train_explainer(user_id: int) -> None:
    for user in User.objects.filter(pk=user_id):
        train(user)
