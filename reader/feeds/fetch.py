"""The one way out to the web: guarded on every redirect, and bounded in time and size."""

import time
from collections.abc import Mapping
from dataclasses import dataclass
from http.client import responses
from io import BytesIO
from urllib.parse import quote, urljoin

from urllib3 import BaseHTTPResponse

from reader.errors import Refusal
from reader.feeds.address import credentials, origin, with_credentials_of, without_credentials
from reader.feeds.connection import get, in_plain_words

MAX_BYTES = 100_000_000
MAX_SECONDS = 30.0
MAX_REDIRECTS = 8
HEADERS = {
    "User-Agent": "Whyshelf/0.1 (self-hosted feed reader)",
    "Accept": "application/atom+xml, application/rss+xml, application/feed+json, */*;q=0.8",
    "Accept-Encoding": "gzip, deflate",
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
    for _ in range(MAX_REDIRECTS + 1):
        with in_plain_words(origin(url)[1]), get(url, networks, sent, deadline) as answer:
            if answer.status in _PERMANENT + _TEMPORARY and "Location" in answer.headers:
                location = quote(answer.headers["Location"].strip(), "%/:?#[]@!$&'()*+,;=", "latin-1")
                url = with_credentials_of(url, urljoin(without_credentials(url), location))
                permanent &= answer.status in _PERMANENT and credentials(url) == credentials(home)
                home = url if permanent else home
                continue
            conditional = "If-None-Match" in sent or "If-Modified-Since" in sent
            if not (200 <= answer.status < 300 or (answer.status == 304 and conditional)):
                raise Declined(answer.status, answer.headers)
            return Response(
                without_credentials(url), home, answer.status, answer.headers, _read(answer, max_bytes)
            )
    raise Refusal(f"The address redirects in a loop, or more than {MAX_REDIRECTS} times.")


def _read(answer: BaseHTTPResponse, max_bytes: int) -> bytes:
    body = BytesIO()
    while chunk := answer.read(1 << 18, decode_content=True):
        body.write(chunk)
        if body.tell() > max_bytes:
            raise Refusal(f"The file is larger than the limit of {max_bytes / 1e6:g} MB.")
    return body.getvalue()
