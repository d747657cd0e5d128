"""Hangs up connections at their deadlines: a server that drips bytes never trips a socket's own timeout.

One thread watches them all. A timer for each would nearly double the cost of a short request.
"""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from socket import SHUT_RDWR, socket

_deadlines: dict[socket, float] = {}
_changed = threading.Condition()


@contextmanager
def cut_off(line: socket, deadline: float) -> Iterator[None]:
    """Raises TimeoutError if the block ends after `deadline`, which is on the monotonic clock."""
    with line.dup() as spare:  # TLS takes the original over
        try:
            with _changed:
                _start_watching()
                _deadlines[spare] = deadline
                if deadline == min(_deadlines.values()):
                    _changed.notify()
            yield
        finally:
            with _changed:
                _deadlines.pop(spare, None)
            if time.monotonic() >= deadline:  # what was read may look whole, but is not
                raise TimeoutError


@cache
def _start_watching() -> None:
    threading.Thread(target=_watch, name="deadlines", daemon=True).start()


def _watch() -> None:
    with _changed:
        while True:
            now = time.monotonic()
            for line in [line for line, deadline in _deadlines.items() if deadline <= now]:
                del _deadlines[line]
                with suppress(OSError):
                    line.shutdown(SHUT_RDWR)
            _changed.wait(min(_deadlines.values()) - now if _deadlines else None)
