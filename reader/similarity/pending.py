"""Finds the articles that the model has yet to read or name, and works through them a run at a time."""

import time
from collections.abc import Callable
from datetime import timedelta
from hashlib import blake2b

from django.core.cache import cache
from django.db import transaction
from django.db.models import Exists, F, OuterRef, Q
from django.utils import timezone

from reader.errors import Refusal
from reader.fetch.schedule import CLOCK_SLACK
from reader.kinds import WEIGHTS
from reader.models import Article, Copy, Event, Feed, Subscription, User
from reader.models.embeddings import Embedding, Encoder
from reader.models.prepared import Prepared
from reader.models.writing import portions, turn, unless_busy
from reader.similarity import model, subjects, vectors
from reader.similarity.naming import name_all

RUN_SECONDS = 10  # of reading; then what was read is stored, and shelves take it in
NEWEST = 500  # articles that are stored by themselves when the model begins on a backlog
ARTICLES_A_RUN = 5000
NAMES_A_RUN = 5000  # of articles that have a vector already
BACKLOG = 100  # fewer articles are read before a reader could follow the progress
RECENT_SECONDS = 30
LEASE = timedelta(minutes=3)
FIRST_WAIT, LONGEST_WAIT = timedelta(minutes=1), timedelta(hours=1)

COLUMNS = ("feed", "owner", "revision", "title", "summary", "subject", "purged")

_revisions = Prepared(
    lambda user: Subscription.objects.filter(user=user).values_list("feed", "feed__revision")
)


def embed_some(then: Callable[[], None] = lambda: None) -> bool:
    """Whether it did any work, and so may have left some. If so, `then` is called before the lease ends."""
    if not (name := model.chosen()):
        return False
    encoder = vectors.current() or vectors.adopt(name)
    revisions = {str(feed): revision for feed, revision in Feed.objects.values_list("pk", "revision")}
    settled = encoder.settled if encoder.subjects_version == subjects.VERSION else {}
    changed = [feed for feed, revision in revisions.items() if revision != settled.get(feed)]
    row, now = Encoder.objects.filter(name=name), timezone.now()
    # Further off than any lease or wait, it was set while the clock was ahead.
    due = Q(due_at__lte=now) | Q(due_at__gt=now + max(LEASE, _wait(encoder.failures)) + CLOCK_SLACK)
    if not changed or not row.filter(due).update(due_at=now + LEASE):
        return False
    try:
        if not (worked := _read(name, changed) | _name_stored(name, changed)):
            spent = Embedding.objects.filter(~_needed(), article__feed__in=changed, article__purged=True)
            if spent.exists():  # looking first keeps the search out of a write lock
                spent.delete()
            row.update(settled=revisions, subjects_version=subjects.VERSION)
    except Exception as error:
        cause = str(error) if isinstance(error, Refusal) else "Reading failed; the log has the details."
        wait = _wait(encoder.failures + 1)
        row.update(due_at=timezone.now() + wait, failures=F("failures") + 1, error=cause)
        if isinstance(error, Refusal):
            return False
        raise
    try:
        if worked:
            then()
    finally:
        row.update(due_at=timezone.now(), failures=0, error="")
    return worked


def resume_reading() -> None:
    """For the only worker, as it starts. A run that was cut off, or one that failed, is due again at once."""
    now = timezone.now()
    if (waiting := Encoder.objects.filter(due_at__gt=now)).exists():
        unless_busy(lambda: waiting.update(due_at=now))


def progress(user: User, *, exact: bool = True) -> tuple[int, int] | None:
    """How many of the reader's articles have been read, and of how many, while there is a backlog.

    Unless `exact`, it may be the last answer: a backlog changes all the time, and a page goes on to poll.
    """
    if not (encoder := vectors.current()) or encoder.error:
        return None
    feeds = _revisions.rows(user.pk)
    if not (changed := [feed for feed, revision in feeds if revision != encoder.settled.get(str(feed))]):
        return None
    if not exact and (last := cache.get(f"backlog:{user.pk}")):
        return last

    def count() -> tuple[int, int] | None:
        articles = Article.objects.filter(purged=False)
        # First, and not as a join, so that only these are checked against what the reader may see.
        unread = articles.filter(~Exists(Embedding.objects.filter(pk=OuterRef("pk"))), feed__in=changed)
        if (left := unread.delivered_to(user).count()) < BACKLOG:
            return None
        total = max(articles.delivered_to(user).count(), left)
        return total - left, total

    # Counting takes longer than the rest of a page, and gives the same until a feed or a vector changes.
    state = repr((user.pk, feeds, encoder.since, encoder.revision))
    found = cache.get_or_set(blake2b(state.encode()).hexdigest(), count)
    cache.set(f"backlog:{user.pk}", found, RECENT_SECONDS)
    return found


def _wait(failures: int) -> timedelta:
    return min(FIRST_WAIT * 2 ** min(failures - 1, 10), LONGEST_WAIT)


def _taught() -> Exists:
    return Exists(Event.objects.filter(article=OuterRef("pk"), teaches=True, kind__in=WEIGHTS))


def _needed() -> Q:
    """Of a purged article's vector."""
    return Q(_taught()) | Q(Exists(Copy.objects.filter(article=OuterRef("pk"))))


def _read(name: str, feeds: list[str]) -> bool:
    """The newest, then the history that they will be compared with, then the rest. Whether there were any."""
    unread = Q(embedding=None) & (Q(purged=False) | _needed())
    # A purge takes the summary, so the vector from before it is the better one.
    edited = Q(purged=False, revision__gt=F("embedding__article_revision"))
    pending = Article.objects.filter(unread | edited, feed__in=feeds).only(*COLUMNS)
    if not (newest := list(pending.order_by("-published", "-pk")[:NEWEST])):
        return False
    loaded, backlog = _load(name), len(newest) == NEWEST
    deadline = time.monotonic() + RUN_SECONDS
    # Once enough newer articles have been read, storing these by themselves would only cost time.
    newer = Embedding.objects.filter(article__published__gt=newest[0].published)
    if not backlog or not newer[NEWEST - 1 :].exists():
        # In a backlog their subjects are named again, once more of each feed is known.
        _embed(name, loaded, newest, deadline, provisional=backlog)
    if backlog:
        rest = pending.order_by(_taught().desc(), "-published", "-pk")[:ARTICLES_A_RUN]
        _embed(name, loaded, list(rest), deadline)
    return True


def _load(name: str) -> model.Model:
    loaded = model.load(name)
    Encoder.objects.filter(name=name).update(error="")
    vectors.adopt(name, loaded.digest, loaded.width)
    return loaded


def _embed(
    name: str, loaded: model.Model, articles: list[Article], deadline: float, provisional: bool = False
) -> None:
    read, texts = [], [(article.title, article.summary) for article in articles]
    for article, vector in zip(articles, loaded.embed_all(texts), strict=True):
        made = time.time_ns() // 1000
        read.append((article, Embedding(article_id=article.pk, made=made, vector=vector.tobytes())))
        if time.monotonic() > deadline:
            break
    missed = name_all(loaded, read)
    for article, embedding in read:
        embedding.subjects_version = 0 if provisional or article.pk in missed else subjects.VERSION
        embedding.article_revision = article.revision
    with transaction.atomic():
        encoder = vectors.adopt(name, loaded.digest, loaded.width)
        vectors.store(encoder, [embedding for _, embedding in read])


def _name_stored(name: str, feeds: list[str]) -> bool:
    """Names articles whose vectors were restored, or named under another list. Whether there were any."""
    stale = Embedding.objects.exclude(subjects_version=subjects.VERSION)
    articles = Article.objects.filter(embedding__in=stale, feed__in=feeds).select_related("embedding")
    articles = articles.only(*COLUMNS, "embedding__vector").order_by("-published")
    if not (unnamed := list(articles[:NAMES_A_RUN])):
        return False
    digest = Encoder.objects.get().digest
    loaded = _load(name)
    if loaded.digest != digest:  # the weights have changed, so the vectors were thrown away
        return True
    missed = name_all(loaded, [(article, article.embedding) for article in unnamed])
    for portion in portions((article.pk for article in unnamed if article.pk not in missed), lambda _: 0):
        with turn():
            Embedding.objects.filter(pk__in=portion).update(subjects_version=subjects.VERSION)
    return True
