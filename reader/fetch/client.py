"""The one way out to the web: guarded on every redirect, and bounded in time and size."""

import ssl
import time
from base64 import b64encode
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from functools import cache
from http.client import HTTPException, HTTPResponse, responses
from io import BytesIO
from typing import Any
from urllib.parse import quote, unquote_to_bytes, urlencode, urljoin

from urllib3 import BaseHTTPResponse, exceptions
from urllib3.connection import HTTPConnection
from urllib3.util import parse_url

from reader.errors import Refusal
from reader.fetch import guard, proxy
from reader.fetch.address import credentials, origin, trimmed, with_credentials_of, without_credentials
from reader.fetch.deadline import cut_off
from reader.fetch.forwarding import forward_of

MAX_BYTES = 100_000_000
MAX_SECONDS = 30.0
MAX_REDIRECTS = 8
HEADERS = {
    "User-Agent": "Whyshelf/0.1 (self-hosted feed reader)",
    "Accept": "application/atom+xml, application/rss+xml, application/feed+json, */*;q=0.8",
    "Accept-Encoding": "gzip, deflate, br, zstd",
    "Connection": "close",
}
_PERMANENT, _TEMPORARY = (301, 308), (302, 303, 307)
_ADVICE = {
    401: "The server wants a valid name and password, given as https://name:password@host/…",
    403: "The server does not let Whyshelf in",
    404: "There is nothing at this address",
    410: "The publisher has removed this for good",
    429: "The server asks for fewer requests",
}

MAX_SILENCE = 15.0


@dataclass(frozen=True, slots=True)
class Response:
    url: str  # where the body came from, without credentials
    home: str  # the address to use from now on: the one asked for, unless it has moved for good
    status: int
    headers: Mapping[str, str]
    body: bytes

    @property
    def content_type(self) -> str:
        return self.headers.get("Content-Type", "")


class Declined(Refusal):
    """The server answered, with an error."""

    def __init__(self, status: int, headers: Mapping[str, str]) -> None:
        advice = _ADVICE.get(status) or f"The server answered “{responses.get(status, 'Error')}”"
        super().__init__(f"{advice} (HTTP {status}).")
        self.status, self.headers = status, headers


class TooLarge(Refusal):
    """The body is past the `max_bytes` that were asked for."""


def fetch(
    url: str,
    networks: str,
    *,
    headers: Mapping[str, str] | None = None,
    max_bytes: int = MAX_BYTES,
    seconds: float = MAX_SECONDS,
) -> Response:
    """GET `url`. `max_bytes` counts decoded bytes, and `seconds` covers everything, redirects included."""
    deadline = time.monotonic() + seconds
    home, permanent, sent = url, True, HEADERS | dict(headers or {})
    conditional = "If-None-Match" in sent or "If-Modified-Since" in sent
    earlier: list[tuple[str, BaseHTTPResponse]] = []
    forwarded = False
    for _ in range(MAX_REDIRECTS + 1):
        with (
            in_plain_words(origin(url)[1]),
            get(url, networks, sent | _cookies(url, earlier), deadline) as answer,
        ):
            earlier.append((url, answer))
            if answer.status in _PERMANENT + _TEMPORARY and "Location" in answer.headers:
                url = _onward(url, answer.headers["Location"].strip().encode("latin-1"))
                permanent &= answer.status in _PERMANENT
            elif not (200 <= answer.status < 300 or (answer.status == 304 and conditional)):
                raise Declined(answer.status, answer.headers)
            else:
                body = _read(answer, max_bytes)
                forward = forward_of(body, answer.headers.get("Content-Type", ""))
                if not forward or (onward := _onward(url, forward.location.encode())) == trimmed(url):
                    if forwarded:  # sent back to the forwarding page, these would get a 304 from it
                        answer.headers.discard("ETag")
                        answer.headers.discard("Last-Modified")
                    return Response(without_credentials(url), home, answer.status, answer.headers, body)
                url, forwarded = onward, True
                permanent &= forward.delay == 0
            permanent &= credentials(url) == credentials(home)
            home = url if permanent else home
    raise Refusal(f"The address redirects in a loop, or more than {MAX_REDIRECTS} times.")


def call(
    url: str, networks: str, headers: dict[str, str], form: dict[str, Any] | None, seconds: float
) -> bytes:
    """A request to an API, by POST if it has a `form`. It carries a password, so it follows no redirect."""
    headers, body = HEADERS | {"Accept": "*/*"} | headers, None
    if form is not None:
        headers["Content-Type"] = "application/x-www-form-urlencoded"
        body = urlencode(form, doseq=True, errors="replace").encode()
    with (
        in_plain_words(origin(url)[1]),
        get(url, networks, headers, time.monotonic() + seconds, body) as answer,
    ):
        if answer.status != 200:
            raise Declined(answer.status, answer.headers)
        return _read(answer, MAX_BYTES)


def _onward(url: str, location: bytes) -> str:
    target = urljoin(without_credentials(url), quote(location, "%/:?#[]@!$&'()*+,;="))
    return with_credentials_of(url, trimmed(target))


def _cookies(url: str, earlier: list[tuple[str, BaseHTTPResponse]]) -> dict[str, str]:
    """The header with those that the earlier answers in a chain of redirects have set for `url`."""
    if not earlier:
        return {}
    from http.cookiejar import CookieJar  # slow to load, and seldom needed
    from urllib.request import Request

    def request(address: str) -> Request:  # never opened: the jar reads its address
        return Request(parse_url(without_credentials(address)).url)

    jar = CookieJar()
    for asked, answer in earlier:
        jar.extract_cookies(answer, request(asked))  # type: ignore[arg-type]
    jar.add_cookie_header(onward := request(url))
    return dict(onward.header_items())


def _read(answer: BaseHTTPResponse, max_bytes: int) -> bytes:
    body = BytesIO()
    while chunk := answer.read(1 << 18, decode_content=True):
        body.write(chunk)
        if body.tell() > max_bytes:
            raise TooLarge(f"The file is larger than the limit of {max_bytes / 1e6:g} MB.")
    return body.getvalue()


class Unreachable(guard.NoAnswer):
    """The host exists, but does not answer on this port or in this protocol."""


class _FinalResponse(HTTPResponse):
    """Python skips `100 Continue`, but takes any other interim answer, such as 103, for the last."""

    def begin(self) -> None:
        super().begin()
        while 102 <= self.status < 200:
            self.headers = None  # type: ignore[assignment]
            super().begin()


@contextmanager
def get(
    url: str, networks: str, headers: dict[str, str], deadline: float, body: bytes | None = None
) -> Iterator[BaseHTTPResponse]:
    """With a `body`, it is a POST."""
    scheme, _, port = origin(url)
    target = parse_url(without_credentials(url))  # which encodes international hosts and paths
    host = (target.host or "").strip("[]")
    headers = headers | {"Host": target.netloc or ""}
    if credentials(url):
        name, _, password = credentials(url).partition(":")
        headers["Authorization"] = "Basic " + b64encode(unquote_to_bytes(f"{name}:{password}")).decode()
    with ExitStack() as stack:
        line = stack.enter_context(guard.connect(host, port, networks, deadline))
        stack.enter_context(cut_off(line, deadline))
        line.settimeout(MAX_SILENCE)
        connection = stack.enter_context(closing(HTTPConnection(host, port, timeout=MAX_SILENCE)))
        connection.sock = _tls().wrap_socket(line, server_hostname=host) if scheme == "https" else line
        connection.response_class = _FinalResponse
        connection.request(
            "GET" if body is None else "POST", target.request_uri, body, headers, preload_content=False
        )
        yield stack.enter_context(closing(connection.getresponse()))


@contextmanager
def in_plain_words(host: str) -> Iterator[None]:
    try:
        yield
    except proxy.Failed as error:
        raise Unreachable(str(error)) from None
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
