from datetime import timedelta

import pytest
from django.utils import timezone

from reader.articles import events
from reader.articles.query import Scope
from reader.ingest.store import ingest
from reader.models import Card, Feed
from reader.ranking import halving, teaching
from reader.ranking.cache import cache_of, holdings_of
from reader.ranking.shelf import CurrentShelf
from reader.ranking.teaching import teach
from reader.tasks import explain_shelf
from tests.reading import article, edition, items, shelf, terms
from tests.site import rss


def test_the_task_stores_the_same_reasons_that_a_page_works_out_without_it(still_clock, user, feeds):
    explain_shelf(user.pk)
    teach(user, "freshness", "less")
    unstored = [card.why for card in edition(user).cards]
    explain_shelf(user.pk)
    stored = edition(user).cards
    assert all(card.pk and card.why["listwise"]["explainer"] == "listen" for card in stored)
    assert [card.why for card in stored] == unstored and Card.objects.count() == 64


def test_a_stale_result_never_overwrites_a_newer_shelf(user, feeds):
    slow = CurrentShelf(user)
    cards = slow.explained_cards()
    teach(user, "kw:telescope", "more")
    explain_shelf(user.pk)
    slow.store(cards)
    assert terms(Card.objects.get(article=article("The telescope of alder0")))["kw:telescope"]["adjusted"]


def test_a_shelf_that_was_ranked_before_the_clock_was_set_back_is_ranked_again(still_clock, user, feeds):
    still_clock(days=400)
    before = next(iter(shelf(user).values()))
    still_clock(days=-400)
    assert next(iter(shelf(user).values())).score > before.score


def test_a_shelf_is_ranked_again_after_a_quarter_of_an_hour(still_clock, user, feeds):
    before = next(iter(shelf(user).values()))
    still_clock(minutes=14)
    assert next(iter(shelf(user).values())).why == before.why
    still_clock(minutes=2)
    assert next(iter(shelf(user).values())).score < before.score


def test_new_and_edited_articles_reach_a_shelf_that_is_already_loaded(user, feeds):
    events.record(user, article("The violin of birch2"), "saved")
    shelf(user)
    edited, added = items(
        "alder", ["The telescope and violin of alder0", {"title": "New", "link": "https://a.example/"}]
    )
    feeds[0].refresh_from_db()
    ingest(feeds[0], rss(edited, added))
    assert article("New") in shelf(user)
    assert "kw:violin" in terms(shelf(user)[article("The telescope and violin of alder0")])


def test_a_folder_or_feed_keeps_the_shelfs_order(user, feeds):
    for scope, wanted in ((Scope(folder="Trees"), feeds[:2]), (Scope(feed=feeds[2].pk), feeds[2:3])):
        expected = [pk for pk, card in shelf(user).items() if card.article.feed in wanted]
        assert [card.article_id for card in edition(user, scope=scope).cards] == expected[:25]


def test_the_admin_shows_a_readers_weights(user, feeds, admin_client):
    events.record(user, article("The violin of alder2"), "saved")
    page = admin_client.get(f"/admin/reader/profileweights/{user.pk}/change/").text
    assert "You saved 1 article about “violin”" in page


def test_new_articles_wait_for_the_end_of_a_refresh_but_feedback_does_not(user, feeds):
    def first():
        explain_shelf(user.pk)
        return edition(user).cards[0].article_id

    def arrive(title):
        ingest(feeds[0], rss({"title": title, "link": f"https://alder.example/{title}"}))
        return article(title)

    before = first()
    Feed.objects.update(leased_until=timezone.now() + timedelta(minutes=1))
    early = arrive("Early")
    assert first() == before
    teach(user, "freshness", "more")
    assert first() == early
    events.record(user, early, "skipped")
    first()
    late = arrive("Late")
    Feed.objects.update(leased_until=None)
    assert first() == late


def test_pages_rank_once_during_a_refresh_though_the_task_has_stored_nothing(user, feeds):
    explain_shelf(user.pk)
    Feed.objects.update(leased_until=timezone.now() + timedelta(minutes=1))
    teach(user, "freshness", "more")
    ranking = CurrentShelf(user).ranking
    ingest(feeds[0], rss({"title": "Late", "link": "https://alder.example/late"}))
    assert CurrentShelf(user).ranking is ranking
    explain_shelf(user.pk)
    assert CurrentShelf(user).stored and CurrentShelf(user).ranking is ranking
    Feed.objects.update(leased_until=None)
    assert edition(user).cards[0].article_id == article("Late")


@pytest.mark.parametrize("key", ["kw:violin", "query:violin is:unread", "rare"])
@pytest.mark.parametrize("overtaken", [False, True])
def test_the_ranking_that_less_has_tried_is_kept_unless_something_else_changed(
    still_clock, user, feeds, monkeypatch, django_capture_on_commit_callbacks, key, overtaken
):
    tried = []

    def halve(*arguments):
        tried.append(halving.halve(*arguments))
        if overtaken:
            events.record(user, article("The chess of birch7"), "saved")
        return tried[0]

    monkeypatch.setattr(teaching, "halve", halve)
    teach(user, "kw:telescope", "more")
    with django_capture_on_commit_callbacks(execute=True):
        teach(user, key, "less", article=article("The violin of alder2"))
    assert (CurrentShelf(user).ranking is tried[0].ranking) != overtaken
    kept = [(card.article_id, card.why) for card in edition(user, size=64).cards]
    cache_of.cache_clear()
    assert kept == [(card.article_id, card.why) for card in edition(user, size=64).cards]


def test_a_tried_ranking_never_takes_the_cache_back_to_earlier_articles(
    user, feeds, django_capture_on_commit_callbacks
):
    teach(user, "phrase:royal wedding", "mute")
    with django_capture_on_commit_callbacks() as callbacks:
        teach(user, "kw:violin", "less")
    ingest(feeds[0], rss({"title": "Early", "link": "https://alder.example/early"}))
    assert not holdings_of(user).muted.any()  # as another thread might ask
    for callback in callbacks:
        callback()
    ingest(feeds[0], rss({"title": "The royal wedding", "link": "https://alder.example/late"}))
    assert article("The royal wedding") not in shelf(user)
