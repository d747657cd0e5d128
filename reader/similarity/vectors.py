"""The stored vectors, and the plain form in which an export carries them."""

import base64
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from django.db import transaction
from django.db.models import Q
from django.utils import timezone

from reader.models import Article, Event, Subscription
from reader.models.embeddings import Embedding, Encoder
from reader.models.outdating import Wait, outdate
from reader.models.prepared import Prepared
from reader.models.writing import turn
from reader.similarity.model import chosen

BATCH = 5000
WIDEST = 8192

_named = Prepared(lambda name: Encoder.objects.filter(name=name))


def current() -> Encoder | None:
    """The encoder's row, if it is about the model that the settings name."""
    return next(iter(_named(name)), None) if (name := chosen()) else None


def being_made() -> bool:
    """Whether the model is at hand and in the middle of a run."""
    encoder = current()
    return bool(encoder and encoder.digest and not encoder.failures and encoder.due_at > timezone.now())


@transaction.atomic
def adopt(name: str, digest: str = "", width: int = 0) -> Encoder:
    """Lock the encoder's row and make it this model's. Another model's vectors are thrown away."""
    encoder, _ = Encoder.objects.select_for_update().get_or_create(pk=1, defaults={"name": name})
    if encoder.name != name:
        encoder = Encoder(pk=1, name=name, digest=digest, width=width)
    elif digest and (encoder.digest, encoder.width) != (digest, width):
        encoder.digest, encoder.width, encoder.since, encoder.settled = digest, width, timezone.now(), {}
    else:
        return encoder
    encoder.save()
    if Embedding.objects.all().delete()[0]:
        outdate(Q())
    return encoder


def store(encoder: Encoder, embeddings: list[Embedding]) -> None:
    """Call this in the transaction of `adopt`, whose lock keeps revisions in the order of their commits."""
    encoder.revision += 1
    encoder.save(update_fields=["revision"])
    for start in range(0, len(embeddings), BATCH):
        batch = {embedding.pk: embedding for embedding in embeddings[start : start + BATCH]}
        articles = Article.objects.filter(pk__in=batch)
        kept, changed = [], []
        for pk, vector, revision in articles.values_list("pk", "embedding__vector", "embedding__revision"):
            # Most revisions of an article leave its text alone, and those need not disturb any shelf.
            same = vector is not None and bytes(vector) == batch[pk].vector
            batch[pk].revision = revision if same else encoder.revision
            kept.append(batch[pk])
            changed += [] if same else [pk]
        Embedding.objects.bulk_create(
            kept,
            update_conflicts=True,
            unique_fields=["article"],
            update_fields=["article_revision", "revision", "vector", "subjects_version"],
        )
        articles = Article.objects.filter(pk__in=changed)
        following = Subscription.objects.filter(feed__in=articles.filter(owner=None).values("feed"))
        acting = Event.objects.filter(article__in=changed)
        outdate(
            Q(user__in=following.values("user"))
            | Q(user__in=acting.values("user"))
            | Q(user__in=articles.values("owner")),
            Wait.MODEL,
        )


def stored(article_ids: Iterable[int]) -> Iterator[tuple[int, int, bytes | memoryview]]:
    """(article, made, vector) for those of the articles that have one."""
    ids = list(article_ids)
    for start in range(0, len(ids), BATCH):
        found = Embedding.objects.filter(pk__in=ids[start : start + BATCH])
        yield from found.values_list("pk", "made", "vector")


def dump(article_ids: Iterable[int]) -> dict[int, dict[str, Any]]:
    """A record that JSON can hold, for each of the articles that has a vector."""
    if not (encoder := current()):
        return {}
    model = {"model": encoder.name, "digest": encoder.digest}
    return {
        pk: model | {"made": made, "vector": base64.b64encode(vector).decode()}
        for pk, made, vector in stored(article_ids)
    }


def load(records: Mapping[int, Any]) -> None:
    """Store what `dump` gave, under the articles' ids here.

    A record that is damaged or from another model is passed over: its article will be read again.
    """
    name = chosen()
    usable = {pk: parts for pk, record in records.items() if (parts := _parts(record, name))}
    if not name or not usable:
        return
    with turn():
        _load(name, usable)


def _load(name: str, usable: dict[int, tuple[str, int, bytes]]) -> None:
    encoder = adopt(name)
    if not encoder.digest:
        digest, _, vector = next(iter(usable.values()))
        encoder = adopt(name, digest, len(vector))
    unread = Article.objects.filter(embedding=None).only("revision").in_bulk(usable)
    embeddings = [
        Embedding(article_id=pk, article_revision=unread[pk].revision, made=made, vector=vector)
        for pk, (digest, made, vector) in usable.items()
        if pk in unread and (digest, len(vector)) == (encoder.digest, encoder.width)
    ]
    store(encoder, embeddings)
    Encoder.objects.update(settled={})  # their articles are yet to be named


def _parts(record: Any, name: str | None) -> tuple[str, int, bytes] | None:
    try:
        digest, made = bytes.fromhex(record["digest"]).hex(), int(record["made"])
        vector = base64.b64decode(record["vector"], validate=True)
        sound = (
            record["model"] == name and len(digest) == 64 and 0 < made < 2**63 and 0 < len(vector) <= WIDEST
        )
    except (KeyError, TypeError, ValueError, OverflowError):
        return None
    return (digest, made, vector) if sound else None
