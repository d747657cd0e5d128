"""A new process starts from a pack, and must get what it would get from the rows themselves."""

from datetime import timedelta

import pytest
from django.db import connection
from django.db.migrations.recorder import MigrationRecorder
from django.utils import timezone

from reader.articles import events, packs
from reader.ingest.retention import purge
from reader.ingest.store import ingest
from reader.models import Article, User
from reader.models.packs import Pack
from reader.ranking.cache import cache_of, holdings_of
from reader.ranking.cards import cards_of
from reader.ranking.shelf import CurrentShelf, bring_up_to_date
from reader.ranking.teaching import teach
from reader.subscriptions.following import edit, subscribe, unsubscribe
from reader.subscriptions.readdressing import change_address
from tests.reading import article, follow, headlines, items, search
from tests.site import rss

SAVED, SKIPPED = "The violin of alder2", "The chess of alder7"


@pytest.fixture
def packed(user, feeds, still_clock, monkeypatch):
    monkeypatch.setattr(packs, "ROWS", 20)
    follow(user, "essays", [{"title": "On Zürich", "author": "Åsa Berg"}])
    events.record(user, article(SAVED), "saved")
    events.record(user, article(SKIPPED), "skipped")
    teach(user, "query:title:/harbour|orchard/", "mute")
    teach(user, "query:glacier OR bakery", "more")
    bring_up_to_date(user)
    assert Pack.objects.exists()
    return feeds[0]


def after_a_start(user):
    cache_of.cache_clear()
    ranking = CurrentShelf(user, wait_for_refresh=False).ranking
    snapshot = ranking.snapshot
    cards = [
        (card.article_id, round(card.score, 9), sorted(term["label"] for term in card.why["terms"]))
        for card in cards_of(ranking, ranking.order)
    ]
    found = [hit.id for hit in search(user, "author:berg")]
    return cards, snapshot.corpus.ids.tolist(), snapshot.log.rows.tolist(), found


def replace_and_purge(user, feed):
    for ago in 2, 1:
        file = rss(*items("later", ["A new harbour", "A new glacier"]))
        ingest(feed, file, now=timezone.now() - timedelta(minutes=ago))
    assert purge(timezone.now() + timedelta(days=91))


def leave_and_return(user, feed):
    events.record(user, article("The railway of alder5"), "disliked")
    unsubscribe(user.subscriptions.get(feed=feed))
    subscribe(User.objects.create_user("bob"), feed.url)
    replace_and_purge(user, feed)
    subscribe(user, feed.url)


def readdress(user, feed):
    subscribe(User.objects.create_user("bob"), feed.url)
    change_address(user.subscriptions.get(feed=feed), "https://elsewhere.example/rss")


def readdress_and_return(user, feed):
    readdress(user, feed)
    subscribe(user, feed.url)


CHANGES = {
    "nothing": lambda user, feed: None,
    "marks": lambda user, feed: events.take_back(user, article(SKIPPED), "read"),
    "a new feed": lambda user, feed: follow(user, "elm", headlines("elm", 9)),
    "a feed left": lambda user, feed: unsubscribe(user.subscriptions.get(feed=feed)),
    "a pause": lambda user, feed: edit(user.subscriptions.get(feed=feed), paused=True),
    "a purge": replace_and_purge,
    "a feed left and followed again": leave_and_return,
    "a new address": readdress,
    "a new address, and the old one followed again": readdress_and_return,
}


@pytest.mark.parametrize("change", CHANGES.values(), ids=CHANGES)
def test_a_pack_gives_the_same_shelf_whatever_has_happened_since(user, packed, change):
    change(user, packed)
    from_the_pack = after_a_start(user)
    Pack.objects.all().delete()
    assert from_the_pack == after_a_start(user)


def test_marks_move_with_a_feed_that_was_left_when_the_pack_was_made(user, packed):
    subscribe(User.objects.create_user("bob"), packed.url)
    unsubscribe(user.subscriptions.get(feed=packed))
    bring_up_to_date(user)
    unsubscribe(change_address(subscribe(user, packed.url), "https://elsewhere.example/rss"))
    from_the_pack = after_a_start(user)
    Pack.objects.all().delete()
    assert from_the_pack == after_a_start(user)


def test_a_pack_does_not_outlive_a_migration(user, packed):
    Article.objects.update(author="Eva Berg")
    MigrationRecorder(connection).record_applied("reader", "9999_bylines")
    follow(user, "elm", 30)
    bring_up_to_date(user)  # by a process that was running before it
    cache_of.cache_clear()
    assert holdings_of(user).rows_with("query:author:eva").size == 65


def test_a_pack_is_not_read_in_a_database_that_a_dump_was_loaded_into(user, packed):
    """There, the ids of deleted feeds and articles are given out again."""
    MigrationRecorder.Migration.objects.update(applied=timezone.now() + timedelta(days=1))
    corpus, _ = packs.Packer().unpack(user)
    assert not corpus.ids.size


def test_a_start_reads_no_article_and_asks_no_query_again(user, packed, django_assert_max_num_queries):
    cache_of.cache_clear()
    with django_assert_max_num_queries(6) as made:
        assert holdings_of(user).muted.sum() == 16
    assert not [query for query in made.captured_queries if "reader_article" in query["sql"]]


def test_a_pack_of_another_version_is_passed_over_and_replaced(user, packed):
    before = after_a_start(user)
    Pack.objects.update(format="0.0.1", arrays=b"unreadable")
    assert after_a_start(user) == before
    events.record(user, article(SKIPPED), "liked")
    bring_up_to_date(user)
    assert Pack.objects.get().format.startswith(packs.FORMAT)


def test_a_pack_keeps_no_word_of_a_deleted_feed_or_account(user, packed):
    private = subscribe(user, "https://ada:secret@payroll.example/f")
    ingest(private.feed, rss(*items("payroll", headlines("payroll", 30))))
    bring_up_to_date(user)
    assert b"payroll" in bytes(Pack.objects.get().arrays)
    unsubscribe(private)
    bring_up_to_date(user)
    assert b"payroll" not in bytes(Pack.objects.get().arrays)

    cache_of.cache_clear()
    holdings = holdings_of(user)
    User.objects.get(pk=user.pk).delete()
    packs.Packer().pack(holdings)
    assert not Pack.objects.exists() and Article.objects.exists()


def test_a_pack_that_is_passed_over_is_replaced_however_small(user, packed, monkeypatch):
    monkeypatch.setattr(packs, "ROWS", 1000)
    Pack.objects.update(format="0.0.1")
    cache_of.cache_clear()
    unsubscribe(user.subscriptions.get(feed__title="Essays"))
    bring_up_to_date(user)
    assert b"essays" not in bytes(Pack.objects.get().arrays)
