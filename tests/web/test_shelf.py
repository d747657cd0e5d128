import html
import json
import re
from datetime import timedelta

import pytest
from django.core.cache import cache
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from reader.articles import events
from reader.ingest.refresh import refresh
from reader.ingest.store import ingest
from reader.ingest.stories import group_stories
from reader.models import Adjustment, Event, Feed, User
from reader.ranking.shelf import CurrentShelf, bring_up_to_date
from reader.ranking.teaching import teach
from reader.subscriptions.following import subscribe
from reader.tasks import explain_shelf
from reader.web.request import packed
from tests.reading import article, follow, shelf
from tests.site import rss


def in_place(client, path, shown=(), **form):
    """A press as static/presses.js sends it."""
    return client.post(path, form | {"shown": packed(shown)}, headers={"HX-Request": "true"})


def state(response):
    return json.loads(html.unescape(re.search(r'id="state"[^>]*>([^<]+)', response.text)[1]))


def shown(response):
    return [int(pk) for pk in re.findall(r'<article [^>]*data-id="(\d+)"', response.text)]


def undo(client, response):
    return client.post("/undo/", {"undo": re.search(r'name="undo" value="([^"]+)', response.text)[1]})


def every_page(client, path):
    found = []
    while path:
        response = client.get(path)
        found += shown(response)
        path = (link := re.search(r'rel="next" href="([^"]+)', response.text)) and html.unescape(link[1])
    return found


def test_the_pages_of_the_shelf_hold_every_card_in_order(signed_in, user, feeds):
    assert len(shown(signed_in.get("/"))) == 25
    assert every_page(signed_in, "/") == list(shelf(user))


def test_latest_and_history_page_through_everything(signed_in, user, feeds):
    latest = every_page(signed_in, "/latest/")
    assert sorted(latest) == sorted(shelf(user))
    for pk in latest:
        events.record(user, pk, "read")
    assert every_page(signed_in, "/history/") == latest[::-1]
    assert (every_page(signed_in, "/latest/"), every_page(signed_in, "/latest/?all=1")) == ([], latest)


def test_after_a_press_only_the_cards_that_were_not_shown_are_drawn_anew(signed_in, user, feeds):
    before = shown(signed_in.get("/"))
    response = in_place(signed_in, "/teach/", before, key="kw:glacier", action="less", article=before[0])
    assert f"[data-instead='{before[0]}']" in response.text and not shown(response)
    further = shown(in_place(signed_in, "/further/", before[:6], size=19))
    assert further == [pk for pk in shelf(user) if pk not in before[:6]][:19] != before[6:]
    undo(signed_in, response)
    assert shown(signed_in.get("/")) == before


def test_without_javascript_no_card_moves_until_the_shelf_is_asked_for_again(signed_in, user, feeds):
    before = shown(page := signed_in.get("/"))
    for path, form in (
        ("/mark/", {"mark": f"{before[2]} saved on"}),
        (f"/teach/?article={before[0]}", {"key": "kw:telescope", "action": "less"}),
        ("/mute/", {"key": "kw:harbour"}),
        ("/skip/", {"rest": max(shelf(user))}),
    ):
        back = html.unescape(re.search(r'id="mark".*?name="next" value="([^"]+)', page.text, re.DOTALL)[1])
        page = signed_in.post(path, form | {"next": back}, follow=True)
        assert shown(page) == before
    assert "You asked for less like this" in page.text and "hides this" in page.text
    assert set(shown(signed_in.get("/"))) < set(before)


def test_the_notice_counts_the_cards_that_the_reader_has(signed_in, user, feeds):
    before = shown(signed_in.get("/"))
    coast = [pk for pk in before if shelf(user)[pk].article.feed == feeds[2]]
    teach(user, "kw:violin", "pin")
    events.record_all(user, coast[1:], "skipped")
    response = in_place(
        signed_in, "/teach/", before, key=f"source:{feeds[2].pk}", action="less", article=coast[0]
    )
    now = sum(shelf(user)[pk].article.feed == feeds[2] for pk in shown(signed_in.get("/")))
    assert f"{now or 'none'} of your top 25, down from {len(coast)}." in response.text


def test_an_edition_has_the_size_that_the_reader_set(signed_in, feeds):
    assert signed_in.post("/settings/", {"time_zone": "UTC", "edition_size": 0}).status_code == 400
    signed_in.post("/settings/", {"time_zone": "UTC", "edition_size": 60})
    page = signed_in.get("/")
    assert len(shown(page)) == 60 and ">4 more<" in page.text
    response = signed_in.post("/teach/", {"key": "kw:violin", "action": "less"}, follow=True)
    assert "of your top 60" in response.text


def test_marking_the_rest_spares_the_edition_and_what_has_arrived_since(signed_in, user, feeds):
    page = signed_in.get("/")
    follow(user, "late", ["Just in"])
    rest = re.search(r'name="rest" value="(\d+)', page.text)[1]
    response = in_place(signed_in, "/skip/", shown(page), rest=rest)
    assert "Marked 39 articles read" in response.text and state(response)["counts"]["all"] == 26
    assert set(shelf(user)) == {*shown(page), article("Just in")}


def test_the_undo_of_a_bulk_mark_outlasts_other_presses_and_pages(signed_in, user, feeds):
    signed_in.post("/skip/", {"folder": "Trees"})
    in_place(signed_in, "/mark/", mark=f"{article('The violin of coast2')} saved on")
    signed_in.get("/saved/")
    undo(signed_in, signed_in.get("/latest/"))
    assert len(shelf(user)) == 63 and "Marked 32" not in signed_in.get("/latest/").text


@pytest.mark.parametrize(("older", "left"), [("day", 1), ("week", 9)])
def test_marking_all_older_than_a_day_or_a_week(signed_in, user, older, left):
    follow(user, "alder", 12, hours_apart=17)
    signed_in.post("/skip/", {"older": older})
    assert len(shelf(user)) == left


@pytest.mark.parametrize(("which", "unread"), [("unopened", 63), ("all", 64)])
def test_marking_many_unread_asks_before_it_touches_history(signed_in, user, feeds, which, unread):
    events.record(user, article("The violin of alder2"), "read")
    signed_in.post("/skip/")
    assert "Take 1 article out of History?" in signed_in.post("/skip/", {"unread": "1"}).text
    assert not shelf(user)
    signed_in.post("/skip/", {"unread": which})
    assert len(shelf(user)) == unread


def test_history_says_when_and_puts_a_reopened_article_first(still_clock, signed_in, user, feeds):
    first, second = list(shelf(user))[:2]
    for pk, how in (first, "on"), (second, "on"), (first, "glance"):
        in_place(signed_in, "/mark/", mark=f"{pk} read {how}")
        still_clock(hours=3)
    page = signed_in.get("/history/")
    assert shown(page) == [first, second]
    assert re.findall(r"You opened it ([^<]+)", page.text) == ["3 hours ago", "6 hours ago"]
    assert Event.objects.get(article=first).at < Event.objects.get(article=second).at


def test_every_mark_can_be_undone_and_an_undone_like_brings_back_the_dislike(signed_in, user, feeds):
    events.record(user, pk := article("The violin of alder2"), "disliked")
    for kind in "liked", "skipped", "saved":
        response = in_place(signed_in, "/mark/", [pk], mark=f"{pk} {kind} on")
        assert kind in state(response)["marks"][str(pk)]
        undo(signed_in, response)
        assert Event.objects.get().kind == "disliked"


def test_without_javascript_teaching_returns_to_the_page(signed_in, feeds):
    form = {"key": "freshness", "action": "less"}
    assert signed_in.post("/teach/", form | {"next": "/?folder=Sea"}).url == "/?folder=Sea"
    assert signed_in.post("/teach/", form | {"next": "//elsewhere.example/"}).url == "/"
    assert Adjustment.objects.get().value == 0.25


def test_a_kept_page_is_never_an_outdated_one(signed_in, user, feeds):
    explain_shelf(user.pk)
    first = shown(signed_in.get("/"))[0]
    events.record(user, first, "read")
    explain_shelf(user.pk)
    assert first not in shown(signed_in.get("/"))


@pytest.mark.parametrize("zone", ["Pacific/Auckland", "America/Los_Angeles"])
def test_the_task_draws_the_front_page_that_a_request_would(signed_in, user, feeds, zone):
    def front_page():
        with CaptureQueriesContext(connection) as made:
            page = signed_in.get("/").text
        kept = re.findall(r'(?s)<p id="line">.*?</p>|<div id="places">.*?"pages"|<h2 dir.*?</h2>', page)
        return kept, any("reader_card" in query["sql"] for query in made)

    User.objects.update(time_zone=zone)
    events.record(user, article("The violin of alder2"), "read")
    explain_shelf(user.pk)
    ahead, drew = front_page()
    assert len(ahead) == 27 and not drew
    cache.clear()
    assert front_page() == (ahead, True)


def test_each_feed_of_an_import_is_counted_without_drawing_the_cards_again(signed_in, user, feeds):
    first, _ = (subscribe(user, f"https://example.org/{name}").feed for name in ("first", "second"))
    explain_shelf(user.pk)
    assert "Fetching 2 feeds" in signed_in.get("/").text

    Feed.objects.filter(pk=first.pk).update(fetched_at=timezone.now())
    with CaptureQueriesContext(connection) as made:
        assert "Fetching 1 feed:" in signed_in.get("/").text
    assert not any("reader_card" in query["sql"] for query in made)


@pytest.mark.parametrize(
    ("form", "left"),
    [({}, 0), ({"folder": "Trees"}, 32), ({"before": "2001-01-01"}, 64)],
)
def test_marking_many_read_keeps_to_its_scope(signed_in, user, feeds, form, left):
    signed_in.post("/skip/", form)
    assert len(shelf(user)) == left


def test_bulk_marking_either_way_can_be_undone_without_losing_history(signed_in, user, feeds):
    events.record(user, article("The violin of alder2"), "read")
    history = list(Event.objects.values("article", "kind", "at"))
    for form in ({}, {"unread": "all"}):
        response = signed_in.post("/skip/", form, follow=True)
        assert len(shelf(user)) == (64 if form else 0)
        undo(signed_in, response)
        assert list(Event.objects.values("article", "kind", "at")) == history


def test_marking_all_read_spares_what_was_muted_or_has_arrived_since(signed_in, user, feeds):
    last = re.search(r'name="last" value="(\d+)', signed_in.get("/latest/").text)[1]
    follow(user, "late", ["Just in"])
    teach(user, "kw:violin", "mute")
    signed_in.post("/skip/", {"last": last})
    teach(user, "kw:violin", "reset")
    assert len(shelf(user)) == 8 + 1


def test_marking_a_card_read_takes_its_story_but_marking_a_feed_or_in_latest_does_not(signed_in, user):
    shared = {"title": "Lighthouse keeper retires", "link": "https://news.example/keeper"}
    first, second = (follow(user, name, [shared]) for name in ("alder", "birch"))
    group_stories()
    response = signed_in.post("/skip/", {"feed": first.pk}, follow=True)
    assert list(shelf(user)) == [second.articles.get().pk]
    undo(signed_in, response)
    mark = {"mark": f"{first.articles.get().pk} skipped on"}
    response = signed_in.post("/mark/", mark | {"next": "/latest/"}, follow=True)
    assert shown(response) == [second.articles.get().pk]
    undo(signed_in, response)
    assert "with 1 other article on the same story" in signed_in.post("/mark/", mark, follow=True).text
    assert shelf(user) == {}


def test_the_amount_of_freshness_can_be_undone(signed_in, feeds):
    response = signed_in.post("/profile/freshness/", {"factor": "4"}, follow=True)
    assert dict(Adjustment.objects.values_list("key", "value")) == {"freshness": 4, "age": 4}
    undo(signed_in, response)
    assert not Adjustment.objects.exists()


@pytest.fixture
def during_a_refresh(user, feeds):
    """An article has arrived, for which the stored shelf is still waiting."""
    bring_up_to_date(user)
    Feed.objects.update(leased_until=timezone.now() + timedelta(seconds=30))
    ingest(feeds[0], rss({"title": "Zeppelin lands", "pubDate": timezone.now()}))


def test_search_finds_a_new_article_and_leaves_why_in_step_with_the_shelf(user, signed_in, during_a_refresh):
    why = f"/articles/{user.cards.get(rank=1).article_id}/why/"
    assert "now first" in signed_in.get(why).text
    assert "lands" in signed_in.get("/search/?q=zeppelin").text
    assert "now first" in signed_in.get(why).text


def test_a_failed_first_fetch_ends_the_wait(user, signed_in, site):
    subscribe(user, site.publish("/gone", status=404))
    bring_up_to_date(user)
    assert "0 done" in signed_in.get("/").text
    refresh()
    assert "0 done" not in signed_in.get("/").text


def test_a_feeds_new_name_reaches_the_shelf(user, signed_in):
    feed = subscribe(user, "https://news.example/f").feed
    for name in "Gazette", "Courier":
        ingest(feed, rss({"guid": "1", "title": "Tides"}, title=name))
        bring_up_to_date(user)
        assert name in signed_in.get("/").text


def test_the_lists_of_a_dead_feed_say_that_it_is_dead(user, signed_in, feeds, site):
    Feed.objects.update(next_fetch_at=None)
    feed = subscribe(user, site.publish("/gone", status=404), folder="Sea").feed
    refresh()
    for path in "/", "/latest/":
        assert "There is nothing at this address" in signed_in.get(path, {"feed": feed.pk}).text
        assert "cannot be read" in signed_in.get(path, {"folder": "Sea"}).text
        assert "cannot be read" not in signed_in.get(path, {"folder": "Trees"}).text


def test_a_mark_and_an_outdated_shelf_wake_the_task(signed_in, user, feeds, monkeypatch):
    woken = []
    monkeypatch.setattr("reader.web.notices.wake", lambda task, pk: woken.append(pk) or task(pk))
    for _ in range(2):
        signed_in.get("/")
    assert woken == [user.pk]
    signed_in.post("/mark/", {"mark": f"{feeds[0].articles.first().pk} saved on"})
    assert woken == [user.pk] * 2 and CurrentShelf(user).stored


@pytest.fixture
def endings(signed_in):
    """An edition's end comes with its page, and again with each further card."""
    return lambda path: (
        signed_in.get(path).text,
        signed_in.post("/further/", {"next": path, "size": 25}).text,
    )


def test_the_end_of_an_edition_says_when_its_own_feeds_are_still_to_be_fetched(signed_in, user, endings):
    alder, _ = follow(user, "alder", 3, "Trees"), follow(user, "coast", 3, "Sea")
    subscribe(user, "https://slow.example/rss", folder="Trees")
    for page in endings(f"/?feed={alder.pk}") + endings("/?folder=Sea"):
        assert "You’re caught up." in page
    for page in endings("/") + endings("/?folder=Trees"):
        assert "You’re caught up so far." in page and "add a feed</a>, or see" not in page
    signed_in.post("/skip/", {"folder": "Sea"})
    assert "Nothing is unread here." in signed_in.get("/?folder=Sea").text
    Feed.objects.update(fetched_at=timezone.now())
    for page in endings("/") + endings("/?folder=Trees"):
        assert "You’re caught up." in page and "Nothing else is unread here." in page


def test_a_list_is_not_called_finished_while_the_shelf_holds_back_its_articles(user, feeds, endings):
    elm = subscribe(user, "https://elm.example/rss", folder="New").feed
    bring_up_to_date(user)
    Feed.objects.filter(pk=feeds[0].pk).update(leased_until=timezone.now() + timedelta(hours=1))
    ingest(elm, rss({"title": "Zeppelin lands"}))
    for page in endings("/?folder=New") + endings(f"/?feed={elm.pk}"):
        assert "You’re caught up so far." in page and "Zeppelin" not in page
    for page in endings("/?folder=Sea"):
        assert "You’re caught up." in page
    Feed.objects.update(leased_until=None)
    for page in endings("/?folder=New"):
        assert "You’re caught up." in page and "Zeppelin" in page
