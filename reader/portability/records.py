"""The records of an export, in the order of the file. Ids mean nothing outside the file that holds them."""

from datetime import datetime
from typing import Annotated, Any, Literal

from msgspec import Meta, Struct

from reader.models import Playback

VERSION = 1

Time = Annotated[datetime, Meta(tz=True)]
Hash = Annotated[int, Meta(ge=-(2**63), le=2**63 - 1)]
Count = Annotated[int, Meta(ge=0, lt=2**31)]


class Header(Struct, tag="whyshelf"):
    version: int
    time_zone: str = ""
    show_counts: bool = True
    learning: bool = True
    mute_in_apps: bool = False
    edition_size: Annotated[int, Meta(ge=5, le=200)] = 25
    layout: Literal["cards", "list"] = "cards"
    open_beside: bool = False
    read_on_scroll: bool = False


PREFERENCES = Header.__struct_fields__[1:]


class FormerFeed(Struct, tag="former_feed", kw_only=True):
    """A feed that the reader does not follow, but has kept articles from."""

    id: int
    url: str
    publisher_title: str = ""
    site: str = ""
    icon: str = ""
    language: Annotated[str, Meta(max_length=35)] = ""
    moved_from: str = ""
    on_the_web: bool = True


class FollowedFeed(FormerFeed, tag="feed", kw_only=True):
    title: str  # as shown
    folder: str = ""
    renamed: bool = True
    paused: bool = False
    full_text: bool = False
    selector: str = ""


class Played(Struct):
    file: Annotated[str, Meta(pattern=r"\A[0-9a-f]{16}\Z")]
    seconds: Annotated[int, Meta(ge=0, le=Playback.LONGEST)]
    speed: Annotated[float, Meta(ge=Playback.SLOWEST, le=Playback.FASTEST)]
    at: Time


class PurgedArticle(Struct, tag="purged_article", kw_only=True):
    id: int
    feed: str = ""  # its address, for other programs
    feed_id: int
    title: str
    link: str
    published: Time
    first_seen: Time
    author: str = ""
    minutes: Count = 0
    duration: Count = 0  # in seconds
    comments: str = ""
    played: list[Played] = []
    shown: list[Time] = []  # when each visit began in which its card was on screen
    tags: list[str] = []  # the reader's own
    features: list[str] = []
    subject: str = ""
    story: int | None = None
    kin: int = 0  # its loose group
    compared: bool = False  # by its vector, with the articles around it
    guid: str = ""
    digest: Hash = 0
    fingerprint: Hash = 0
    listed: bool = False  # still in the feed's file, which spares it a purge
    withdrawn: list[str] = []  # the kinds of event that were taken back
    embedding: dict[str, Any] | None = None  # as in reader.similarity.vectors


class Text(Struct):
    title: str
    summary: str
    image: str
    content: str
    enclosures: list[dict[str, str]]


class WholeArticle(PurgedArticle, tag="article", kw_only=True):
    """With its text as the reader had it."""

    summary: str = ""
    image: str = ""
    content: str
    purged: bool = False  # the text is only the reader's copy
    full_content: str = ""  # from its page
    refetched: list[str] = []  # other texts that its page gave afterwards
    enclosures: list[dict[str, str]] = []
    newer: list[Text] = []  # what the publisher has put in its place, oldest first


class EventRecord(Struct, tag="event"):
    article: int
    kind: str
    at: Time
    teaches: bool = True
    rank: Count | None = None
    reopened: Time | None = None


class AdjustmentRecord(Struct, tag="adjustment"):
    key: str
    value: Annotated[float, Meta(ge=-1e6, le=1e6)]


class MuteRecord(Struct, tag="mute"):
    key: str
    folder: str = ""
    until: Time | None = None


class SearchRecord(Struct, tag="search"):
    query: str


class End(Struct, tag="end"):
    records: int  # before this one


Record = (
    Header
    | FollowedFeed
    | FormerFeed
    | WholeArticle
    | PurgedArticle
    | EventRecord
    | AdjustmentRecord
    | MuteRecord
    | SearchRecord
    | End
)
