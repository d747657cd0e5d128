"""Articles as a list shows them to one reader."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from typing import NamedTuple

from django.db import connection

from reader.kinds import READ
from reader.models import Event, User
from reader.models.feeds import SAVED_ADDRESSES, feed_name
from reader.models.prepared import Prepared

BATCH = 5000  # below SQLite's limit on parameters
# In SQL, as every list asks, and the ORM takes three times as long. A reader's copy has the version shown.
_ARTICLES = """
    SELECT a.id, coalesce(c.title, a.title), a.link,
        coalesce(c.summary, CASE WHEN a.purged THEN '' ELSE a.summary END),
        coalesce(c.image, CASE WHEN a.purged THEN '' ELSE a.image END),
        a.author, coalesce(c.minutes, a.minutes), a.duration, a.published, a.feed_id,
        a.purged AND c.id IS NULL, a.subject, s.title, f.title, f.url, a.features
    FROM reader_article a JOIN reader_feed f ON f.id = a.feed_id
    LEFT JOIN reader_copy c ON c.article_id = a.id AND c.user_id = %s
    LEFT JOIN reader_subscription s ON s.feed_id = a.feed_id AND s.user_id = %s
    WHERE a.id IN ({})"""
_marks = Prepared(
    lambda user, ids: Event.objects.filter(user=user, article__in=ids).values_list("article", "kind")
)


class Preview(NamedTuple):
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
    events: frozenset[str]  # the kinds of the reader's; either way of being read counts as both
    is_address: bool  # saved by its address, and from no feed

    @property
    def says_more(self) -> bool:
        """Whether its summary is more than its title again."""
        return bool(self.summary) and not self.summary.startswith(self.title.rstrip("…"))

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
    for article, kind in _marks.rows(user.pk, ids):
        events[article].update(READ if kind in READ else [kind])
    with connection.cursor() as cursor:
        cursor.execute(_ARTICLES.format(", ".join(["%s"] * len(ids))), [user.pk, user.pk, *ids])
        rows = cursor.fetchall()
    for pk, *shown, published, feed_id, purged, subject, own_title, title, url, features in rows:
        outlet = f"\n{features}".partition("\noutlet:")[2].partition("\n")[0]
        stored = pk, *shown, published.replace(tzinfo=UTC), feed_id, bool(purged), subject
        derived = feed_name(own_title, title, url), outlet, frozenset(events[pk]), url == SAVED_ADDRESSES
        yield Preview._make(stored + derived)
