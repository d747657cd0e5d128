"""Reads the articles that have no vector yet, a few seconds' worth at a time."""

import time
from datetime import timedelta

from django.db import transaction
from django.db.models import Exists, F, OuterRef, Q
from django.utils import timezone

from reader.errors import Refusal
from reader.fetch.schedule import CLOCK_SLACK
from reader.kinds import WEIGHTS
from reader.models import Article, Copy, Event, Feed
from reader.models.embeddings import Embedding, Encoder
from reader.similarity import model, vectors

RUN_SECONDS = 15  # less than beat's interval; a run outdates shelves once
ARTICLES_A_RUN = 3000
LEASE = timedelta(minutes=3)
FIRST_WAIT, LONGEST_WAIT = timedelta(minutes=1), timedelta(hours=1)

Pending = tuple[int, int, str, str]  # an article's id, revision, title and summary


def embed_some() -> None:
    if not (name := model.chosen()):
        return
    encoder = vectors.current() or vectors.adopt(name)
    revisions = {str(feed): revision for feed, revision in Feed.objects.values_list("pk", "revision")}
    changed = [feed for feed, revision in revisions.items() if revision != encoder.settled.get(feed)]
    row, now = Encoder.objects.filter(name=name), timezone.now()
    # Further off than any lease or wait, it was set while the clock was ahead.
    due = Q(due_at__lte=now) | Q(due_at__gt=now + max(LEASE, _wait(encoder.failures)) + CLOCK_SLACK)
    if not changed or not row.filter(due).update(due_at=now + LEASE):
        return
    try:
        if pending := _pending(changed):
            _embed(name, pending)
        else:
            spent = Embedding.objects.filter(~_needed(), article__feed__in=changed, article__purged=True)
            if spent.exists():  # looking first keeps the search out of a write lock
                spent.delete()
            row.update(settled=revisions)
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


def _pending(feeds: list[str]) -> list[Pending]:
    """Newest first, after the history that they will be compared with."""
    unread = Q(embedding=None) & (Q(purged=False) | _needed())
    # A purge takes the summary, so the vector from before it is the better one.
    edited = Q(purged=False, revision__gt=F("embedding__article_revision"))
    articles = Article.objects.filter(unread | edited, feed__in=feeds).order_by(
        _taught().desc(), "-published"
    )
    return list(articles.values_list("pk", "revision", "title", "summary")[:ARTICLES_A_RUN])


def _embed(name: str, pending: list[Pending]) -> None:
    loaded = model.load(name)
    Encoder.objects.filter(name=name).update(error="")
    vectors.adopt(name, loaded.digest, loaded.width)
    embeddings, deadline = [], time.monotonic() + RUN_SECONDS
    for pk, revision, title, summary in pending:
        vector, made = loaded.embed(title, summary).tobytes(), time.time_ns() // 1000
        embeddings.append(Embedding(article_id=pk, article_revision=revision, made=made, vector=vector))
        if time.monotonic() > deadline:
            break
    with transaction.atomic():
        vectors.store(vectors.adopt(name, loaded.digest, loaded.width), embeddings)
