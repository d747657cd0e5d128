import logging
from typing import Any

from kombu.exceptions import OperationalError

log = logging.getLogger(__name__)


def wake(task: Any, *args: object) -> None:
    """Ask a worker to start now. If the broker is away, beat's next sweep finds the work in the database."""
    try:
        task.delay(*args)
    except OperationalError as error:
        log.warning("Could not queue %s: %s", task.name, error)
