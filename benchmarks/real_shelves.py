"""Shelves of real feeds for simulated readers, in a database that Django has already set up."""

import sys
from datetime import timedelta
from pathlib import Path

import numpy as np
from django.db.models import F, Max
from django.utils import timezone

from reader.articles.events import record
from reader.demo.fill import fill
from reader.errors import Refusal
from reader.ingest.store import ingest
from reader.ingest.stories import group_by_vectors, group_stories
from reader.models import Article, Feed, Subscription, User
from reader.models.embeddings import Embedding
from reader.models.outdating import revise
from reader.similarity.pending import embed_some

FEEDS_EACH, FAVOURITE_FEEDS, FAVOURITE_WORDS = 40, 5, 15
HISTORY = timedelta(days=60)
KINDS = {"read": 0.8, "saved": 0.08, "liked": 0.08, "disliked": 0.04}


def readers_of(folder: Path | None, count: int) -> list[User]:
    """Without a folder of feed files, the articles are the demo's."""
    if folder:
        _load(folder)
    else:
        fill(User.objects.create_user("demo"))
    group_stories()
    if not Article.objects.exists():
        sys.exit(f"{folder} holds no feed with articles in it.")
    readers = [_reader(seed) for seed in range(count)]
    embedded = None
    while embedded != (embedded := Embedding.objects.count()):
        embed_some()
    group_stories()
    group_by_vectors()
    return readers


def _load(folder: Path) -> None:
    """Each feed's dates are moved so that its newest article came out in the last two days."""
    random, now = np.random.default_rng(0), timezone.now()
    for number, file in enumerate(sorted(filter(Path.is_file, folder.iterdir()))):
        feed = Feed.objects.create(url=f"https://feed-{number}.example/")
        try:
            ingest(feed, file.read_bytes())
        except Refusal as refusal:
            print(f"Left out {file.name}: {refusal}", file=sys.stderr)
        if newest := feed.articles.aggregate(newest=Max("published"))["newest"]:
            shift = now - newest - timedelta(hours=random.uniform(0, 48))
            feed.articles.update(published=F("published") + shift, revision=revise(feed.pk))


def _reader(seed: int) -> User:
    """Has favourite feeds and words, opens a few other articles too, and does so within a day of each."""
    random, now, user = np.random.default_rng(seed), timezone.now(), User.objects.create_user(f"reader{seed}")
    feeds = random.permutation(
        Feed.objects.exclude(articles=None).order_by("pk").values_list("pk", flat=True)
    )
    feeds = feeds[:FEEDS_EACH].tolist()
    Subscription.objects.bulk_create(Subscription(user=user, feed_id=feed) for feed in feeds)
    articles = list(Article.objects.filter(feed__in=feeds, published__gt=now - HISTORY).order_by("pk"))
    words = [line for article in articles for line in article.features.split("\n") if line.startswith("kw:")]
    favourites = set(random.choice(words, FAVOURITE_WORDS)) if words else set()
    for article in articles:
        chance = 0.03 + 0.3 * (article.feed_id in feeds[:FAVOURITE_FEEDS])
        chance += 0.4 * bool(favourites.intersection(article.features.split("\n")))
        at = article.published + timedelta(hours=random.uniform(0, 24))
        kind, opens = random.choice(list(KINDS), p=list(KINDS.values())), random.random() < chance
        if opens and at < now:
            record(user, article.pk, kind, at)
    return user
