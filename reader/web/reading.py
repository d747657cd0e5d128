"""What an article's page shows around its text: a subtitle, players, photos and files."""

import re
from typing import NamedTuple

from reader.articles.copies import Version
from reader.articles.previews import Preview
from reader.parse import files
from reader.parse.media import ICON, TRACKER
from reader.parse.videos import video_at
from reader.text.plain import letters
from reader.web.prose import Prose, parsed, sources

WORDPRESS = re.compile(r" ?The post .* (?:appeared first|first appeared) on .*")
CUT = 150  # characters; a summary that is longer and ends with … was shortened


class File(NamedTuple):
    url: str
    type: str

    @property
    def medium(self) -> str:
        return self.type.partition("/")[0]

    @property
    def key(self) -> str:
        return files.key(self.url)


class Reading:
    """Nothing is listed that the text shows already."""

    def __init__(self, user_id: int, article: Preview, shown: Version, versions: dict[str, Version]) -> None:
        self.prose = prose = Prose(shown.content, user_id, article.id, article.link)
        self.subtitle = _subtitle(shown, versions)
        video = video_at(article.link)
        self.video = (
            prose.offer(video, article.link, shown.image) if video and video.path not in prose.videos else ""
        )
        attached = [
            File(each["url"], files.type_of(each["url"], each["type"]))
            for each in shown.enclosures
            if each.get("role") != files.SPARE
        ]
        if video:  # whose player has the same recording and picture
            attached = [file for file in attached if file.medium == "audio" or file.type == "application/pdf"]
        # A page's text may lack a player that the feed's text has, and which may be playing just now.
        playable = [file for file in attached if file.medium in ("audio", "video")]
        playable += _players_in(versions["feed"]) if versions.get("feed", shown) is not shown else []
        distinct = {file.key: file for file in playable}
        self.players = [file for key, file in distinct.items() if key not in prose.recordings]
        self.photos = _photos(attached, "" if video else shown.image, prose)
        self.others = [
            file
            for file in attached
            if file.medium not in files.MEDIA and file.url.replace("&", "&amp;") not in shown.content
        ]


def _players_in(version: Version) -> list[File]:
    players = parsed(version.content).iter("audio", "video")
    return [File(address, player.tag) for player in players for address in sources(player)[:1]]


def _photos(attached: list[File], lead: str, prose: Prose) -> list[str]:
    """A feed that attaches one picture to an illustrated text has chosen a thumbnail from it."""
    photos: dict[str, str] = {}
    for file in attached:
        if file.medium == "image" and not ICON.search(file.url) and not TRACKER.search(file.url):
            photos.setdefault(files.picture_key(file.url), file.url)
    if prose.is_illustrated and len(photos) < 2:
        return []
    photos = photos or {files.picture_key(lead): lead}
    return [url for key, url in photos.items() if url and key not in prose.pictures]


def _subtitle(shown: Version, versions: dict[str, Version]) -> str:
    """The summary, unless it was cut short or repeats the headline or a text, as an excerpt does."""
    subtitle = WORDPRESS.sub("", shown.summary)
    summary = letters(subtitle)
    if not summary or (len(subtitle) > CUT and subtitle.endswith("…")):
        return ""
    texts = letters(" ".join([shown.title, *(version.text[:20_000] for version in versions.values())]))
    pieces = [summary[at : at + 20] in texts for at in range(0, max(len(summary) - 19, 1), 10)]
    return "" if all(pieces[:2]) or sum(pieces) * 2 > len(pieces) else subtitle
