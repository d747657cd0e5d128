from typing import Any

from reader.outage import unless_away


def wake(task: Any, *args: object) -> None:
    """Ask a worker to start now. If the broker is away, beat's next sweep finds the work in the database."""
    unless_away(lambda: task.delay(*args))
