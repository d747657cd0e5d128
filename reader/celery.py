"""The Celery app. The database records what is due, and a message only wakes a worker."""

import os
import sys

from celery import Celery, signals
from django.conf import settings

from reader.runtime.memory import share_one_heap

# Without this line first, an installed copy serves pages and silently discards every task.
os.environ.setdefault("DJANGO_SETTINGS_MODULE", "reader.settings")

# Celery puts the working folder first on the path, where a stray file would replace a library.
_path = sys.path.copy()
app = Celery("whyshelf", task_cls="reader.runtime.worker:Task")
sys.path[:] = _path
app.config_from_object("django.conf:settings", namespace="CELERY")


@signals.celeryd_init.connect
def prepare_separate_worker(**signal: object) -> None:
    share_one_heap()
    if not settings.REDIS_URL:  # it would wait for ever on a queue of its own
        raise SystemExit("A separate worker needs REDIS_URL. Without it, `whyshelf serve` does this work.")
