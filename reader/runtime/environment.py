"""The environment variables. A malformed one stops the program with one line, which repeats no password."""

import os
import secrets
import tempfile
from collections.abc import Callable
from contextlib import suppress
from ipaddress import ip_network
from pathlib import Path
from typing import Any, TypeVar
from urllib.parse import SplitResult, parse_qsl, urlencode, urlsplit

import dj_database_url

PROXY = "WHYSHELF_FETCH_PROXY"

T = TypeVar("T")


def variable(name: str, read: Callable[[str], T], default: T, must: str) -> T:
    """`read` raises ValueError for a value that is not as it `must` be."""
    if not (value := os.environ.get(name, "").strip()):
        return default
    try:
        return read(value)
    except ValueError:
        raise SystemExit(f"{name} must be {must}.") from None


def database(url: str) -> dict[str, Any]:
    _require(urlsplit(url).scheme in ("postgres", "postgresql", "sqlite"))
    if urlsplit(url).scheme != "sqlite":
        _require_psycopg()
    return dict(dj_database_url.parse(url.rstrip("/"), conn_max_age=600, conn_health_checks=True))


def _require_psycopg() -> None:
    """Where its binary has no build, psycopg can be imported only if the system has libpq."""
    try:
        import psycopg  # noqa: F401
    except ImportError:
        raise SystemExit(
            "DATABASE_URL names PostgreSQL, but psycopg cannot load its client library. "
            "Install libpq (libpq5 on Debian), or unset DATABASE_URL to use SQLite."
        ) from None


def redis_url(url: str) -> str:
    parts = urlsplit(url := url.rstrip("/"))
    _require(parts.scheme in ("redis", "rediss") and parts.hostname and parts.port != 0)
    _require(not parts.path or parts.path[1:].isdecimal())
    options = dict(parse_qsl(parts.query))
    if parts.scheme == "redis":
        _require(not any(name.startswith("ssl") for name in options))
        return url
    # Unless told to, kombu verifies nothing, and redis-py before version 6 no host name. It must be said in
    # the address: any ssl option there, such as a private CA, makes kombu ignore Celery's own TLS setting.
    verifying = {"ssl_cert_reqs": "required", "ssl_check_hostname": "true"}
    for name, value in verifying.items():
        _require(options.get(name, value).lower().removeprefix("cert_") == value)
    return parts._replace(query=urlencode(options | verifying)).geturl()


def origin(url: str) -> str:
    parts = urlsplit(url := url.rstrip("/").lower())
    _require(parts.scheme in ("http", "https") and parts.hostname and parts.port != 0)
    _require(url == f"{parts.scheme}://{parts.netloc}" and not parts.username)
    return url


def networks(listed: str) -> str:
    for name in set(listed.lower().replace(",", " ").split()) - {"public"}:
        ip_network(name, strict=False)
    return listed


def fetch_proxy() -> SplitResult | None:
    """The guard reads this itself, so that no caller of the fetcher can leave the proxy out."""
    return variable(PROXY, _proxy, None, "like http://host:3128 or http://name:password@host:3128")


def _proxy(url: str) -> SplitResult:
    parts = urlsplit(url := url.rstrip("/"))
    _require(parts.hostname and parts.port != 0 and url == f"http://{parts.netloc}")
    return parts


def days(text: str) -> int:
    _require(1 <= int(text) <= 36500)
    return int(text)


def explainer(name: str) -> str:
    _require(name in ("listen", "qlisten"))
    return name


def _require(condition: object) -> None:
    if not condition:
        raise ValueError


def secret_key(folder: Path) -> str:
    """The installation's key, made on first use. Of two processes that race to make it, one wins whole."""
    path = folder / "secret_key"
    if not path.exists():
        with tempfile.NamedTemporaryFile("w", dir=folder) as draft, suppress(FileExistsError):
            draft.write(secrets.token_urlsafe(50))
            draft.flush()
            os.fsync(draft.fileno())
            os.link(draft.name, path)
    return path.read_text().strip()
