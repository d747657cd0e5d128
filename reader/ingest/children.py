"""Child processes for parsing, which uses every core, leaves pages responsive and can be cut off.

The standard process pool does not fit: one dead child fails all its jobs, its children outlive a killed
parent, and it cannot start inside a prefork Celery worker. A child here ends when its pipe closes.
"""

import gc
import logging
import os
import pickle
import signal
import subprocess
import sys
import threading
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from typing import Any, Self, TypeVar

from reader.errors import Refusal

COUNT = min(os.cpu_count() or 1, 4)
MAX_SECONDS = 70  # the parser gives up sooner, if it can

T = TypeVar("T")


class Children:
    """Runs importable functions elsewhere. No process starts until there is work for it."""

    def __init__(self) -> None:
        self._threads = ThreadPoolExecutor(COUNT, "child")
        self._processes: dict[int, subprocess.Popen[bytes]] = {}  # one for each thread
        self._closed = False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        """Jobs that are still running are cut off, since nobody will read their results."""
        self._closed = True
        self._threads.shutdown(wait=False, cancel_futures=True)
        for process in list(self._processes.values()):
            process.kill()
        self._threads.shutdown()
        for process in self._processes.values():
            _end(process)

    def submit(self, function: Callable[..., T], *args: Any) -> Future[T]:
        return self._threads.submit(self._call, function, args)

    def _call(self, function: Callable[..., T], args: tuple[Any, ...]) -> T:
        thread = threading.get_ident()
        if thread in self._processes and self._processes[thread].poll() is not None:
            _end(self._processes.pop(thread))  # it was killed while idle, which is not this job's fault
        process = self._processes[thread] = self._processes.get(thread) or _start()
        if self._closed:  # it may have started too late to be killed with the others
            process.kill()
        assert process.stdin and process.stdout
        try:
            pickle.dump((function, args, MAX_SECONDS), process.stdin)
            process.stdin.flush()
            result = pickle.load(process.stdout)
        except (EOFError, OSError, pickle.UnpicklingError):
            _end(self._processes.pop(thread))
            raise Refusal(f"Reading it took more than {MAX_SECONDS} seconds, or too much memory.") from None
        if isinstance(result, Refusal):
            raise result
        return result


def _start() -> subprocess.Popen[bytes]:
    return subprocess.Popen(
        [sys.executable, "-P", "-m", __name__],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)},
        start_new_session=True,  # Ctrl-C is for the parent, even while a child is starting
    )


def _end(process: subprocess.Popen[bytes]) -> None:
    with suppress(OSError), process:
        process.kill()


def _serve() -> None:
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    gc.set_threshold(300_000)  # parsing makes many objects and few cycles
    jobs, results, sys.stdout = sys.stdin.buffer, sys.stdout.buffer, sys.stderr
    with suppress(EOFError, pickle.UnpicklingError):
        while True:
            function, args, seconds = pickle.load(jobs)
            signal.alarm(seconds)  # unhandled, so it ends even a loop inside a library
            try:
                result = function(*args)
            except Refusal as refusal:
                result = refusal
            except Exception:
                logging.exception("%s failed", function.__name__)
                result = Refusal("Whyshelf could not read it; the log has the details.")
            signal.alarm(0)
            pickle.dump(result, results)
            results.flush()


if __name__ == "__main__":
    _serve()
