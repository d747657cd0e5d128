"""The Celery app. The database records what is due, and a message only wakes a worker."""

import os

from celery import Celery

# Without this line first, an installed copy serves pages and silently discards every task.
os.environ.setdefault("DJANGO_SETTINGS_MODULE", "reader.settings")

app = Celery("whyshelf", task_cls="reader.tasks.base:Task")
app.config_from_object("django.conf:settings", namespace="CELERY")
