"""Done, tags and saved addresses, through the pages."""

import io
import re
from html import unescape

import pytest
from django.core.management import call_command

from reader.articles import events, tags
from reader.ingest.addresses import address_in, save_address
from reader.ingest.fulltext import fetch_due_texts
from reader.models import Article, TextRequest, User
from reader.portability.export import records
from reader.portability.restore import restore
from reader.ranking.shelf import CurrentShelf
from reader.subscriptions.following import export_opml
from rig.installation import PASSWORD
from tests.reading import article, follow, search, shelf, terms

PROSE = (
    "<p>The telescope on the mountain found a comet, and astronomers followed the comet all night long.</p>"
)
PAGE = f"""<html lang="en"><title>A comet over the telescope | Sky Notes</title>
<meta property="og:site_name" content="Sky Notes"><meta name="author" content="Ines Varga">
<meta property="article:published_time" content="2024-03-12T10:00:00Z">
<nav>Menu</nav><article>{PROSE * 5}<script>alert(1)</script></article>""".encode()


def cards(client, path, **query):
    return [int(pk) for pk in re.findall(r'id="card-(\d+)"', client.get(path, query).text)]


def press(client, mark):
    """Returns its Undo."""
    answer = client.post("/mark/", {"mark": mark, "shown": ""}, headers={"HX-Request": "true"})
    return {"undo": unescape(re.search(r'name="undo" value="([^"]+)', answer.text)[1])}


def lists(client):
    return cards(client, "/saved/"), cards(client, "/saved/archive/")


def test_done_archives_an_article_and_keeps_what_it_taught(signed_in, user, feeds, still_clock):
    events.record(user, pk := article("The violin of alder2"), "saved")
    before = {number: card.score for number, card in shelf(user).items()}
    undo = press(signed_in, f"{pk} done on")
    assert lists(signed_in) == ([], [pk]) and [hit.id for hit in search(user, "is:done is:saved")] == [pk]
    assert {number: card.score for number, card in shelf(user).items()} == before
    signed_in.post("/undo/", undo)
    assert lists(signed_in) == ([pk], [])


def test_nothing_is_done_without_being_saved(signed_in, user, feeds):
    pk = article("The violin of alder2")
    assert signed_in.post("/mark/", {"mark": f"{pk} done on"}).status_code == 400
    press(signed_in, f"{pk} saved on"), press(signed_in, f"{pk} done on")
    undo = press(signed_in, f"{pk} saved off")
    assert not search(user, "is:done")
    signed_in.post("/undo/", undo)
    assert lists(signed_in) == ([], [pk])
    undo = press(signed_in, f"{pk} done off")
    press(signed_in, f"{pk} saved off")
    signed_in.post("/undo/", undo)
    assert not search(user, "is:done")


def test_a_long_list_is_paged_counted_and_searched_by_tag(signed_in, user):
    ids = list(follow(user, "north", 70).articles.order_by("-pk").values_list("pk", flat=True))
    tags.add(user, ids[:60], "R&D / 1")
    events.record_all(user, ids, "saved"), events.record_all(user, ids[:2], "done")
    page = signed_in.get("/saved/", {"tag": "r&d / 1"}).text
    assert 'data-zero="0">58<' in page and 'data-count="saved">68<' in page
    older = unescape(re.search(r'rel="next" href="([^"]+)', page)[1])
    assert cards(signed_in, "/saved/", tag="R&D / 1") + cards(signed_in, older) == ids[2:60]
    assert cards(signed_in, "/saved/archive/", tag="R&D / 1", q="story") == ids[:2]
    assert cards(signed_in, "/saved/", tag="none") == cards(signed_in, "/saved/", q="is:nothing") == []


def test_tags_are_added_removed_merged_and_deleted(signed_in, user, feeds):
    one, two = article("The violin of alder2"), article("The violin of birch2")
    signed_in.post(f"/articles/{one}/tags/", {"tags": "Music, later,, <b>"})
    signed_in.post(f"/articles/{two}/tags/", {"tags": "MUSIC"})
    signed_in.post(f"/articles/{one}/tags/", {"remove": "<b>"})
    assert tags.counts(user) == {"later": 1, "Music": 2}
    signed_in.post("/tags/rename/", {"old": "music", "new": "LATER"})
    signed_in.post("/tags/rename/", {"old": "later", "new": "Later"})
    assert tags.counts(user) == {"Later": 2}
    assert signed_in.post("/tags/rename/", {"old": "later", "new": " "}).status_code == 400
    signed_in.post("/tags/delete/", {"old": "later"})
    assert tags.counts(user) == {} and cards(signed_in, "/saved/") == [two, one]


def test_an_address_gets_its_text_and_teaches_its_words_and_outlet_but_no_feed(signed_in, user, feeds, site):
    signed_in.post("/saved/add/", {"url": site.publish("/comet", PAGE, "text/html") + "?utm_source=x"})
    [pk] = cards(signed_in, "/saved/")
    assert "Fetching its text" in signed_in.get(f"/articles/{pk}/tags/").text
    assert fetch_due_texts() == 1
    found = Article.objects.get(pk=pk)
    assert (found.title, found.author, found.published.year) == (
        "A comet over the telescope",
        "Ines Varga",
        2024,
    )
    assert "astronomers" in found.body.content and not re.search("alert|Menu", found.body.content)
    assert terms(shelf(user)[article("The telescope of alder0")])["kw:telescope"]["value"] > 0
    corpus = CurrentShelf(user).snapshot.corpus
    assert corpus.feature("outlet:127.0.0.1") and not corpus.feature(f"source:{found.feed_id}")
    assert [hit.id for hit in search(user, "astronomers author:varga")] == [pk]
    assert pk not in cards(signed_in, "/latest/", all=1) and "invalid" not in str(export_opml(user))
    for path in "", "why/", "compare/", "tags/":
        assert "A comet over the telescope" in signed_in.get(f"/articles/{pk}/{path}").text
    for path in "/profile/", "/insight/", "/feeds/":
        assert "Saved from the web" not in signed_in.get(path).text
    assert save_address(User.objects.create_user("bob"), found.link) != pk


@pytest.mark.parametrize(
    ("body", "status", "said"),
    [(b"%PDF-1.7 ...", 200, "(PDF)"), (b"", 404, "HTTP 404"), (b"", 200, "is empty")],
)
def test_a_page_without_text_is_still_saved_and_can_be_fetched_again(
    signed_in, user, site, body, status, said
):
    pk = save_address(user, site.publish("/comet", body, "text/html", status), "As it was shared")
    fetch_due_texts()
    assert all(said in signed_in.get(f"/articles/{pk}/{path}").text for path in ("", "tags/"))
    assert all(words in signed_in.get("/saved/").text for words in ("As it was shared", "No text yet"))
    site.publish("/comet", PAGE, "text/html")
    signed_in.post(f"/articles/{pk}/full-text/")
    fetch_due_texts()
    assert "A comet over" in (page := signed_in.get("/saved/").text) and "No text yet" not in page


def test_the_guard_applies(user, site, settings):
    settings.FETCH_NETWORKS = "public"
    save_address(user, site.publish("/comet", PAGE, "text/html"))
    fetch_due_texts()
    assert TextRequest.objects.get().error and not site.requests


@pytest.mark.parametrize(
    "typed",
    ["alder.example/2", "http://WWW.alder.example/2/?utm_medium=a#top", "See https://alder.example/2."],
)
def test_an_address_that_is_already_an_article_saves_that_one(signed_in, user, feeds, typed):
    pk = article("The violin of alder2")
    assert save_address(user, typed) == pk and not TextRequest.objects.exists()
    events.record(user, pk, "done")
    assert save_address(user, typed) == pk and lists(signed_in) == ([pk], [])


@pytest.mark.parametrize(
    "typed", ["", "javascript:alert(1)", "two words", "http://[", "http://a.example/" * 300], ids=range(5)
)
def test_what_is_no_address_is_refused(signed_in, typed):
    assert signed_in.post("/saved/add/", {"url": typed}).status_code == 400 and not Article.objects.exists()


def test_an_address_is_found_in_shared_text():
    assert address_in("Look (https://a.example/Io_(moon)).\nSent by me") == "https://a.example/Io_(moon)"


def test_a_share_outlasts_signing_in_and_saves_nothing_by_itself(client, user):
    door = client.get("/saved/add/", {"title": "Io", "text": "Io https://a.example/?a=1&b=2"})["Location"]
    page = client.post(door, {"username": "ada", "password": PASSWORD}, follow=True).text
    assert 'value="https://a.example/?a=1&amp;b=2"' in page and not Article.objects.exists()


def test_addresses_tags_and_the_archive_are_restored(client, user, site):
    call_command(
        "save", site.publish("/comet", PAGE, "text/html"), "--tag", "Sky", stdout=(out := io.StringIO())
    )
    call_command("mark", out.getvalue().strip(), "done")
    save_address(user, later := site.publish("/later", PAGE.replace(b"A comet", b"A moon"), "text/html"))
    bob, exported = User.objects.create_user("bob"), b"".join(records(user))
    for _ in range(2):
        restore(bob, io.BytesIO(exported))
    client.force_login(bob, "reader.web.sessions.SignedIn")
    [waiting], [finished] = lists(client)
    assert [hit.id for hit in search(bob, "astronomers tag:sky")] == [
        finished
    ] and not bob.subscriptions.exists()
    assert save_address(bob, later) == waiting
    fetch_due_texts()
    assert [hit.id for hit in search(bob, "moon")] == [waiting]
