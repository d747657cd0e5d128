from datetime import datetime
from typing import Any

from celery import beat
from django.utils import timezone

from reader.outage import unless_away

LONGEST_QUEUE = 1000
TICK_SECONDS = 1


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
        unless_away(lambda: self._send(entry))

    def _send(self, entry: beat.ScheduleEntry) -> None:
        queue = self.app.conf.task_default_queue
        with self.app.connection_for_write() as broker:
            if broker.default_channel.queue_declare(queue).message_count >= LONGEST_QUEUE:
                broker.default_channel.queue_purge(queue)  # the sweeps find all that it asked for
            self.app.send_task(entry.task, connection=broker)
