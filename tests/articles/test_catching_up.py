"""After any steps, a process that has kept up or starts from a pack holds what one that loads afresh does."""

import io
import random
from contextlib import suppress
from datetime import timedelta

import pytest
from django.db import transaction
from django.utils import timezone

from reader.articles import events, packs, tags
from reader.errors import Refusal
from reader.ingest.addresses import save_address
from reader.ingest.retention import purge
from reader.ingest.store import ingest
from reader.ingest.stories import group_for
from reader.kinds import EVENTS
from reader.models import Article, Shelf, User
from reader.models.outdating import revise
from reader.models.packs import Pack
from reader.portability import export
from reader.portability.restore import restore
from reader.ranking.cache import Cache
from reader.ranking.cards import cards_of
from reader.ranking.teaching import teach
from reader.subscriptions.following import edit, subscribe, unsubscribe
from reader.subscriptions.readdressing import change_address
from reader.web.sidebar import list_counts
from tests.reading import SUBJECTS
from tests.site import rss

ADDRESSES = [f"https://{name}.example/rss" for name in ("alder", "birch", "coast")]
QUERIES = ["violin", "harbour -chess", "title:/glacier|bakery/", "author:berg", "tag:later", "is:saved"]


class Steps:
    def __init__(self, seed):
        self.random, self.began, self.exports = random.Random(seed), timezone.now(), {}

    def pick(self, rows):
        if not (rows := list(rows.order_by("pk"))):
            raise Refusal("There is none.")
        return self.random.choice(rows)

    def article(self, user, **only):
        return self.pick(Article.objects.visible_to(user).filter(**only))

    def item(self, feed, number):
        return {
            "link": f"https://news.example/{feed.pk}/{number}",
            "title": f"The {SUBJECTS[number]} of Zürich opens at last, says {self.random.choice(SUBJECTS)}",
            "description": " ".join(self.random.sample(SUBJECTS, 2)),
            "author": self.random.choice(["Åsa Berg", "Bo Lind"]),
            "pubDate": self.began - timedelta(hours=number + 1, minutes=feed.pk),
        }

    def publish(self, user, feed=None):
        """Which adds, edits, leaves out and lists again."""
        feed = feed or self.pick(user.subscriptions).feed
        file = rss(*(self.item(feed, number) for number in self.random.sample(range(8), 4)))
        for ago in 2, 1:
            ingest(feed, file, now=timezone.now() - timedelta(minutes=ago))

    def purge(self, user):
        purge(timezone.now() + timedelta(days=91))

    def mark(self, user):
        events.record(user, self.article(user).pk, self.random.choice(list(EVENTS)))

    def take_back(self, user):
        event = self.pick(user.events)
        if (at := events.take_back(user, event.article_id, event.kind)) and self.random.random() < 0.3:
            events.put_back(user, at)

    def mark_a_feed(self, user):
        ids = list(self.pick(user.subscriptions).feed.articles.values_list("pk", flat=True))
        _, at = events.record_all(user, ids, "skipped")
        if self.random.random() < 0.3:
            events.take_back_recorded(user, "skipped", at)

    def save_purged(self, user):
        events.record(user, self.article(user, purged=True).pk, "saved")

    def pause_or_resume(self, user):
        subscription = self.pick(user.subscriptions)
        edit(subscription, paused=not subscription.paused)

    def leave(self, user):
        unsubscribe(self.pick(user.subscriptions))

    def follow(self, user):
        for address in self.random.sample(ADDRESSES, 2):
            subscribe(user, address)

    def readdress(self, user):
        change_address(self.pick(user.subscriptions), f"https://moved.example/{self.random.random()}")

    def group(self, user):
        group_for(user, list(Article.objects.followed_by(user).values_list("pk", flat=True)))

    @transaction.atomic
    def name_subject(self, user):
        article = self.article(user)
        Article.objects.filter(pk=article.pk).update(subject="music", revision=revise(article.feed_id))

    def tag(self, user):
        events.record(user, pk := self.article(user).pk, "saved")
        tags.add(user, [pk], "later")

    def save_address(self, user):
        save_address(user, f"https://web.example/{self.random.randrange(3)}", "A violin")

    def restore(self, user):
        """An earlier export of this reader or the other."""
        self.exports[len(self.exports)] = b"".join(export.records(user))
        restore(user, io.BytesIO(self.exports[self.random.randrange(len(self.exports))]))

    def take_one(self, user):
        step = self.random.choice(
            [self.publish, self.mark, self.follow] * 3
            + [self.purge, self.take_back, self.mark_a_feed, self.save_purged, self.pause_or_resume]
            + [self.leave, self.readdress, self.group, self.name_subject, self.tag, self.save_address]
            + [self.restore]
        )
        with suppress(Refusal):
            step(user)


def held_by(cache, user):
    snapshot = cache.snapshot(user, Shelf.objects.get(user=user).version, timezone.now())
    corpus, ranking = snapshot.corpus, cache.ranking(snapshot)
    columns = [name for name in corpus.articles if name not in ("byline", "generation")]
    return {
        "articles": [corpus.articles[name].tolist() for name in columns],
        "features": [[corpus.vocabulary.names[each] for each in row] for row in corpus.table.tolist()],
        "events": snapshot.events[corpus.holds(snapshot.events["article"])].tolist(),
        "cards": [(card.article_id, round(card.score, 6)) for card in cards_of(ranking, ranking.order)],
        "counts": list_counts(snapshot),
        "answers": [corpus.ids[snapshot.rows_with(f"query:{query}")].tolist() for query in QUERIES],
    }


@pytest.mark.parametrize("seed", [0, 1, 3])
def test_every_way_of_loading_holds_the_same(user, still_clock, monkeypatch, seed):
    monkeypatch.setattr(packs, "ROWS", 1)
    steps, other, running = Steps(seed), User.objects.create_user("bob"), Cache()
    for address in ADDRESSES:
        subscribe(other, address)
        steps.publish(user, subscribe(user, address).feed)
    teach(user, "query:orchard railway", "mute")
    teach(user, "query:glacier OR bakery", "more")
    for turn in range(12):
        for _ in range(6):
            still_clock(seconds=1)
            steps.take_one(user if steps.random.random() < 0.8 else other)
        with transaction.atomic():
            Pack.objects.all().delete()
            afresh = held_by(Cache(), user)
            transaction.set_rollback(True)
        for cache in running, (started := Cache()):
            for name, held in held_by(cache, user).items():
                assert held == afresh[name], (turn, name)
        if turn % 3 == 0:
            started.packer.pack(started.holdings(user, Shelf.objects.get(user=user).version))
            assert Pack.objects.exists()
