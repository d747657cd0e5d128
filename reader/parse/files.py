"""Attached files: what kind each is, how long it plays, and when two addresses are one file."""

import mimetypes
import re
from hashlib import sha256
from urllib.parse import unquote

SPARE = "spare"  # the role of an enclosure that is another one again
MEDIA = ("audio", "video", "image")
# Those that Python does not know on every system.
EXTENSIONS = {
    "flac": "audio/flac",
    "m4a": "audio/mp4",
    "m4b": "audio/mp4",
    "m4v": "video/mp4",
    "oga": "audio/ogg",
    "ogg": "audio/ogg",
    "ogv": "video/ogg",
    "webp": "image/webp",
}
CLOCK = re.compile(r"(?:(?:([0-9]{1,3}):)?([0-9]{1,4}):)?([0-9]{1,6})(?:[.,][0-9]*)?")
SPELLED = re.compile(
    r"(?:pt)?(?:([0-9]{1,3}) ?h[a-z]* ?)?(?:([0-9]{1,4}) ?m[a-z]* ?)?(?:([0-9]{1,6}) ?s[a-z]*)?"
)
SIZE = re.compile(
    r"(?<=[?&])(?:w|h|width|height|size|resize|fit|crop|quality|q|auto|dpr|s|ssl|strip)=[^&]*"
    r"|[-_/][0-9]{2,4}x[0-9]{2,4}\b|[-_/](?:scaled|thumb|thumbnail|small|medium|large)\b|/[swh][0-9]{2,4}\b|@2x"
)
PICTURE_NAME = re.compile(r"/([^/]{8,200})\.(?:jpe?g|png|gif|webp|avif)$", re.I)
_VOLATILE = re.compile(r"(?i)[?&][^?&=]*(?:token|sig|expire|hmac|policy|auth|key|time|updated|amz)[^&]*")


def type_of(url: str, declared: str) -> str:
    """Publishers write "mp3", "application/octet-stream" or nothing where "audio/mpeg" belongs."""
    if not is_vague(declared):
        return declared
    path, _, query = url.lower().partition("#")[0].partition("?")
    names = re.split(r"\W", declared)[-1], path.rpartition(".")[2], *re.findall(r"\.(\w+)(?:&|$)", query)
    known = [EXTENSIONS.get(name) or mimetypes.types_map.get(f".{name}", "") for name in names]
    return next((kind for kind in known if kind.startswith(MEDIA)), declared or known[1])


def is_vague(kind: str) -> bool:
    return not kind.startswith(MEDIA) and (
        "/" not in kind or bool(re.search(r"octet|download|binary|unknown|plain|mp[34]|m4a|ogg", kind))
    )


def seconds(written: str) -> int:
    """From "3725", "62:05", "1:02:05" or "1 h 2 min", or else 0."""
    written = written[:40].strip().lower()
    found = CLOCK.fullmatch(written) or SPELLED.fullmatch(written)
    hours, minutes, rest = map(int, found.groups("0")) if found else (0, 0, 0)
    return hours * 3600 + minutes * 60 + rest


def unsigned(address: str) -> str:
    """Without the signatures that change with each fetch."""
    return _VOLATILE.sub("", address)


def key(address: str) -> str:
    """A short name for a file, which a new signature does not change."""
    bare = re.sub(r"^https?:|[?&]_=[0-9]+|#.*", "", address)  # WordPress numbers its players with `_`
    return sha256(unsigned(bare).encode()).hexdigest()[:16]


def picture_key(address: str) -> str:
    """The same for every size of one picture, as far as its address tells."""
    plain = SIZE.sub("", unquote(unsigned(address)))
    name = PICTURE_NAME.search(plain.partition("?")[0])
    # A name such as "original" is shared by many pictures.
    return name[1] if name and not name[1].isalpha() else plain.partition("//")[2].rstrip("?&")
