"""Stores the subjects of articles whose vectors are at hand."""

from collections import defaultdict

import numpy as np
from django.db.models import Exists, F, OuterRef, Q

from reader.models import Article, Event, Feed, Subscription
from reader.models.embeddings import Embedding
from reader.models.outdating import Wait, outdate, revise_all, revise_for
from reader.models.writing import portions, turn
from reader.similarity import subjects
from reader.similarity.model import Model

CONTEXT_ARTICLES = 200

Read = tuple[Article, Embedding]


def name_all(model: Model, read: list[Read]) -> set[int]:
    """Store the subjects that have changed, and bring those articles' `revision` up to date.

    Returns the ids of the articles that were left alone because they had changed since they were loaded.
    """
    by_feed, by_owner, missed = defaultdict(list), defaultdict(list), set[int]()
    for article, embedding in read:
        by_feed[article.feed_id].append((article, embedding))
    for feed in Feed.objects.only("owner", "language").in_bulk(by_feed).values():
        for (article, _), subject in zip(own := by_feed[feed.pk], _subjects(model, feed, own), strict=True):
            if subject != article.subject:
                article.subject = subject
                by_owner[article.owner_id].append(article)
    for owner, articles in by_owner.items():
        for portion in portions(articles, lambda _: 0):
            with turn():
                missed |= _stamp(owner, portion)
            if left := _readers_who_left(portion):  # they still learn from the feed's articles
                outdate(Q(user__in=left), Wait.MODEL)
    return missed


def _subjects(model: Model, feed: Feed, read: list[Read]) -> list[str]:
    namer = subjects.fitted(model)
    names = namer.name(
        _matrix([embedding.vector for _, embedding in read], model.width),
        _matrix(_context(feed, read), model.width),
    )
    return [
        name if name and namer.reads(feed.language, article.title, article.summary) else ""
        for (article, _), name in zip(read, names, strict=True)
    ]


def _context(feed: Feed, read: list[Read]) -> list[bytes | memoryview]:
    """Vectors of the feed's newest articles. One reader's uploads must not sway another's subjects."""
    shared = Q(article__owner=None) | Q(article__owner=feed.owner_id)
    stored = Embedding.objects.filter(shared, article__feed=feed, article__purged=False)
    newest = dict(stored.order_by("-article").values_list("pk", "vector")[:CONTEXT_ARTICLES])
    for article, embedding in read:
        if article.owner_id in (None, feed.owner_id) and not article.purged:
            newest[article.pk] = embedding.vector
    return [newest[pk] for pk in sorted(newest)[-CONTEXT_ARTICLES:]]


def _matrix(rows: list[bytes | memoryview], width: int) -> np.ndarray:
    return np.frombuffer(b"".join(rows), np.int8).reshape(len(rows), width)


def _readers_who_left(articles: list[Article]) -> set[int]:
    following = Subscription.objects.filter(user=OuterRef("user"), feed=OuterRef("article__feed"))
    events = Event.objects.filter(~Exists(following), article__in=articles)
    return set(events.values_list("user", flat=True))


def _stamp(owner: int | None, articles: list[Article]) -> set[int]:
    """Write the subjects under new revisions, without making the vectors due. Returns the ids it missed."""
    ids = {article.pk for article in articles}
    feeds = Feed.objects.filter(pk__in={article.feed_id for article in articles}).order_by("pk")
    if not (locked := list(feeds.select_for_update(no_key=True).values_list("pk", flat=True))):
        return ids  # they were deleted meanwhile
    if owner:
        revise_for(owner, locked, wait=Wait.MODEL)
    else:
        revise_all(locked)
    rows = Article.objects.filter(pk__in=ids).values_list("pk", "revision", "feed__revision")
    revisions = {(pk, current): new for pk, current, new in rows}
    by_subject = defaultdict(list)
    for article in articles:
        if revision := revisions.get((article.pk, article.revision)):
            by_subject[article.subject].append(article.pk)
            article.revision = revision
    stamped = {pk for same in by_subject.values() for pk in same}
    up_to_date = Embedding.objects.filter(pk__in=stamped, article_revision__gte=F("article__revision"))
    up_to_date.update(article_revision=Article.objects.filter(pk=OuterRef("pk")).values("feed__revision"))
    of_feed = Feed.objects.filter(pk=OuterRef("feed")).values("revision")
    for subject, same in by_subject.items():
        Article.objects.filter(pk__in=same).update(subject=subject, revision=of_feed)
    return ids - stamped
