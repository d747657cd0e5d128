"""Ctrl-C ends a command promptly, without a traceback, and with the status that shells expect."""

import os
import signal
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import NoReturn

STATUS = 130
GRACE_SECONDS = 3  # to roll back, give back leases and delete drafts

_pressed = False


class _Thread(threading.local):
    """Handlers run in the main thread, so a refresh in a worker's thread postpones nothing."""

    postponing = False
    owed = False


_thread = _Thread()


@contextmanager
def ending_on_ctrl_c() -> Iterator[None]:
    """For the main thread of a process that runs one command."""
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:  # a background job ignores it
        reading, writing = os.pipe()
        os.set_blocking(writing, False)
        signal.set_wakeup_fd(writing)
        threading.Thread(target=_end_after_grace, args=[reading], daemon=True).start()
        signal.signal(signal.SIGINT, _unwind)
    try:
        yield
    finally:
        exit_if_pressed()


@contextmanager
def postponed() -> Iterator[None]:
    """Raise KeyboardInterrupt only from `check` or at the end, so that it cannot break off a clean-up."""
    _thread.postponing = True
    try:
        yield
    finally:
        _thread.postponing = False
    check()


def check() -> None:
    if _thread.owed:
        raise KeyboardInterrupt


def exit_if_pressed() -> None:
    """Call this whatever was raised: SQLite, for one, turns a KeyboardInterrupt into an error of its own."""
    if _pressed:
        exit_now()


def exit_now() -> NoReturn:
    """A normal exit would wait for any thread that is waiting for a slow publisher."""
    with suppress(OSError):
        sys.stdout.flush()
    os._exit(STATUS if _pressed else 0)


def _unwind(*signal_and_frame: object) -> None:
    global _pressed
    _pressed = _thread.owed = True
    if not _thread.postponing:
        raise KeyboardInterrupt


def _end_after_grace(signals: int) -> None:
    """Python runs no handler while the main thread waits for DNS or a database lock, but it does write here.

    Ending at any moment is safe, as every change is made in a transaction.
    """
    while os.read(signals, 1)[0] != signal.SIGINT:
        pass
    time.sleep(GRACE_SECONDS)
    os._exit(STATUS)
