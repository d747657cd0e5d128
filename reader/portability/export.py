"""Everything a reader has, as JSON Lines."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

import msgspec
from django.db.models import Q

from reader.articles import tags
from reader.articles.copies import Version, from_the_feed, listed_versions
from reader.kinds import KEEPING_ARTICLE, WEIGHTS
from reader.models import Article, Event, Feed, Subscription, User
from reader.models.articles import compared_for, kin_for, story_for
from reader.models.feeds import NOT_ON_THE_WEB
from reader.models.visits import Showing
from reader.portability.records import (
    PREFERENCES,
    VERSION,
    AdjustmentRecord,
    End,
    EventRecord,
    FollowedFeed,
    FormerFeed,
    Header,
    MuteRecord,
    Played,
    PurgedArticle,
    Record,
    SearchRecord,
    Text,
    WholeArticle,
)
from reader.similarity import vectors

BATCH = 500
_COLUMNS = (
    *("id", "feed_id", "title", "link", "published", "first_seen", "author"),
    *("minutes", "duration", "comments", "features", "subject", "guid", "digest", "fingerprint"),
)


def records(user: User) -> Iterator[bytes]:
    count = 0
    for record in _records(user):
        yield _line(record)
        count += 1
    yield _line(End(count))


def _line(record: Record) -> bytes:
    line = msgspec.json.encode(record)
    for separator in "\x85\u2028\u2029":  # JSON allows these as they are, but many programs end a line there
        line = line.replace(separator.encode(), b"\\u%04x" % ord(separator))
    return line + b"\n"


def _records(user: User) -> Iterator[Record]:
    """No lock is held, so that a slow download stops nobody. A record refers only to ones before it."""
    yield Header(VERSION, *(getattr(user, name) for name in PREFERENCES))

    visible = Article.objects.visible_to(user)
    followed = {each.feed_id: each for each in user.subscriptions.all()}
    feeds = Feed.objects.filter(Q(pk__in=list(followed)) | Q(pk__in=visible.values("feed"))).order_by("pk")
    urls, local = {}, set(feeds.filter(NOT_ON_THE_WEB).values_list("pk", flat=True))
    for feed in list(feeds):
        urls[feed.pk] = feed.url
        yield _feed(feed, followed.get(feed.pk), feed.pk not in local)

    ids = list(visible.filter(feed__in=list(urls)).order_by("pk").values_list("pk", flat=True))
    exported = set()
    for start in range(0, len(ids), BATCH):
        for article in _articles(user, ids[start : start + BATCH]):
            article.feed = urls[article.feed_id]
            subscription = followed.get(article.feed_id)
            if not article.story and (not subscription or article.id <= subscription.grouped):
                article.story = 0
            exported.add(article.id)
            yield article

    for event in Event.objects.filter(user=user).order_by("pk").values_list(*EventRecord.__struct_fields__):
        if event[0] in exported:
            yield EventRecord(*event)
    yield from (AdjustmentRecord(each.key, each.value) for each in user.adjustments.order_by("pk"))
    yield from (MuteRecord(each.key, each.folder, each.until) for each in user.mutes.order_by("pk"))
    yield from (SearchRecord(each.query) for each in user.searches.order_by("pk"))


def _feed(feed: Feed, subscription: Subscription | None, on_the_web: bool) -> FormerFeed:
    facts: dict[str, Any] = {
        name: getattr(feed, name) for name in ("id", "url", "site", "icon", "language", "moved_from")
    }
    facts |= {
        "publisher_title": feed.title,
        "on_the_web": on_the_web,
    }
    if not subscription:
        return FormerFeed(**facts)
    return FollowedFeed(
        **facts,
        title=subscription.title or str(feed),
        renamed=bool(subscription.title),
        folder=subscription.folder,
        paused=subscription.paused,
        full_text=subscription.full_text,
        selector=subscription.selector,
    )


def _articles(user: User, ids: list[int]) -> Iterator[PurgedArticle]:
    copies = {copy.article_id: copy for copy in user.copies.filter(article__in=ids).defer("text")}
    listed, withdrawn = listed_versions(ids), defaultdict(list)
    taught = user.events.filter(article__in=ids, withdrawn=None, teaches=True, kind__in=WEIGHTS)
    # A purged article may still have a vector only because another reader needs it.
    embeddings = vectors.dump(list({*listed, *copies, *taught.values_list("article", flat=True)}))
    events = Event.ever.filter(user=user, article__in=ids).exclude(withdrawn=None)
    for pk, kind in events.filter(kind__in=KEEPING_ARTICLE).order_by("kind").values_list("article", "kind"):
        withdrawn[pk].append(kind)
    played, playbacks = defaultdict(list), user.playbacks.filter(article__in=ids).order_by("pk")
    for pk, *playback in playbacks.values_list("article", *Played.__struct_fields__):
        played[pk].append(Played(*playback))
    shown, showings = defaultdict(list), Showing.objects.filter(user=user, article__in=ids)
    for pk, began in showings.order_by("visit__began").values_list("article", "visit__began"):
        shown[pk].append(began)
    tagged = tags.on(user, ids)
    articles = Article.objects.filter(pk__in=ids).order_by("pk")
    groups = {"story": story_for(user), "kin": kin_for(user), "compared": compared_for(user)}
    for row in articles.values(*_COLUMNS, **groups, listed=Q(unlisted_at=None)):
        pk, copy = row["id"], copies.get(row["id"])
        row["features"] = row["features"].split("\n") if row["features"] else []
        row |= {"kin": row["kin"] or 0, "embedding": embeddings.get(pk), "withdrawn": withdrawn[pk]}
        row |= {"played": played[pk], "shown": shown[pk], "tags": tagged.get(pk, [])}
        if not copy and pk not in listed:
            yield PurgedArticle(**row)
            continue
        first, *newer = from_the_feed(copy, listed.get(pk)) or [Version(row["title"])]
        fetched, *refetched = (copy and copy.fetched) or [""]
        yield WholeArticle(
            **row | first._asdict(),
            purged=pk not in listed,
            full_content=fetched,
            refetched=refetched,
            newer=[Text(*version) for version in newer],
        )
