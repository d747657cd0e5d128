"""Web addresses as people type them, and the credentials that some carry."""

import re
from urllib.parse import urlsplit

from reader.errors import Refusal

MAX_BYTES = 2000

_FEED_SCHEME = "(?:feed|rss|itpc|pcast|podcast):"


def tidy(address: str) -> str:
    """A typed or pasted address as an http or https URL, `trimmed` and otherwise unchanged."""
    url = address[: 2 * MAX_BYTES].strip().strip("<>\"'“”\u200b\ufeff").strip()
    url = re.sub(rf"(?i)^(?:{_FEED_SCHEME}(?://)?(?=https?://)|//)", "", url)
    url = re.sub(rf"(?i)^{_FEED_SCHEME}//", "http://", url)
    if re.match(r"(?i)(?!mailto:)(?:[^/@\s]+@)?(?:[\w-]+(?:\.[\w-]+)+|localhost)(?::\d+)?(?:[/?#]|$)", url):
        url = "https://" + url
    scheme, _, _ = origin(url)
    return trimmed(scheme + url[len(scheme) :])


def trimmed(url: str) -> str:
    """Without a fragment or an empty query, which name no other file."""
    page, _, query = url.partition("#")[0].rstrip().partition("?")
    return f"{page}?{query}" if query else page.rstrip()


def spelling(url: str) -> str:
    """What is left to compare when two addresses differ only in how they are written."""
    scheme, _, rest = trimmed(url).partition("://")
    server, path = re.split(r"(?=[/?]|\Z)", rest, maxsplit=1)
    login, at, host = server.rpartition("@")
    host = host.lower().removesuffix(":443" if scheme == "https" else ":80")
    return f"{scheme}://{login}{at}{host}/{path.removeprefix('/')}"


def origin(url: str) -> tuple[str, str, int]:
    """Scheme, host and port. The refusals do not quote the address, as it may hold a password."""
    try:
        parts = urlsplit(url)
        host, port, size = parts.hostname, parts.port, len(url.encode())
    except ValueError:
        raise Refusal("That is not a valid web address; in a password, write / ? # as %2F %3F %23.") from None
    if parts.scheme not in ("http", "https") or not host or re.search(r"[\x00-\x1f\x7f]", url) or " " in host:
        raise Refusal("That is not a web address, which starts with http:// or https://.")
    if size > MAX_BYTES:
        raise Refusal(f"The address is longer than {MAX_BYTES:,} characters.")
    return parts.scheme, host, port or (443 if parts.scheme == "https" else 80)


def credentials(url: str) -> str:
    return urlsplit(url).netloc.rpartition("@")[0]


def without_credentials(url: str) -> str:
    return re.sub(r"^([^/]*//)[^/?#]*@", r"\1", url)


def with_credentials_of(source: str, url: str) -> str:
    """`url`, carrying the credentials of `source` if they have the same origin, and otherwise none."""
    bare = without_credentials(url)
    if credentials(source) and origin(source) == origin(bare):
        return bare.replace("//", f"//{credentials(source)}@", 1)
    return bare
