from datetime import timedelta

from django.utils import timezone

from reader.ingest.store import ingest
from reader.models import Card, Feed, Shelf, Weight
from reader.shelf import events
from reader.shelf.build import Edition
from reader.shelf.pages import page_of
from reader.shelf.teaching import teach
from reader.tasks.shelf import catch_up, explain_shelf
from tests.reading import article, items, shelf, terms
from tests.site import rss


def test_terms_are_stored_at_once_and_reasons_by_the_task(user, feeds):
    Edition(user).rank()
    assert all(card.why["terms"] and card.why["listwise"] is None for card in Card.objects.all())
    explain_shelf(user.pk)
    assert all(card.why["listwise"]["explainer"] == "listen" for card in Card.objects.all())
    assert Card.objects.count() == 64


def test_a_stale_result_never_overwrites_a_newer_shelf(user, feeds):
    slow = Edition(user)
    slow.rank()
    teach(user, "kw:telescope", "more")
    Edition(user).rank()
    slow.explain()
    slow.rank()
    card = Card.objects.get(article=article("The telescope of alder0"))
    assert terms(card)["kw:telescope"]["adjusted"]
    assert not Edition(user).explained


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


def test_paging_neither_repeats_nor_skips_whatever_happens_between_pages(user, feeds):
    everything, seen = set(shelf(user)), []
    while cards := page_of(Edition(user), seen=set(seen)).cards:
        seen += [card.article_id for card in cards]
        events.record(user, cards[-1].article_id, "saved")
        teach(user, "freshness", "less")
    assert sorted(seen) == sorted(everything)


def test_a_folder_or_feed_keeps_the_shelfs_order(user, feeds):
    for scope, wanted in (({"folder": "Trees"}, feeds[:2]), ({"feed": feeds[2].pk}, feeds[2:3])):
        expected = [pk for pk, card in shelf(user).items() if card.article.feed in wanted]
        assert [card.article_id for card in page_of(Edition(user), **scope).cards] == expected[:25]


def test_the_sweeps_task_leaves_nothing_due(user, feeds):
    events.record(user, article("The violin of alder2"), "saved")
    catch_up(user.pk)
    assert len(set(Shelf.objects.values_list("version", "explained_version", "weights_version").get())) == 1
    assert Weight.objects.get(key="kw:violin").label == "You saved 1 article about “violin”"


def test_new_articles_wait_for_the_end_of_a_refresh_but_feedback_does_not(user, feeds):
    def first():
        return page_of(Edition(user)).cards[0].article_id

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
