"""Runs a page's import on a thread of the web process that was asked, and notes in the database how it goes.

It is not a task, as the password or the upload would have to be stored to reach a worker.
"""

import logging
import threading
from collections.abc import Callable
from contextlib import closing, suppress
from dataclasses import asdict
from typing import Any

from django.db import OperationalError, connection, transaction
from django.utils import timezone

from reader.errors import Refusal
from reader.models import Import, User
from reader.portability.moving.belongings import Progress
from reader.portability.moving.bringing import Report

log = logging.getLogger(__name__)


def start(user: User, work: Callable[[Progress], Report]) -> None:
    with transaction.atomic():
        User.objects.select_for_update(no_key=True).get(pk=user.pk)  # so that a double click starts one
        if (last := Import.objects.filter(user=user).first()) and last.is_running:
            raise Refusal("An import is running already. Wait for it to end.")
        Import.objects.filter(user=user).delete()
        job = _Job(Import.objects.create(user=user).pk, work)
        transaction.on_commit(threading.Thread(target=job.watch, name="import notes", daemon=True).start)


class _Job:
    def __init__(self, pk: int, work: Callable[[Progress], Report]) -> None:
        self.pk, self.work = pk, work
        self.columns: dict[str, Any] = {}

    def watch(self) -> None:
        """A note every second, however long a step takes, tells a slow import from one that has died."""
        worker = threading.Thread(target=self._run, name="import", daemon=True)
        worker.start()
        while True:
            worker.join(1)
            ended = not worker.is_alive()
            with suppress(OperationalError), closing(connection):
                Import.objects.filter(pk=self.pk).update(**self.columns, alive_at=timezone.now())
                if ended:
                    return

    def _run(self) -> None:
        try:
            with closing(connection):
                summary, feeds = self.work(self._progress)
            self.columns = {"report": {"summary": summary, "feeds": feeds and asdict(feeds)}}
        except Refusal as refusal:
            self.columns = {"error": str(refusal)}
        except Exception:
            log.exception("Import %s failed", self.pk)
            self.columns = {"error": "Whyshelf could not go on; the log has the details."}

    def _progress(self, step: str, done: int, total: int) -> None:
        self.columns = {"step": step, "done": done, "total": min(total, 2**31 - 1)}
