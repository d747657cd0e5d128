from datetime import timedelta

import pytest
from celery import Celery, schedules
from django.utils import timezone

from reader.runtime.worker import Scheduler


@pytest.fixture
def sent(still_clock):
    """Call it for the names of the tasks that beat sends now."""
    app = Celery(broker="memory://localhost/", set_as_current=False)
    app.conf.task_default_queue = "beat-test"
    app.conf.beat_schedule = {
        name: {"task": name, "schedule": schedules.schedule(timedelta(seconds=every), nowfun=timezone.now)}
        for name, every in (("often", 15), ("hourly", 3600))
    }
    scheduler = Scheduler(app)

    def sent():
        while not scheduler.tick():
            pass
        with app.connection_for_read() as broker:
            messages = iter(lambda: broker.default_channel.basic_get("beat-test", no_ack=True), None)
            return sorted(message.headers["task"] for message in messages)

    return sent


def test_tasks_are_sent_at_the_start_and_then_each_at_its_pace(sent, still_clock):
    assert (sent(), sent()) == (["hourly", "often"], [])
    still_clock(seconds=16)
    assert sent() == ["often"]


@pytest.mark.parametrize("days", [-3650, -0.1, 0.5])
def test_tasks_keep_their_pace_after_the_clock_jumps(sent, still_clock, days):
    sent()
    still_clock(days=days)
    assert sent() == ["hourly", "often"]
    still_clock(seconds=16)
    assert sent() == ["often"]
