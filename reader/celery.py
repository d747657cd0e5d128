"""The Celery app. The database records what is due, and a message only wakes a worker."""

import os

from celery import Celery, signals
from django.conf import settings

# Without this line first, an installed copy serves pages and silently discards every task.
os.environ.setdefault("DJANGO_SETTINGS_MODULE", "reader.settings")

app = Celery("whyshelf", task_cls="reader.tasks.base:Task")
app.config_from_object("django.conf:settings", namespace="CELERY")


@signals.celeryd_init.connect
def require_redis(**signal: object) -> None:
    """Sent only by the `celery` command, whose worker would otherwise wait for ever on a queue of its own."""
    if not settings.REDIS_URL:
        raise SystemExit("A separate worker needs REDIS_URL. Without it, `whyshelf serve` does this work.")
