"""One request over one guarded connection, which ends at a deadline."""

import ssl
import threading
import time
from base64 import b64encode
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from functools import cache
from http.client import HTTPException
from socket import SHUT_RDWR, socket
from urllib.parse import unquote_to_bytes

from urllib3 import BaseHTTPResponse, exceptions
from urllib3.connection import HTTPConnection
from urllib3.util import parse_url

from reader.errors import Refusal
from reader.feeds import guard
from reader.feeds.address import credentials, origin, without_credentials

MAX_SILENCE = 15.0


class Unreachable(guard.NoAnswer):
    """The host exists, but does not answer on this port or in this protocol."""


@contextmanager
def get(url: str, networks: str, headers: dict[str, str], deadline: float) -> Iterator[BaseHTTPResponse]:
    scheme, _, port = origin(url)
    target = parse_url(without_credentials(url))  # which encodes international hosts and paths
    host = (target.host or "").strip("[]")
    headers = headers | {"Host": target.netloc or ""}
    if credentials(url):
        name, _, password = credentials(url).partition(":")
        headers["Authorization"] = "Basic " + b64encode(unquote_to_bytes(f"{name}:{password}")).decode()
    with ExitStack() as stack:
        line = stack.enter_context(guard.connect(host, port, networks, deadline))
        stack.enter_context(_cut_off(line, deadline))
        line.settimeout(MAX_SILENCE)
        connection = stack.enter_context(closing(HTTPConnection(host, port, timeout=MAX_SILENCE)))
        connection.sock = _tls().wrap_socket(line, server_hostname=host) if scheme == "https" else line
        connection.request("GET", target.request_uri, headers=headers, preload_content=False)
        yield stack.enter_context(closing(connection.getresponse()))


@contextmanager
def _cut_off(line: socket, deadline: float) -> Iterator[None]:
    """Hang up at the deadline: a server that drips bytes never trips a socket's own timeout."""

    def hang_up() -> None:
        with suppress(OSError):
            spare.shutdown(SHUT_RDWR)

    with line.dup() as spare:  # TLS takes the original over
        timer = threading.Timer(deadline - time.monotonic(), hang_up)
        timer.daemon = True
        timer.start()
        try:
            yield
        finally:
            timer.cancel()
            if time.monotonic() >= deadline:  # what was read may look whole, but is not
                raise TimeoutError


@contextmanager
def in_plain_words(host: str) -> Iterator[None]:
    try:
        yield
    except (TimeoutError, exceptions.TimeoutError):
        raise Unreachable(f"{host} took too long to answer.") from None
    except ssl.SSLCertVerificationError as error:
        raise guard.NoAnswer(
            f"The certificate of {host} is not trusted: {error.verify_message.rstrip('.')}."
        ) from None
    except (ssl.SSLError, exceptions.SSLError):
        raise Unreachable(f"No secure connection could be made to {host}.") from None
    except ConnectionRefusedError:
        raise Unreachable(f"{host} refused the connection.") from None
    except ValueError:
        raise Refusal("The address, or one that it redirects to, is not valid.") from None
    except ConnectionError:
        raise guard.NoAnswer(f"The answer from {host} was cut short or garbled.") from None
    except (HTTPException, exceptions.HTTPError):
        raise Refusal(f"The answer from {host} was cut short or garbled.") from None
    except OSError:
        raise Unreachable(f"{host} could not be reached.") from None


@cache
def _tls() -> ssl.SSLContext:
    import certifi

    context = ssl.create_default_context()
    context.load_verify_locations(certifi.where())  # some systems give Python no certificates
    return context
