"""Saved addresses that redirect, or that are another way to one of the reader's articles."""

import pytest

from reader.articles import events, tags
from reader.ingest.addresses import save_address
from reader.ingest.fulltext import fetch_due_texts
from reader.ingest.stories import group_for
from reader.models import Article, TextRequest, User
from tests.reading import article, follow, search, shelf
from tests.web.test_saved import PAGE, lists


def redirect(site, to, status=301):
    return site.publish("/short", status=status, headers={"Location": to})


@pytest.mark.parametrize("status", [301, 302])
def test_a_short_link_saves_the_article_that_it_leads_to(signed_in, user, site, status):
    follow(user, "sky", [{"title": "A comet", "link": site.publish("/comet", PAGE, "text/html")}])
    pk, short = (
        article("A comet"),
        redirect(site, site.publish("/comet?utm_source=x", PAGE, "text/html"), status),
    )
    bob = User.objects.create_user("bob")
    first, bobs = save_address(user, short, "Shared comet", ["Sky"]), save_address(bob, short)
    fetch_due_texts()
    assert lists(signed_in) == ([pk], []) and [hit.id for hit in search(user, "comet")] == [pk]
    assert [hit.id for hit in search(bob, "is:saved astronomers")] == [bobs]
    signed_in.post(f"/articles/{first}/tags/", {"tags": "Later"})  # from the page that was open
    assert tags.on(user, [first, pk]) == {pk: ["Later", "Sky"]}
    events.record(user, pk, "done")
    save_address(user, short), fetch_due_texts()
    assert lists(signed_in) == ([pk], [])


def test_a_short_link_that_was_unsaved_meanwhile_saves_nothing(signed_in, user, site):
    follow(user, "sky", [{"title": "A comet", "link": site.publish("/comet", PAGE, "text/html")}])
    events.take_back(user, save_address(user, redirect(site, "/comet")), "saved")
    fetch_due_texts()
    assert lists(signed_in) == ([], [])


def test_a_deleted_page_is_not_replaced_by_the_front_page(user, site):
    site.publish("/", PAGE, "text/html")
    pk = save_address(user, gone := redirect(site, "/"), "As it was shared")
    fetch_due_texts()
    assert Article.objects.values_list("link", "title").get(pk=pk) == (gone, "As it was shared")
    assert "front page" in TextRequest.objects.get().error


@pytest.mark.parametrize(("given", "kept"), [("As it was shared",) * 2, ("", "One moment")])
def test_a_page_without_text_does_not_replace_the_given_title(user, site, given, kept):
    pk = save_address(user, site.publish("/wall", b"<title>One moment</title>", "text/html"), given)
    fetch_due_texts()
    assert Article.objects.get(pk=pk).title == kept


@pytest.mark.parametrize("listed", ["café", "caf%C3%A9", "caf%c3%a9"])
def test_the_escaping_of_an_address_does_not_count(user, listed):
    follow(user, "sky", [{"title": "Coffee", "link": f"https://sky.example/{listed}/"}])
    saved = {save_address(user, f"https://sky.example/{typed}") for typed in ("café", "caf%C3%A9")}
    assert saved == {article("Coffee")}


def test_a_page_that_was_saved_before_its_feed_brought_it_is_not_offered_again(user):
    save_address(user, "http://www.sky.example/0/")
    follow(user, "sky", ["A comet", "A violin"])
    group_for(user)
    assert list(shelf(user)) == [article("A violin")]


def test_a_short_links_page_leads_to_the_article(signed_in, user, site):
    pk = save_address(user, site.publish("/comet", PAGE, "text/html"))
    first = save_address(user, redirect(site, "/comet"))
    fetch_due_texts()
    assert signed_in.get(f"/articles/{first}/")["Location"] == f"/articles/{pk}/"
