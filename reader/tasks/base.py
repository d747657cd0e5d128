import logging
import threading
from collections import Counter
from collections.abc import Callable
from functools import partial
from typing import Any

import celery
from django.db import OperationalError

log = logging.getLogger(__name__)

_lock = threading.Lock()
_running: Counter[tuple[Any, ...]] = Counter()
_woken: set[tuple[Any, ...]] = set()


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
