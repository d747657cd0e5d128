"""How tasks are woken, scheduled and run."""

import logging
import threading
from collections import Counter
from collections.abc import Callable
from datetime import datetime
from functools import partial
from typing import Any

import celery
from celery import beat
from celery.beat import EmbeddedService
from django.db import OperationalError
from django.utils import timezone

from reader.celery import app
from reader.runtime.redis import try_redis

log = logging.getLogger(__name__)

_lock = threading.Lock()
_running: Counter[tuple[Any, ...]] = Counter()
_woken: set[tuple[Any, ...]] = set()

LONGEST_QUEUE = 1000
TICK_SECONDS = 1


class Task(celery.Task):
    """However often it is woken, a task holds only `at_once` of a worker's threads for the same arguments.

    Wakes that come meanwhile add up to one more run, so a slow task cannot crowd out the quick ones.
    """

    at_once = 1

    def __init__(self) -> None:
        """Celery makes one instance of each task, and a worker calls its `run`."""
        super().__init__()
        self.run: Callable[..., None] = partial(self._run_in_turn, self.run)

    def _run_in_turn(self, body: Callable[..., None], *args: Any) -> None:
        job = (self.name, *args)
        with _lock:
            _woken.add(job)
        while self._begin(job):
            try:
                body(*args)
            except OperationalError as error:  # what was due stays due
                log.error("The database failed in %s: %s", self.name, str(error).partition("\n")[0])
            finally:
                self._end(job)

    def _begin(self, job: tuple[Any, ...]) -> bool:
        with _lock:
            if job not in _woken or _running[job] == self.at_once:
                return False
            _woken.remove(job)
            _running[job] += 1
            return True

    def _end(self, job: tuple[Any, ...]) -> None:
        with _lock:
            _running[job] -= 1


def wake(task: Any, *args: object) -> None:
    """Ask a worker to start now. If the broker is away, beat's next sweep finds the work in the database."""
    try_redis(lambda: task.delay(*args))


class Scheduler(beat.Scheduler):
    """Keeps nothing on disk, outlasts the broker, and does not fill it while no worker runs."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        self._sent_at: dict[str, datetime] = {}
        super().__init__(*args, **kwargs)

    def tick(self, *args: Any, **kwargs: Any) -> float:
        """Send what is due, and return the seconds to sleep.

        Celery's own tick sends nothing until a clock that was set back has caught up. It also begins by
        waiting a whole period, which a reader who runs Whyshelf now and then may never reach.
        The monotonic clock would not do, as it stands still while a laptop sleeps.
        """
        now = timezone.now()
        for name, entry in self.schedule.items():
            last = self._sent_at.get(name)
            if not (last and last <= now < last + entry.schedule.run_every):
                self._sent_at[name] = now
                self.apply_entry(entry)
        return TICK_SECONDS

    def apply_entry(self, entry: beat.ScheduleEntry, producer: Any = None) -> None:
        try_redis(lambda: self._send(entry))

    def _send(self, entry: beat.ScheduleEntry) -> None:
        queue = self.app.conf.task_default_queue
        with self.app.connection_for_write() as broker:
            if broker.default_channel.queue_declare(queue).message_count >= LONGEST_QUEUE:
                broker.default_channel.queue_purge(queue)  # the sweeps find all that it asked for
            self.app.send_task(entry.task, connection=broker)


def start_worker_and_beat() -> None:
    """They need no orderly stop: tasks are idempotent, and the database records what is still due."""
    worker = app.WorkController(without_heartbeat=True, without_gossip=True, without_mingle=True)
    threading.Thread(target=worker.start, name="worker", daemon=True).start()
    EmbeddedService(app, thread=True, scheduler_cls=app.conf.beat_scheduler).start()
