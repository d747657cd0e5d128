"""Adds an archive to an account. Where the two disagree, the account wins.

It is written in portions, so that other writers are not kept waiting. An article and its events go in the
same one, and what is here already is recognised, so an interrupted merge can be run again.
"""

import re
from collections import Counter
from datetime import datetime
from typing import Any

from django.db.models import Exists, F, OuterRef
from django.utils import timezone

from reader.feeds.sanitise import text_of
from reader.ingest import copies, sql
from reader.ingest.copies import Version
from reader.ingest.stories import group_for
from reader.models import Adjustment, Article, Body, Copy, Event, Feed, Mute, Shelf, StoryMember, User
from reader.portability.archive import Archive
from reader.portability.placing import HEAD_START, Placed, place
from reader.portability.records import AdjustmentRecord, Header, PurgedArticle, WholeArticle
from reader.shelf.events import REPLACES
from reader.similarity import vectors
from reader.writing import portions, turn

_COPIED = ("guid", "digest", "fingerprint", "link", "title", "author", "minutes", "published", "first_seen")
_WITH_ID = re.compile(r"(?:pin:)?(source|similar|unlike):(\d+)")


def merge(user: User, archive: Archive) -> Counter[str]:
    """Returns how many of each thing are new."""
    return _Merge(user, archive).run()


class _Merge:
    def __init__(self, user: User, archive: Archive) -> None:
        self.user, self.archive = user, archive
        self.new = Counter(
            dict.fromkeys(("feed", "article", "text", "save", "mark", "adjustment", "mute"), 0)
        )
        # These three go by the archive's ids.
        self.feeds: dict[int, Placed] = {}
        self.articles: dict[int, int] = {}
        self.stories: dict[int, int] = {}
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
        bodies = {record.id: _body(record) for record in new if isinstance(record, WholeArticle)}
        with turn():
            revisions = dict(
                feeds.order_by("pk").select_for_update(no_key=True).values_list("pk", "revision")
            )
            if changed := {
                n for n, each in placed.items() if revisions.get(each.feed.pk) != each.feed.revision
            }:
                return changed
            self._fetch_new_feeds_at(timezone.now() + HEAD_START)
            feeds.update(revision=F("revision") + 1)
            for each in placed.values():
                each.feed.revision += 1
            Shelf.objects.filter(user=self.user).outdate()
            ids = sql.insert(Article, [self._article(record) for record in new])
            added = {record.id: pk for record, pk in zip(new, ids, strict=True)}
            self.articles |= {
                each.id: added.get(each.id) or placed[each.feed_id].here[each.id] for each in portion
            }
            sql.insert(Body, [body | {"article_id": added[number]} for number, body in bodies.items()])
            self._add_events(portion)
            whole = [record for record in portion if isinstance(record, WholeArticle)]
            revised = {*self._add_copies(whole, added), *self._add_stories(portion)}.difference(ids)
            revision = Feed.objects.filter(pk=OuterRef("feed")).values("revision")
            Article.objects.filter(pk__in=revised).update(revision=revision)
            if new:
                self._count_as_grouped(new)
        self.new["article"] += len(new)
        # Vectors can be made again, and their lock must not be taken while shelves are locked.
        vectors.load({added[record.id]: record.embedding for record in new})
        return set()

    def _article(self, record: PurgedArticle) -> dict[str, Any]:
        feed, whole = self.feeds[record.feed_id].feed, isinstance(record, WholeArticle)
        text = _versions(record)[-1] if isinstance(record, WholeArticle) else Version(record.title)
        return {name: getattr(record, name) for name in _COPIED} | {
            "feed_id": feed.pk,
            "owner_id": None if feed.owner_id else self.user.pk,
            "revision": feed.revision,
            "title": text.title,
            "summary": text.summary,
            "image": text.image,
            "features": "\n".join(record.features),
            "unlisted_at": None if record.listed else record.first_seen,
            "purged": not whole,
        }

    def _add_events(self, portion: list[PurgedArticle]) -> None:
        events = Event.ever.filter(user=self.user, article__in=[self.articles[each.id] for each in portion])
        had = set(events.filter(withdrawn=None).values_list("article", "kind"))
        had |= {(article, other) for article, kind in had for other in REPLACES.get(kind, [])}
        gone = {
            (row[0], row[1]): row[2]
            for row in events.exclude(withdrawn=None).values_list("article", "kind", "pk")
        }
        new: dict[tuple[int, str], dict[str, Any]] = {}
        for record in portion:
            pk = self.articles[record.id]
            for kind in record.withdrawn:
                if (pk, kind) not in gone:
                    new[pk, kind] = {
                        "at": record.first_seen,
                        "teaches": False,
                        "rank": None,
                        "withdrawn": record.first_seen,
                    }
            for event in self.archive.events.get(record.id, []):
                new[pk, event.kind] = {
                    "at": event.at,
                    "teaches": event.teaches,
                    "rank": event.rank,
                    "withdrawn": None,
                }
        new = {key: columns for key, columns in new.items() if key not in had}
        events.filter(pk__in=[gone[key] for key in new if key in gone]).delete()
        sql.insert(
            Event,
            [
                each | {"user_id": self.user.pk, "article_id": pk, "kind": kind}
                for (pk, kind), each in new.items()
            ],
        )
        self.new.update(
            "save" if kind == Event.Kind.SAVED else "mark"
            for (_, kind), each in new.items()
            if not each["withdrawn"]
        )

    def _add_copies(self, records: list[WholeArticle], added: dict[int, int]) -> list[int]:
        """Whatever text the file has and the article's body lacks goes into the reader's copy."""
        wanted = {
            self.articles[each.id]: each
            for each in records
            if each.id not in added or each.newer or each.full_content
        }
        listed = copies.listed_versions(wanted)
        own = {copy.article_id: copy for copy in self.user.copies.filter(article__in=wanted)}
        keeping = Event.ever.filter(user=self.user, article__in=wanted, kind__in=Event.KEEPING)
        kept, changed = set(keeping.values_list("article", flat=True)), []
        for pk, record in wanted.items():
            copy, body = (
                own.get(pk) or Copy(user=self.user, article_id=pk, title=record.title),
                listed.get(pk),
            )
            versions = _versions(record) if pk in kept else []
            if body and len(versions) == 1 and len(text_of(record.content)) < len(text_of(body.content)):
                versions = []  # such as another reader's excerpt
            held = [copies.hold(copy, each) for each in versions if not (body and each.is_within(body))]
            if fetched := bool(record.full_content and not copy.full_content):
                copy.full_content = record.full_content
            if any(held) or fetched:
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
        sql.insert(StoryMember, [{"user_id": self.user.pk, "article_id": pk, "story": new[pk]} for pk in ids])
        return ids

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
            with turn():
                Shelf.objects.filter(user=user).outdate()
                Adjustment.objects.bulk_create(adjustments, ignore_conflicts=True)
                Mute.objects.bulk_create(mutes, ignore_conflicts=True)
        self.new.update(Counter(adjustment=user.adjustments.count(), mute=user.mutes.count()) - before)

    def _add_preferences(self, header: Header) -> None:
        """In an account that is in use, a preference that has its default value may have been chosen too."""
        user = self.user
        if user.subscriptions.exists() or user.events.exists():
            return
        unset = [
            name
            for name in ("time_zone", "show_counts", "learning")
            if getattr(user, name) == getattr(User(), name)
        ]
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
    return len(record.full_content) + sum(len(version.content) for version in _versions(record))


def _rekeyed(key: str, feeds: dict[int, int], articles: dict[int, int]) -> str | None:
    """The key with the new id of the feed or article that it names, or None if that has no new id."""
    if not (match := _WITH_ID.fullmatch(key)):
        return key
    new = (feeds if match[1] == "source" else articles).get(int(match[2]))
    return f"{key[: match.start(2)]}{new}" if new else None
