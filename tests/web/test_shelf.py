import html
import re
from datetime import timedelta

import pytest
from django.utils import timezone

from reader.articles import events
from reader.ingest.refresh import refresh
from reader.ingest.store import ingest
from reader.ingest.stories import group_stories
from reader.models import Adjustment, Event, Feed
from reader.ranking.shelf import bring_up_to_date
from reader.ranking.teaching import teach
from reader.subscriptions.following import subscribe
from reader.tasks import explain_shelf
from tests.reading import article, follow, shelf
from tests.site import rss

HTMX = {"HX-Request": "true"}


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


def test_under_htmx_teaching_answers_with_the_new_shelf(signed_in, feeds):
    before = shown(signed_in.get("/"))
    response = signed_in.post("/teach/", {"key": "kw:telescope", "action": "less"}, headers=HTMX)
    assert len(shown(response)) == 25
    assert before[0] not in shown(response)[:10]
    undo(signed_in, response)
    assert shown(signed_in.get("/")) == before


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


def test_an_open_page_gets_the_reasons_of_its_own_version_only(signed_in, user, feeds):
    poll = html.unescape(re.search(r'hx-get="(/reasons/[^"]+)', signed_in.get("/").text)[1])
    assert "hx-get" in signed_in.get(poll).text
    explain_shelf(user.pk)
    assert signed_in.get(poll).text.count('data-explainer="listen"') == 25
    events.record(user, article("The violin of alder2"), "saved")
    explain_shelf(user.pk)
    assert not signed_in.get(poll).text.strip()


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
    for form in ({}, {"unread": "1"}):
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


def test_marking_a_card_read_takes_its_story_but_marking_a_feed_does_not(signed_in, user):
    shared = {"title": "Lighthouse keeper retires", "link": "https://news.example/keeper"}
    first, second = (follow(user, name, [shared]) for name in ("alder", "birch"))
    group_stories()
    response = signed_in.post("/skip/", {"feed": first.pk}, follow=True)
    assert list(shelf(user)) == [second.articles.get().pk]
    undo(signed_in, response)
    signed_in.post("/mark/", {"mark": f"{first.articles.get().pk} skipped on"})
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
