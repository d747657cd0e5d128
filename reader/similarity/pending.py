"""Reads the articles that have no vector yet, a few seconds' worth at a time."""

import time
from datetime import timedelta

from django.db import transaction
from django.db.models import Exists, F, OuterRef, Q, Sum
from django.utils import timezone

from explain.learn import EVENT_WEIGHTS
from reader.errors import Refusal
from reader.models import Article, Event, Shelf, Subscription
from reader.models.embeddings import Embedding, Encoder
from reader.similarity import model, vectors

RUN_SECONDS = 15  # less than beat's interval; a run outdates shelves once
HISTORY_A_RUN, ARTICLES_A_RUN = 500, 3000
LEASE = timedelta(minutes=3)
FIRST_WAIT, LONGEST_WAIT = timedelta(minutes=1), timedelta(hours=1)

Pending = tuple[int, int, str, str]  # an article's id, revision, title and summary


def embed_some() -> None:
    if not (name := model.chosen()):
        return
    encoder = vectors.current() or vectors.adopt(name)
    # Whatever gives the model work also outdates a shelf.
    versions = Shelf.objects.aggregate(sum=Sum("version", default=0))["sum"]
    row, now = Encoder.objects.filter(name=name), timezone.now()
    if versions == encoder.settled or not row.filter(due_at__lte=now).update(due_at=now + LEASE):
        return
    try:
        if pending := _pending():
            _embed(name, pending)
        else:
            Embedding.objects.filter(article__purged=True).exclude(_taught()).delete()
            row.update(settled=versions)
    except Refusal as refusal:
        wait = min(FIRST_WAIT * 2 ** min(encoder.failures, 10), LONGEST_WAIT)
        row.update(due_at=timezone.now() + wait, failures=F("failures") + 1, error=str(refusal))
    else:
        row.update(due_at=timezone.now(), failures=0, error="")


def _taught() -> Exists:
    return Exists(Event.objects.filter(article=OuterRef("pk"), teaches=True, kind__in=EVENT_WEIGHTS))


def _pending() -> list[Pending]:
    """Newest first, after the history that they will be compared with."""
    # A purge takes the summary, so the vector from before it is the better one.
    edited = Q(purged=False) & ~Q(embedding__article_revision=F("revision"))
    articles = Article.objects.filter(Q(embedding=None) | edited).order_by("-published", "-pk")
    rows = articles.values_list("pk", "revision", "title", "summary")
    followed = rows.filter(purged=False, feed__in=Subscription.objects.values("feed"))
    return list(dict.fromkeys([*rows.filter(_taught())[:HISTORY_A_RUN], *followed[:ARTICLES_A_RUN]]))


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
