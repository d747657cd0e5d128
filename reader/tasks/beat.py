from typing import Any

from celery import beat

from reader.outage import unless_away

LONGEST_QUEUE = 1000


class Scheduler(beat.Scheduler):
    """Keeps nothing on disk, outlasts the broker, and does not fill it while no worker runs."""

    producer = None  # the default one connects at once, and ends beat if it cannot

    def setup_schedule(self) -> None:
        super().setup_schedule()
        # Beat would first wait a whole period, which a reader who runs Whyshelf now and then may never reach.
        for entry in self.schedule.values():
            entry.last_run_at -= entry.schedule.run_every

    def apply_entry(self, entry: beat.ScheduleEntry, producer: Any = None) -> None:
        unless_away(lambda: self._send(entry))

    def _send(self, entry: beat.ScheduleEntry) -> None:
        queue = self.app.conf.task_default_queue
        with self.app.connection_for_write() as broker:
            if broker.default_channel.queue_declare(queue).message_count >= LONGEST_QUEUE:
                broker.default_channel.queue_purge(queue)  # the sweeps find all that it asked for
            self.app.send_task(entry.task, connection=broker)
