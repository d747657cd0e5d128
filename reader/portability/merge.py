"""Adds an archive to an account. Where the two disagree, the account wins.

It is written in portions, so that other writers are not kept waiting. An article and its events go in the
same one, and what is here already is recognised, so an interrupted merge can be run again.
"""

from collections import Counter
from datetime import datetime
from typing import Any

from django.db.models import Exists, OuterRef
from django.utils import timezone
from msgspec.structs import asdict

from reader.articles import copies, tags, visits
from reader.articles.copies import Version
from reader.ingest.stories import group_for
from reader.kinds import EVENTS, KEEPING_TEXT, innermost, kind_of
from reader.models import (
    Adjustment,
    Article,
    Body,
    Copy,
    Event,
    Feed,
    KeptSearch,
    Kinship,
    Mute,
    Playback,
    StoryMember,
    User,
)
from reader.models.outdating import changing, revise_for
from reader.models.writing import insert, portions, turn
from reader.parse.html import text_of
from reader.portability.archive import Archive
from reader.portability.placing import HEAD_START, Destination, place
from reader.portability.records import (
    PREFERENCES,
    AdjustmentRecord,
    EventRecord,
    Header,
    PurgedArticle,
    WholeArticle,
)
from reader.similarity import vectors

_COPIED = (
    *("guid", "digest", "fingerprint", "link", "title", "author"),
    *("minutes", "duration", "comments", "published", "first_seen"),
)


def merge(user: User, archive: Archive) -> Counter[str]:
    """Returns how many of each thing are new."""
    return _Merge(user, archive).run()


class _Merge:
    def __init__(self, user: User, archive: Archive) -> None:
        self.user, self.archive = user, archive
        self.new = Counter(
            dict.fromkeys(("feed", "article", "text", "save", "mark", "tag", "adjustment", "mute"), 0)
        )
        # These four go by the archive's ids.
        self.feeds: dict[int, Destination] = {}
        self.articles: dict[int, int] = {}
        self.stories: dict[int, int] = {}
        self.kin: dict[int, int] = {}
        self.ungrouped: list[int] = []

    def run(self) -> Counter[str]:
        self._add_preferences(self.archive.header)
        for number in self.archive.feeds:
            self._place(number)
        for portion in portions(self.archive.articles(), _characters):
            while changed := self._add(portion):
                for number in changed:
                    self._place(number)
        self._add_settings()
        self._add_searches()
        group_for(self.user, self.ungrouped)
        self._fetch_new_feeds_at(timezone.now())
        return self.new

    def _fetch_new_feeds_at(self, moment: datetime) -> None:
        new = Feed.objects.filter(owner=self.user, fetched_at=None, next_fetch_at__isnull=False)
        new.update(next_fetch_at=moment)

    def _place(self, number: int) -> None:
        self.feeds[number] = place(self.user, self.archive.feeds[number], self.archive.traits[number])
        self.new["feed"] += self.feeds[number].subscribed

    def _add(self, portion: list[PurgedArticle]) -> set[int]:
        """Writes all of it, or returns the feeds that have changed since they were compared with the file."""
        placed = {record.feed_id: self.feeds[record.feed_id] for record in portion}
        feeds = Feed.objects.filter(pk__in={each.feed.pk for each in placed.values()})
        new = [record for record in portion if record.id not in placed[record.feed_id].here]
        bodies = {each.id: _body(each) for each in new if isinstance(each, WholeArticle) and not each.purged}
        with turn():
            locked = feeds.order_by("pk").select_for_update(no_key=True)
            revisions = dict(locked.values_list("pk", "revision"))
            changed = {n for n, each in placed.items() if revisions.get(each.feed.pk) != each.feed.revision}
            if changed:
                return changed
            self._fetch_new_feeds_at(timezone.now() + HEAD_START)
            for each in placed.values():
                each.feed.revision += 1  # as `revise_for` will have it
            with changing(self.user.pk) as version:
                ids = insert(Article, [self._article(record) for record in new])
                added = {record.id: pk for record, pk in zip(new, ids, strict=True)}
                for record in portion:
                    self.articles[record.id] = added.get(record.id) or placed[record.feed_id].here[record.id]
                insert(Body, [body | {"article_id": added[number]} for number, body in bodies.items()])
                self._add_events(portion, version)
                self._add_playbacks(portion)
                self.new["tag"] += tags.attach(self.user, {self.articles[r.id]: r.tags for r in portion})
                visits.add_earlier(self.user, {self.articles[each.id]: each.shown for each in portion})
                whole = [record for record in portion if isinstance(record, WholeArticle)]
                revised = {
                    *self._add_copies(whole, added),
                    *self._add_stories(portion),
                    *self._add_kin(portion),
                }
                revise_for(self.user.pk, revisions, revised.difference(ids))
            if new:
                self._count_as_grouped(new)
        self.new["article"] += len(new)
        # Vectors can be made again, and their lock must not be taken while shelves are locked.
        vectors.load({added[record.id]: record.embedding for record in new})
        return set()

    def _article(self, record: PurgedArticle) -> dict[str, Any]:
        feed = self.feeds[record.feed_id].feed
        text = _versions(record)[-1] if isinstance(record, WholeArticle) else Version(record.title)
        return {name: getattr(record, name) for name in _COPIED} | {
            "feed_id": feed.pk,
            "owner_id": None if feed.owner_id else self.user.pk,
            "revision": feed.revision,
            "title": text.title,
            "summary": text.summary,
            "image": text.image,
            "features": "\n".join(record.features),
            "subject": record.subject,
            "unlisted_at": None if record.listed else record.first_seen,
            "purged": not isinstance(record, WholeArticle) or record.purged,
        }

    def _add_events(self, portion: list[PurgedArticle], version: int) -> None:
        events = Event.ever.filter(user=self.user, article__in=[self.articles[each.id] for each in portion])
        had = set(events.filter(withdrawn=None).values_list("article", "kind"))
        had |= {(article, other) for article, kind in had for other in EVENTS[kind].replaces}
        gone = {
            row[1:]: row[0] for row in events.exclude(withdrawn=None).values_list("pk", "article", "kind")
        }
        new: dict[tuple[int, str], tuple[EventRecord, datetime | None]] = {}  # and when it was withdrawn
        for record in portion:
            pk, long_ago = self.articles[record.id], record.first_seen
            for kind in record.withdrawn:
                if (pk, kind) not in gone:
                    new[pk, kind] = EventRecord(record.id, kind, long_ago, teaches=False), long_ago
            new |= {(pk, event.kind): (event, None) for event in self.archive.events.get(record.id, [])}
        rows = [
            {name: getattr(event, name) for name in ("kind", "at", "teaches", "rank", "reopened")}
            | {"article_id": pk, "user_id": self.user.pk, "version": version, "withdrawn": withdrawn}
            for (pk, kind), (event, withdrawn) in new.items()
            if (pk, kind) not in had
        ]
        events.filter(pk__in=[gone[key] for key in (new.keys() - had) & gone.keys()]).delete()
        insert(Event, rows)
        self.new.update("save" if row["kind"] == "saved" else "mark" for row in rows if not row["withdrawn"])

    def _add_playbacks(self, portion: list[PurgedArticle]) -> None:
        playbacks = [
            Playback(user=self.user, article_id=self.articles[record.id], **asdict(played))
            for record in portion
            for played in record.played
        ]
        Playback.objects.bulk_create(playbacks, ignore_conflicts=True)

    def _add_copies(self, records: list[WholeArticle], added: dict[int, int]) -> list[int]:
        """Whatever text the file has and the article's body lacks goes into the reader's copy."""
        wanted = {
            self.articles[each.id]: each
            for each in records
            if each.id not in added or each.purged or each.newer or each.full_content or each.refetched
        }
        listed = copies.listed_versions(wanted)
        own = {copy.article_id: copy for copy in self.user.copies.filter(article__in=wanted)}
        keeping = Event.ever.filter(user=self.user, article__in=wanted, kind__in=KEEPING_TEXT)
        kept, changed = set(keeping.values_list("article", flat=True)), []
        for pk, record in wanted.items():
            copy = own.get(pk) or Copy(user=self.user, article_id=pk, title=record.title)
            versions, body = _versions(record) if pk in kept else [], listed.get(pk)
            had = copies.from_the_feed(copy, body)
            held = [copies.hold(copy, each) for each in versions if not any(map(each.is_within, had))]
            if copies.add_fetched(copy, [record.full_content, *record.refetched]) or any(held):
                changed.append(copies.indexed(copy, body))
                self.new["text"] += record.id not in added
        copies.save(changed)
        return [copy.article_id for copy in changed]

    def _add_stories(self, records: list[PurgedArticle]) -> list[int]:
        members = StoryMember.objects.filter(
            user=self.user, article__in=[self.articles[each.id] for each in records]
        )
        had, new = dict(members.values_list("article", "story")), {}
        for record in records:
            if record.story:
                pk = self.articles[record.id]
                new[pk] = self.stories.setdefault(record.story, had.get(pk, pk))
        ids = sorted(new.keys() - had.keys())
        insert(StoryMember, [{"user_id": self.user.pk, "article_id": pk, "story": new[pk]} for pk in ids])
        return ids

    def _add_kin(self, records: list[PurgedArticle]) -> list[int]:
        known = {self.articles[each.id]: each for each in records if each.kin or each.compared}
        had = dict(Kinship.objects.filter(user=self.user, article__in=known).values_list("article", "kin"))
        rows = []
        for pk, record in known.items():
            kin = record.kin and self.kin.setdefault(record.kin, had.get(pk) or pk)
            if pk not in had:
                rows.append(
                    {"user_id": self.user.pk, "article_id": pk, "kin": kin, "compared": record.compared}
                )
        insert(Kinship, rows)
        return [row["article_id"] for row in rows if row["kin"]]

    def _count_as_grouped(self, new: list[PurgedArticle]) -> None:
        """The file's stories stand, unless the feed had other articles waiting to be grouped."""
        ids = [self.articles[record.id] for record in new]
        self.ungrouped += [pk for pk, record in zip(ids, new, strict=True) if record.story is None]
        waiting = Article.objects.filter(feed=OuterRef("feed"), pk__gt=OuterRef("grouped"), pk__lt=ids[0])
        feeds = {self.feeds[record.feed_id].feed.pk for record in new}
        self.user.subscriptions.filter(~Exists(waiting), feed__in=feeds).update(grouped=ids[-1])

    def _add_settings(self) -> None:
        user, feeds = self.user, {number: placed.feed.pk for number, placed in self.feeds.items()}
        before = Counter(adjustment=user.adjustments.count(), mute=user.mutes.count())
        for portion in portions(self.archive.settings, lambda each: len(each.key)):
            adjustments, mutes = [], []
            for each in portion:
                # A key has no new form if it names something that the reader no longer had.
                if not (key := _rekeyed(each.key, feeds, self.articles)):
                    continue
                if isinstance(each, AdjustmentRecord):
                    adjustments.append(Adjustment(user=user, key=key, value=each.value))
                else:
                    mutes.append(Mute(user=user, key=key, folder=each.folder, until=each.until))
            with turn(), changing(user.pk):
                Adjustment.objects.bulk_create(adjustments, ignore_conflicts=True)
                Mute.objects.bulk_create(mutes, ignore_conflicts=True)
        self.new.update(Counter(adjustment=user.adjustments.count(), mute=user.mutes.count()) - before)

    def _add_searches(self) -> None:
        if new := set(self.archive.searches) - set(self.user.searches.values_list("query", flat=True)):
            with turn(), changing(self.user.pk):
                kept = (KeptSearch(user=self.user, query=query) for query in sorted(new))
                KeptSearch.objects.bulk_create(kept, ignore_conflicts=True)
            self.new["sidebar link"] = len(new)

    def _add_preferences(self, header: Header) -> None:
        """In an account that is in use, a preference that has its default value may have been chosen too."""
        user = self.user
        if user.subscriptions.exists() or user.events.exists():
            return
        unset = [name for name in PREFERENCES if getattr(user, name) == getattr(User(), name)]
        changed = {
            name: getattr(header, name) for name in unset if getattr(header, name) != getattr(user, name)
        }
        User.objects.filter(pk=user.pk).update(**changed)
        vars(user).update(changed)
        self.new["preference"] = len(changed)


def _versions(record: WholeArticle) -> list[Version]:
    return [Version(*(getattr(text, name) for name in Version._fields)) for text in (record, *record.newer)]


def _body(record: WholeArticle) -> dict[str, Any]:
    title, _, _, content, enclosures = _versions(record)[-1]
    return {"title": title, "text": text_of(content), "content": content, "enclosures": enclosures}


def _characters(record: PurgedArticle) -> int:
    if not isinstance(record, WholeArticle):
        return 0
    contents = [record.full_content, *record.refetched, *(version.content for version in _versions(record))]
    return sum(map(len, contents))


def _rekeyed(key: str, feeds: dict[int, int], articles: dict[int, int]) -> str | None:
    """The key with the new id of the feed or article that it names, or None if that has no new id."""
    ids = {"feed": feeds, "article": articles}.get(kind_of(innermost(key)).of)
    if ids is None:
        return key
    start, _, number = key.rpartition(":")
    return f"{start}:{ids[int(number)]}" if int(number) in ids else None
