"""Waitress, made to keep its threads for pages and its disk for readers.

Waitress has no public way to choose a request's thread, or to refuse a body by its headers. WSGI middleware
is too late for both: by then the request holds a thread, and its body is on the disk. So `_Lanes` and
`_Parser` rest on waitress's internals, which is why pyproject.toml holds it to one minor version.
"""

import re
from collections.abc import Callable, Iterable
from copy import copy
from typing import Any
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

import waitress
from django.conf import settings
from django.contrib.auth import SESSION_KEY
from django.contrib.sessions.backends.db import SessionStore
from django.db import DatabaseError, connection
from django.http import parse_cookie
from waitress.channel import HTTPChannel
from waitress.parser import HTTPRequestParser
from waitress.task import ThreadedTaskDispatcher

IMAGE_THREADS = 8
CONNECTIONS = 500  # an image holds one while it waits its turn


def create_server(
    application: WSGIApplication, *, threads: int, is_app: Callable[[str], bool], **options: Any
) -> Any:
    """`is_app` takes an Authorization header. Only apps and signed-in browsers may send a large body."""
    _Parser.is_app = staticmethod(is_app)
    HTTPChannel.parser_class = _Parser
    return waitress.create_server(
        _as_utf8(application), _dispatcher=_Lanes(threads), connection_limit=CONNECTIONS, **options
    )


def _as_utf8(application: WSGIApplication) -> WSGIApplication:
    """Django would decode a request with any codec that it names, even "hex". Ours are all UTF-8."""

    def without_charset(environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        if kind := environ.get("CONTENT_TYPE"):
            environ["CONTENT_TYPE"] = re.sub(r"(?i);(?!\s*boundary=)[^;]*", "", kind)
        return application(environ, start_response)

    return without_charset


class _Lanes(ThreadedTaskDispatcher):
    """Images queue for threads of their own, so that slow publishers hold up nothing but other images.

    So does /health/, which must answer while every page waits for the database's write lock.
    """

    def __init__(self, threads: int) -> None:
        super().__init__()
        self.set_thread_count(threads)
        self.lanes = {"image": ThreadedTaskDispatcher(), "health": ThreadedTaskDispatcher()}
        self.lanes["image"].set_thread_count(IMAGE_THREADS)
        self.lanes["health"].set_thread_count(1)

    def add_task(self, task: Any) -> None:
        path = getattr(task.requests[0], "path", "")  # a garbled request has none
        if lane := self.lanes.get(path.lstrip("/").partition("/")[0]):
            lane.add_task(task)
        else:
            super().add_task(task)


class _Parser(HTTPRequestParser):
    """Waitress stores a whole body before Django sees the request, so the headers must settle its limit."""

    is_app: Callable[[str], bool]

    def parse_header(self, header_plus: bytes) -> None:
        super().parse_header(header_plus)
        form = settings.DATA_UPLOAD_MAX_MEMORY_SIZE
        if (self.chunked or self.content_length > form) and not self._from_a_reader():
            self.adj: Any = copy(self.adj)
            self.adj.max_request_body_size = form

    def _from_a_reader(self) -> bool:
        session = parse_cookie(self.headers.get("COOKIE", "")).get(settings.SESSION_COOKIE_NAME)
        try:
            return SESSION_KEY in SessionStore(session) or self.is_app(self.headers.get("AUTHORIZATION", ""))
        except DatabaseError:
            return False
        finally:
            connection.close()  # no request ends on this thread, so nothing else would
