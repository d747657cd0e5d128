"""Reads the articles that have no vector yet and names their subjects, a few seconds' worth at a time."""

import time
from collections import defaultdict
from datetime import timedelta

import numpy as np
from django.db import transaction
from django.db.models import Exists, F, OuterRef, Q
from django.utils import timezone

from reader.errors import Refusal
from reader.fetch.schedule import CLOCK_SLACK
from reader.kinds import WEIGHTS
from reader.models import Article, Copy, Event, Feed, Subscription
from reader.models.embeddings import Embedding, Encoder
from reader.models.outdating import outdate, revise, revise_for
from reader.models.writing import portions, turn
from reader.similarity import model, subjects, vectors

RUN_SECONDS = 15  # less than beat's interval
ARTICLES_A_RUN = 3000
NAMES_A_RUN = 5000  # of articles that have a vector already
CONTEXT_ARTICLES = 200
LEASE = timedelta(minutes=3)
FIRST_WAIT, LONGEST_WAIT = timedelta(minutes=1), timedelta(hours=1)

COLUMNS = ("feed", "owner", "revision", "title", "summary", "subject", "purged")

Read = tuple[Article, Embedding]


def embed_some() -> None:
    if not (name := model.chosen()):
        return
    encoder = vectors.current() or vectors.adopt(name)
    revisions = {str(feed): revision for feed, revision in Feed.objects.values_list("pk", "revision")}
    settled = encoder.settled if encoder.subjects_version == subjects.VERSION else {}
    changed = [feed for feed, revision in revisions.items() if revision != settled.get(feed)]
    row, now = Encoder.objects.filter(name=name), timezone.now()
    # Further off than any lease or wait, it was set while the clock was ahead.
    due = Q(due_at__lte=now) | Q(due_at__gt=now + max(LEASE, _wait(encoder.failures)) + CLOCK_SLACK)
    if not changed or not row.filter(due).update(due_at=now + LEASE):
        return
    try:
        if pending := _pending(changed):
            _embed(name, pending)
        if unnamed := _unnamed(changed):
            _name_stored(name, unnamed)
        if not pending and not unnamed:
            spent = Embedding.objects.filter(~_needed(), article__feed__in=changed, article__purged=True)
            if spent.exists():  # looking first keeps the search out of a write lock
                spent.delete()
            row.update(settled=revisions, subjects_version=subjects.VERSION)
    except Refusal as refusal:
        wait = _wait(encoder.failures + 1)
        row.update(due_at=timezone.now() + wait, failures=F("failures") + 1, error=str(refusal))
    else:
        row.update(due_at=timezone.now(), failures=0, error="")


def _wait(failures: int) -> timedelta:
    return min(FIRST_WAIT * 2 ** min(failures - 1, 10), LONGEST_WAIT)


def _taught() -> Exists:
    return Exists(Event.objects.filter(article=OuterRef("pk"), teaches=True, kind__in=WEIGHTS))


def _needed() -> Q:
    """Of a purged article's vector."""
    return Q(_taught()) | Q(Exists(Copy.objects.filter(article=OuterRef("pk"))))


def _pending(feeds: list[str]) -> list[Article]:
    """Newest first, after the history that they will be compared with."""
    unread = Q(embedding=None) & (Q(purged=False) | _needed())
    # A purge takes the summary, so the vector from before it is the better one.
    edited = Q(purged=False, revision__gt=F("embedding__article_revision"))
    articles = Article.objects.filter(unread | edited, feed__in=feeds).order_by(
        _taught().desc(), "-published"
    )
    return list(articles.only(*COLUMNS)[:ARTICLES_A_RUN])


def _unnamed(feeds: list[str]) -> list[Article]:
    """Articles with a vector from before an upgrade, from a restore, or from under another list."""
    stale = Embedding.objects.exclude(subjects_version=subjects.VERSION)
    articles = Article.objects.filter(embedding__in=stale, feed__in=feeds).select_related("embedding")
    return list(articles.only(*COLUMNS, "embedding__vector").order_by("-published")[:NAMES_A_RUN])


def _load(name: str) -> model.Model:
    loaded = model.load(name)
    Encoder.objects.filter(name=name).update(error="")
    vectors.adopt(name, loaded.digest, loaded.width)
    return loaded


def _embed(name: str, pending: list[Article]) -> None:
    loaded = _load(name)
    read, deadline = [], time.monotonic() + RUN_SECONDS
    for article in pending:
        vector, made = loaded.embed(article.title, article.summary).tobytes(), time.time_ns() // 1000
        read.append((article, Embedding(article_id=article.pk, made=made, vector=vector)))
        if time.monotonic() > deadline:
            break
    missed = _name(loaded, read)
    for article, embedding in read:
        embedding.subjects_version = 0 if article.pk in missed else subjects.VERSION
        embedding.article_revision = article.revision
    with transaction.atomic():
        encoder = vectors.adopt(name, loaded.digest, loaded.width)
        vectors.store(encoder, [embedding for _, embedding in read])


def _name_stored(name: str, unnamed: list[Article]) -> None:
    digest = Encoder.objects.get().digest
    loaded = _load(name)
    if loaded.digest != digest:  # the weights have changed, so the vectors were thrown away
        return
    missed = _name(loaded, [(article, article.embedding) for article in unnamed])
    for portion in portions((article.pk for article in unnamed if article.pk not in missed), lambda _: 0):
        with turn():
            Embedding.objects.filter(pk__in=portion).update(subjects_version=subjects.VERSION)


def _name(loaded: model.Model, read: list[Read]) -> set[int]:
    """Store the subjects that have changed, and bring those articles' `revision` up to date.

    Returns the ids of the articles that were left alone because they had changed since they were loaded.
    """
    namer = subjects.fitted(loaded)
    by_feed = defaultdict(list)
    for article, embedding in read:
        by_feed[article.feed_id].append((article, embedding))
    renamed, missed = [], set[int]()
    for feed in Feed.objects.only("owner", "language").in_bulk(by_feed).values():
        own = by_feed[feed.pk]
        names = namer.name(
            _matrix([embedding.vector for _, embedding in own], loaded.width),
            _matrix(_context(feed, own), loaded.width),
        )
        by_owner = defaultdict(list)
        for (article, _), found in zip(own, names, strict=True):
            subject = found if found and namer.reads(feed.language, article.title, article.summary) else ""
            if subject != article.subject:
                article.subject = subject
                by_owner[article.owner_id].append(article)
        for owner, articles in by_owner.items():
            for portion in portions(articles, lambda _: 0):
                with turn():
                    missed |= _stamp(feed.pk, owner, portion)
                renamed += portion
    # A reader who has left a feed still learns from its articles.
    for portion in portions(renamed, lambda _: 0):
        if left := _readers_who_left(portion):
            outdate(Q(user__in=left), urgent=False)
    return missed


def _readers_who_left(articles: list[Article]) -> set[int]:
    following = Subscription.objects.filter(user=OuterRef("user"), feed=OuterRef("article__feed"))
    events = Event.objects.filter(~Exists(following), article__in=articles)
    return set(events.values_list("user", flat=True))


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


def _stamp(feed: int, owner: int | None, articles: list[Article]) -> set[int]:
    """Write the subjects under a new revision, without making the vectors due. Returns the ids it missed."""
    ids = {article.pk for article in articles}
    feeds = Feed.objects.filter(pk=feed)
    if not feeds.select_for_update(no_key=True).exists():  # it was deleted meanwhile
        return ids
    if owner:
        revise_for(owner, [feed])
    else:
        revise(feed)
    revision = feeds.values_list("revision", flat=True).get()
    current = dict(Article.objects.filter(pk__in=ids).values_list("pk", "revision"))
    by_subject = defaultdict(list)
    for article in articles:
        if current.get(article.pk) == article.revision:
            by_subject[article.subject].append(article.pk)
            article.revision = revision
    stamped = {pk for same in by_subject.values() for pk in same}
    up_to_date = Embedding.objects.filter(pk__in=stamped, article_revision__gte=F("article__revision"))
    up_to_date.update(article_revision=revision)
    for subject, same in by_subject.items():
        Article.objects.filter(pk__in=same).update(subject=subject, revision=revision)
    return ids - stamped
