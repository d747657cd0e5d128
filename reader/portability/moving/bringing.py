"""Adds what another reader had to an account, a few feeds at a time. It can be run again."""

from collections import Counter, deque
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from datetime import timedelta
from itertools import groupby
from typing import Any, NamedTuple

from django.utils import timezone

from reader.articles import tags
from reader.ingest.children import COUNT, Children
from reader.models import Article, User
from reader.models.feeds import STARRED_ELSEWHERE
from reader.models.writing import portions
from reader.parse import markup
from reader.portability.archive import EARLIEST, Archive
from reader.portability.merge import merge
from reader.portability.moving import routing
from reader.portability.moving.belongings import Belongings, Progress
from reader.portability.moving.items import Item, cleaned
from reader.portability.records import EventRecord, FormerFeed, WholeArticle
from reader.subscriptions.following import Imported, follow_all
from reader.text.numbers import count

FEW = 200  # items that are cleaned sooner than a child process starts
BATCH = 2000  # items a merge, which takes whole feeds


class Report(NamedTuple):
    summary: str  # of the articles
    feeds: Imported | None


class _Portion(NamedTuple):
    url: str
    items: list[Item]
    cleaned: Future[list[tuple[dict[str, Any], bool]]]


def is_quick(user: User, things: Belongings) -> bool:
    return things.count <= FEW and not routing.needs_the_web(user, things)


def bring(user: User, things: Belongings, progress: Progress = lambda *_: None) -> Report:
    moved_from = routing.follow_redirects(user, things, progress)
    feeds = None if things.outlines is None else follow_all(user, things.outlines)
    routing.match_by_link(user, things, progress)
    articles = _Articles(user, things, moved_from)
    articles.add_all(progress)
    return Report(articles.summary(), feeds)


class _Articles:
    def __init__(self, user: User, things: Belongings, moved_from: dict[str, str]) -> None:
        self.user, self.things, self.moved_from = user, things, moved_from
        self.folders = dict(user.subscriptions.values_list("feed__url", "folder"))
        self.now, self.done = timezone.now(), 0
        self.seen: Counter[str] = Counter()
        self.new: Counter[str] = Counter()

    def add_all(self, progress: Progress) -> None:
        batch_of, total = {}, 0
        for url, places in self.things.places.items():
            batch_of[url], total = total // BATCH, total + len(places)
        for _, batch in groupby(self._portions(), lambda portion: batch_of[portion.url]):
            with Archive() as archive:
                for url, of_feed in groupby(batch, lambda portion: portion.url):
                    archive.add(feed := self._feed(url, len(archive.feeds)))
                    purged = self._purged_links(url)
                    for portion in of_feed:
                        for item, (columns, oversized) in zip(
                            portion.items, portion.cleaned.result(), strict=True
                        ):
                            self._add(archive, feed, item, columns, columns["link"] in purged)
                            self.seen["oversized"] += oversized
                        progress("Adding articles", self.done, total)
                self.new += merge(self.user, archive)

    def _portions(self) -> Iterator[_Portion]:
        """Child processes clean the next few while one is stored."""
        ahead: deque[_Portion] = deque()
        with Children() if self.things.count > FEW else ThreadPoolExecutor(1) as pool:
            for url in self.things.places:
                for items in portions(self._distinct(url), lambda item: len(item.content)):
                    ahead.append(_Portion(url, items, pool.submit(cleaned, items, self._title(url))))
                    if len(ahead) > 4 * COUNT:
                        yield self._finished(ahead)
            while ahead:
                yield self._finished(ahead)

    def _finished(self, ahead: deque[_Portion]) -> _Portion:
        ahead[0].cleaned.result()  # before the pool can close
        return ahead.popleft()

    def _distinct(self, url: str) -> Iterator[Item]:
        """The feed's items, oldest first. One that is in several files has the marks of them all."""
        copies: dict[int, list[int]] = {}
        dates, places = {}, self.things.places[url]
        for place, item in zip(places, self.things.items(places), strict=True):
            identity = tuple(item.same_as.values()) or (
                item.guid,
                item.link,
                item.title,
                item.published,
                item.content,
            )
            copies.setdefault(hash(identity), []).append(place)
            dates[place] = item.published or self.now
        folders = self.folders.get(url, "").split(" / ")
        for same in sorted(copies.values(), key=lambda same: dates[same[0]]):
            item, *others = self.things.items(same)
            for other in others:
                item.starred, item.is_read = item.starred or other.starred, item.is_read or other.is_read
                item.labels += other.labels
            item.labels = tags.tidied(
                [name for name in item.labels if not (item.may_be_folders and name in folders)]
            )
            if url != STARRED_ELSEWHERE or item.is_kept:
                yield item
            else:
                self.seen["homeless"] += 1

    def _purged_links(self, url: str) -> set[str]:
        articles = Article.objects.delivered_to(self.user).filter(feed__url=url, purged=True)
        return set(articles.values_list("link", flat=True))

    def _title(self, url: str) -> str:
        return markup.title(self.things.origins[url].title, 300)

    def _feed(self, url: str, number: int) -> FormerFeed:
        return FormerFeed(
            id=number,
            url=url,
            moved_from="" if url in self.folders else self.moved_from.get(url, ""),
            publisher_title=self._title(url),
            site=self.things.origins[url].site,
            on_the_web=url != STARRED_ELSEWHERE,
        )

    def _add(
        self, archive: Archive, feed: FormerFeed, item: Item, columns: dict[str, Any], purged: bool
    ) -> None:
        self.done += 1
        columns["published"] = max(EARLIEST, min(columns["published"] or self.now, self.now))
        # Evidence fades within months, so stars count from today. A second becomes a microsecond, to keep
        # their order.
        age = self.now - (item.marked_at or columns["published"])
        at = self.now - timedelta(microseconds=max(age.total_seconds(), 0))
        story = 0 if item.is_read and not item.is_kept else None  # sorting years of history would take long
        article = WholeArticle(
            id=self.done,
            feed_id=feed.id,
            first_seen=at,
            story=story,
            tags=item.labels,
            **columns | item.same_as,
        )
        if purged and not item.is_read:  # as in `events.claim_text`, so that the reader gets a copy
            article.withdrawn = ["read"]
        archive.add_clean(article)
        if item.is_kept:  # a label alone saves the article too, or its text would be purged
            archive.add_clean(EventRecord(article.id, "saved", at, teaches=item.starred))
        if item.is_read:
            archive.add_clean(EventRecord(article.id, "skipped", at, teaches=False))
        self.seen["starred" if item.starred else "labelled" if item.labels else "other"] += 1
        self.seen["notes"] += item.has_note
        if not item.is_kept:
            self.seen["read" if item.is_read else "unread"] += 1
            self.seen["unfollowed"] += feed.url not in self.folders

    def summary(self) -> str:
        seen, new, passed_over = self.seen, self.new, self.things.passed_over
        kept, kind = (
            seen["starred"] + seen["labelled"],
            "starred or labelled" if seen["labelled"] else "starred",
        )
        sentences = [
            (kept, f"Saved {count(new['save'], f'{kind} article')}."),
            (kept - new["save"], f"Already saved: {kept - new['save']:,}."),
            (new["tag"], f"Added {count(new['tag'], 'tag')}."),
            (seen["other"], f"Other articles: {seen['read']:,} read, {seen['unread']:,} unread."),
            (
                seen["unfollowed"],
                f"Of those, in feeds that you do not follow: {seen['unfollowed']:,}."
                " Import your OPML now to keep them.",
            ),
            (seen["oversized"], f"Kept without their text, which is too large: {seen['oversized']:,}."),
            (seen["homeless"], f"Left out, as not starred and in none of your feeds: {seen['homeless']:,}."),
            (seen["notes"], f"Left out, as Whyshelf has none: {count(seen['notes'], 'note')}."),
            (
                len(passed_over),
                f"Passed over {count(len(passed_over), 'file')} in the zip:"
                f" {', '.join(passed_over[:5])}{', …' * (len(passed_over) > 5)}.",
            ),
        ]
        return " ".join(sentence for applies, sentence in sentences if applies)
