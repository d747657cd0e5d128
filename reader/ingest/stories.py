"""Sorts each reader's new articles into stories, comparing them with that reader's articles alone.

Words are compared straight after a refresh. Vectors come later, and also give the loose groups.
"""

from collections import defaultdict
from collections.abc import Collection, Container, Iterator
from datetime import UTC, datetime, timedelta
from typing import Any

from django.db.models import Count, F, Max, QuerySet

from reader.articles.events import record_all
from reader.ingest.due import UNGROUPED
from reader.models import Article, Feed, Kinship, Shelf, StoryMember, Subscription, User, writing
from reader.models.articles import Epoch, compared_for, kin_for, story_for
from reader.models.embeddings import Embedding
from reader.models.outdating import Wait, revise_for
from reader.models.writing import CHARACTERS, ROWS, portions, turn
from reader.subscriptions.strays import read_elsewhere
from reader.text.headlines import ALONE, WINDOW, Headline

RECENT = 7 * 24 * 3600  # seconds: a feed's archive is not compared with everything stored since
BATCH = 10_000  # values a query
ARTICLES_A_RUN = 3000  # of one reader, compared by their vectors
MEASURED_MODEL = "all-minilm-l6-v2"  # another model's cosines are on another scale

Places = dict[Headline, tuple[int, int]]  # a story and a loose group

# `Encoder.since` and the shelf's version when each reader last had nothing to compare. It saves queries.
_idle: dict[int, tuple[datetime, int]] = {}


def group_stories() -> None:
    for user in User.objects.filter(pk__in=Subscription.objects.filter(UNGROUPED).values("user")):
        group_for(user)


def group_for(user: User, also: Collection[int] = ()) -> None:
    """`also` are new articles of feeds that the reader may not follow.

    This matches outside any transaction, and starts again if another worker got there first.
    """
    while True:
        grouped = dict(user.subscriptions.filter(UNGROUPED).values_list("feed", "grouped"))
        arrived = Article.objects.delivered_to(user).filter(
            feed__in=grouped, feed__subscriptions__user=user, pk__gt=F("feed__subscriptions__grouped")
        )
        writer = _Writer(user)
        new = _headlines(user, arrived, None)
        for ids in _batches(also):
            new |= _headlines(user, Article.objects.filter(pk__in=ids), None)
        if not new:
            return
        if read := read_elsewhere(user, arrived):
            record_all(user, read, "skipped")
        from reader.text.stories import regroup  # which loads numpy

        headlines = _with_neighbours(user, new)
        stories = regroup(sorted(headlines.values(), key=lambda headline: headline.id))
        moved = _with_kin(headlines.values(), stories)
        newest = {each.feed: each.id for _, each in sorted(new.items())}
        *earlier, last = [dict(each) for each in portions(moved.items(), lambda _: 0)] or [{}]
        saved = all(writer.save_words(each, grouped, {}) for each in earlier)
        if saved and writer.save_words(last, grouped, newest):
            return


def group_by_vectors() -> None:
    """Take in the vectors that have arrived. A new vector or subscription raises its reader's version."""
    from reader.similarity import vectors  # which loads numpy

    if not (encoder := vectors.current()) or MEASURED_MODEL not in encoder.name.lower():
        return
    for pk, version in list(Shelf.objects.values_list("user", "version")):
        if _idle.get(pk) != (encoder.since, version):
            for user in User.objects.filter(pk=pk):
                if not _compare_some(user):
                    _idle[pk] = encoder.since, version


def _compare_some(user: User) -> bool:
    """Whether any may be left for the next run, as when another worker has changed the groups meanwhile."""
    from reader.text.likeness import regroup_by_vectors

    articles = Article.objects.delivered_to(user).filter(purged=False).order_by("-published", "-pk")
    if not (latest := articles.values_list("published", flat=True).first()):
        return False
    since = min(latest, datetime.now(UTC)) - timedelta(seconds=RECENT)
    due = articles.filter(~compared_for(user), published__gte=since, embedding__isnull=False)
    if not (ids := set(due.values_list("pk", flat=True)[:ARTICLES_A_RUN])):
        return False
    with turn():
        Kinship.objects.filter(user=user, kin=ALONE, article__published__lt=since).delete()
    writer = _Writer(user)
    if not (new := _headlines(user, Article.objects.filter(pk__in=ids), ALONE)):
        return True
    headlines = _with_neighbours(user, new)
    ordered = sorted(headlines.values(), key=lambda headline: headline.id)
    places = {pk: (each.story or ALONE, each.kin) for pk, each in new.items()}
    places |= regroup_by_vectors(ordered, _english_vectors(headlines), ids)
    # A group is written whole, so that an interrupted run does not leave it split.
    groups: dict[int, Places] = defaultdict(dict)
    for pk, (story, kin) in places.items():
        groups[kin or story or pk][headlines[pk]] = story, kin
    for portion in portions(groups.values(), lambda group: len(group) * CHARACTERS // ROWS):
        if not writer.save_vectors({each: place for group in portion for each, place in group.items()}, ids):
            return True
    return len(ids) == ARTICLES_A_RUN


def _english_vectors(ids: Collection[int]) -> dict[int, bytes]:
    from reader.text.likeness import in_english

    columns = "pk", "vector", "article__feed__language", "article__title", "article__summary"
    return {
        pk: bytes(vector)
        for batch in _batches(ids)
        for pk, vector, *text in Embedding.objects.filter(pk__in=batch).values_list(*columns)
        if in_english(*text)
    }


def _headlines(
    user: User, articles: QuerySet[Article], otherwise: int | None, but: Container[int] = ()
) -> dict[int, Headline]:
    columns = ("id", "feed", Epoch("published"), "link", "title", "feed__language")
    rows = (
        row for row in articles.values_list(*columns, story_for(user), kin_for(user)) if row[0] not in but
    )
    return {row[0]: Headline(*row[:-2], row[-2] or otherwise, row[-1] or ALONE) for row in rows}  # type: ignore[call-arg]


def _with_neighbours(user: User, new: dict[int, Headline]) -> dict[int, Headline]:
    """With the articles that are near in time or have the same link, and the rest of their groups."""
    articles, found = Article.objects.visible_to(user), dict(new)

    def add(some: QuerySet[Article]) -> None:
        found.update(_headlines(user, some, ALONE, but=found))

    times = [headline.published for headline in new.values()]
    span = max(min(times), max(times) - RECENT) - WINDOW, max(times) + WINDOW
    add(articles.filter(published__range=[datetime.fromtimestamp(end, UTC) for end in span]))
    for links in _batches({headline.link for headline in new.values()} - {""}):
        add(articles.linking_to(links))
    for stories in _batches({headline.story for headline in found.values()} - {ALONE, None}):
        add(
            articles.filter(pk__in=StoryMember.objects.filter(user=user, story__in=stories).values("article"))
        )
    for groups in _batches({headline.kin for headline in found.values()} - {ALONE}):
        add(articles.filter(pk__in=Kinship.objects.filter(user=user, kin__in=groups).values("article")))
    return found


def _with_kin(headlines: Collection[Headline], stories: dict[int, int]) -> Places:
    """Where the new `stories` move each headline. One that joins a story joins its loose group too."""
    story_of = {each: stories.get(each.id, each.story or ALONE) for each in headlines}
    kin: dict[int, int] = {}
    for each, story in story_of.items():
        if story and each.kin:
            kin[story] = min(each.kin, kin.get(story, each.kin))
    places = {each: (story, kin.get(story, each.kin)) for each, story in story_of.items()}
    return {each: place for each, place in places.items() if place != (each.story or ALONE, each.kin)}


class _Writer:
    """Writes what was worked out from a reader's groups, unless another worker has changed them since."""

    def __init__(self, user: User) -> None:
        self.user = user
        self.stamp = self._stamp()

    def _stamp(self) -> list[dict[str, Any]]:
        """Rows are replaced and never updated, so any change shows in their count or their highest id."""
        tables = StoryMember.objects.filter(user=self.user), Kinship.objects.filter(user=self.user)
        return [rows.aggregate(Count("pk"), Max("pk")) for rows in tables]

    def save_words(self, places: Places, grouped: dict[int, int], newest: dict[int, int]) -> bool:
        """`grouped` is each feed's `Subscription.grouped` as it was read, and `newest` what it becomes."""
        with turn():
            places = self._lock(places)
            followed = self.user.subscriptions.filter(feed__in=grouped)
            if dict(followed.values_list("feed", "grouped")) != grouped or self._stamp() != self.stamp:
                return False
            for feed in grouped.keys() & newest.keys():
                last = max(newest[feed], grouped[feed])
                writing.update(Subscription, {"grouped": last}, user_id=self.user.pk, feed_id=feed)
            self._write(places, set())
        return True

    def save_vectors(self, places: Places, compared: set[int]) -> bool:
        with turn():
            places = self._lock(places)
            if self._stamp() != self.stamp:
                return False
            self._write(places, compared)
        return True

    def _lock(self, places: Places) -> Places:
        """Returns the places of the articles whose feeds still exist."""
        feeds = Feed.objects.filter(pk__in={headline.feed for headline in places})
        locked = set(feeds.order_by("pk").select_for_update(no_key=True).values_list("pk", flat=True))
        Shelf.objects.select_for_update(no_key=True).filter(user=self.user).exists()  # one grouping at a time
        return {headline: place for headline, place in places.items() if headline.feed in locked}

    def _write(self, places: Places, compared: set[int]) -> None:
        user = self.user.pk
        if moved := [each for each, place in places.items() if place != (each.story or ALONE, each.kin)]:
            revise_for(user, {each.feed for each in moved}, [each.id for each in moved], wait=Wait.MODEL)
        stories = {each.id: places[each][0] for each in moved}
        StoryMember.objects.filter(user=user, article__in=stories).delete()
        members = [{"user_id": user, "article_id": pk, "story": s} for pk, s in stories.items() if s]
        writing.insert(StoryMember, members)

        kin = {each.id: k for each, (_, k) in places.items() if k != each.kin or each.id in compared}
        old = Kinship.objects.filter(user=user, article__in=kin)
        compared = compared.union(old.filter(compared=True).values_list("article", flat=True))
        old.delete()
        rows = [
            {"user_id": user, "article_id": pk, "kin": k, "compared": pk in compared} for pk, k in kin.items()
        ]
        writing.insert(Kinship, rows)
        self.stamp = self._stamp()


def _batches(values: Collection[Any]) -> Iterator[list[Any]]:
    ordered = sorted(values)
    return (ordered[start : start + BATCH] for start in range(0, len(ordered), BATCH))
