"""A real Celery worker and beat, as threads of this process."""

import threading

from celery.beat import EmbeddedService

from reader.celery import app


def start_worker_and_beat() -> None:
    """They need no orderly stop: tasks are idempotent, and the database records what is still due."""
    worker = app.WorkController(without_heartbeat=True, without_gossip=True, without_mingle=True)
    threading.Thread(target=worker.start, name="worker", daemon=True).start()
    EmbeddedService(app, thread=True, scheduler_cls=app.conf.beat_scheduler).start()
