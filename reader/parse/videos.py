"""The addresses of videos on YouTube, Vimeo and PeerTube, and of their players."""

import re
from typing import NamedTuple
from urllib.parse import parse_qsl, urlencode

from reader.parse.files import seconds

YOUTUBE = re.compile(
    r"https?://(?:youtu\.be/|(?:www\.|m\.)?youtube(?:-nocookie)?\.com/"
    r"(?:watch\?(?:[^#]*&)?v=|(?:embed|shorts|live|v)/))([\w-]{11})(?![\w-])",
    re.A,
)
PLAYLIST = "videoseries"  # in place of a video's id
VIMEO = re.compile(
    r"https?://(?:www\.|player\.)?vimeo\.com/(?:video/|channels/[\w-]+/)?([0-9]+)(?:/([0-9a-f]+))?/?(?:[?#]|$)"
)
# Any host may run PeerTube. Its ids are UUIDs, or the same in 22 characters of base 58.
PEERTUBE = re.compile(
    r"(https?://([a-z0-9.-]+)(?::[0-9]+)?)/(?:w|videos/(?:watch|embed))/"
    r"([0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}|[1-9a-km-zA-HJ-NP-Z]{22})/?(?:[?#]|$)"
)


class Video(NamedTuple):
    site: str  # its name, to show
    origin: str  # of its player
    path: str
    query: str

    @property
    def player(self) -> str:
        return f"{self.origin}{self.path}?{self.query}"


def page_of(address: str) -> str:
    """A YouTube player's page, as the player refuses to open by itself. Any other address stays."""
    if not (found := YOUTUBE.match(address)) or found[1] == PLAYLIST:
        return address
    given, start = _options(address)
    return "https://www.youtube.com/watch?" + _query(v=found[1], t=start, list=given.get("list"))


def video_at(address: str) -> Video | None:
    given, start = _options(address)
    if found := YOUTUBE.match(address):
        options = _query(autoplay=1, start=start, list=given.get("list"))
        return Video("YouTube", "https://www.youtube-nocookie.com", f"/embed/{found[1]}", options)
    if found := VIMEO.match(address):
        options = _query(autoplay=1, dnt=1, h=found[2] or given.get("h"))  # `h` opens an unlisted video
        return Video("Vimeo", "https://player.vimeo.com", f"/video/{found[1]}", options)
    if found := PEERTUBE.match(address):
        options = _query(autoplay=1, p2p="0", start=start)  # or other viewers learn the reader's address
        return Video(found[2], found[1], f"/videos/embed/{found[3]}", options)
    return None


def _options(address: str) -> tuple[dict[str, str], int]:
    """Those in its query and fragment, and the second at which to start."""
    given = dict(parse_qsl(address.replace("#", "?").partition("?")[2].replace("?", "&")))
    return given, seconds(given.get("t") or given.get("start", ""))


def _query(**values: object) -> str:
    return urlencode({name: value for name, value in values.items() if value})
