"""Articles as a list shows them to one reader."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime

from django.db.models import OuterRef, Subquery

from reader.kinds import READ
from reader.models import Article, Copy, Event, Subscription, User
from reader.models.feeds import SAVED_ADDRESSES, feed_name

BATCH = 5000  # below SQLite's limit on parameters
_COLUMNS = (
    "id",
    "title",
    "link",
    "summary",
    "image",
    "author",
    "minutes",
    "duration",
    "published",
    "feed",
    "purged",
    "subject",
)
_OWN = ("title", "summary", "image", "minutes")  # these follow the version that the reader is shown


@dataclass(frozen=True, slots=True)
class Preview:
    id: int
    title: str
    link: str
    summary: str
    image: str
    author: str
    minutes: int
    duration: int  # of its sound or video, in seconds
    published: datetime
    feed_id: int
    purged: bool
    subject: str
    feed: str  # the reader's name for it
    outlet: str
    events: set[str]  # the kinds of the reader's; either way of being read counts as both
    is_address: bool  # saved by its address, and from no feed

    @property
    def lacks_text(self) -> bool:
        return self.is_address and not self.minutes


def previews_of(user: User, ids: Sequence[int]) -> list[Preview]:
    """In the order of `ids`, which the caller knows that the reader may see."""
    found = {
        preview.id: preview
        for at in range(0, len(ids), BATCH)
        for preview in _load(user, ids[at : at + BATCH])
    }
    return [found[pk] for pk in ids if pk in found]


def _load(user: User, ids: Sequence[int]) -> Iterator[Preview]:
    events: dict[int, set[str]] = defaultdict(set)
    for article, kind in Event.objects.filter(user=user, article__in=ids).values_list("article", "kind"):
        events[article].update(READ if kind in READ else [kind])
    own = Copy.objects.filter(user=user, article__in=ids).values("article", *_OWN)
    copies = {copy["article"]: copy for copy in own}
    name = Subquery(Subscription.objects.filter(user=user, feed=OuterRef("feed")).values("title"))
    for row in Article.objects.filter(pk__in=ids).values(
        *_COLUMNS, "feed__title", "feed__url", "features", name=name
    ):
        if row["purged"]:
            row |= {"summary": "", "image": ""}
        if copy := copies.get(row["id"]):
            row |= copy | {"purged": False}
        outlet = next((line[7:] for line in row["features"].split("\n") if line.startswith("outlet:")), "")
        feed = feed_name(row["name"], row["feed__title"], row["feed__url"])
        derived = feed, outlet, events[row["id"]], row["feed__url"] == SAVED_ADDRESSES
        yield Preview(*(row[column] for column in _COLUMNS), *derived)  # type: ignore[call-arg]
