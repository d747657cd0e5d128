"""Moving in from a real Miniflux, and from Whyshelf's own Google Reader API."""

import html
import re
import threading
from contextlib import ExitStack
from datetime import timedelta
from io import StringIO
from wsgiref.simple_server import make_server

import pytest
from django.contrib.sessions.models import Session
from django.core.handlers.wsgi import WSGIHandler
from django.core.management import CommandError, call_command
from django.db import connection
from django.utils import timezone

from reader.articles import events, tags
from reader.ingest.refresh import refresh
from reader.ingest.store import ingest
from reader.models import Article, Feed, Import
from reader.portability.moving import servers
from reader.subscriptions.following import subscribe, unsubscribe
from reader.sync import clients
from rig.installation import PASSWORD, eventually
from rig.servers import Miniflux, PostgreSQL
from tests.portability.exports import STATE, encoded
from tests.portability.papers import marked, reports, unread
from tests.reading import follow, search
from tests.site import Site, rss

REPORTS = reports("north")
REPORTS[5] |= {"description": '<p>Every word of it <img src="http://north.example/a.png?a=1&amp;b=2"></p>'}
TITLES = [report["title"] for report in REPORTS]
NOW_LISTED = rss(*REPORTS[:4])


@pytest.fixture(scope="module")
def miniflux():
    """Of six reports, 0 and 1 are read, and 5 is read and starred. The feed has lost 4 and 5."""
    with ExitStack() as stack:
        database, site = stack.enter_context(PostgreSQL()), stack.enter_context(Site())
        server = stack.enter_context(Miniflux(database))
        folder = server.api("POST", "categories", title="Sea / Sky")["id"]
        server.feed = site.publish("/north", rss(*REPORTS))
        server.api("POST", "feeds", feed_url=server.feed, category_id=folder, blocklist_rules="sponsored")
        site.publish("/north", NOW_LISTED)
        ids = {entry["title"]: entry["id"] for entry in server.api("GET", "entries")["entries"]}
        server.api("PUT", "entries", entry_ids=[ids[TITLES[n]] for n in (0, 1, 5)], status="read")
        server.api("PUT", f"entries/{ids[TITLES[5]]}/bookmark")
        database.rows("INSERT INTO api_keys (user_id, token, description) VALUES (1, 'a-key', 'test')")
        database.rows(  # only its pages can turn this API on
            "UPDATE integrations SET googlereader_enabled = true, googlereader_username = 'app',"
            " googlereader_password = (SELECT password FROM users)"
        )
        yield server


@pytest.fixture
def copy(monkeypatch, capsys):
    monkeypatch.setattr(servers, "PAGE", 4)

    def run(user, url, login, password):
        monkeypatch.setattr("sys.stdin", StringIO(password + "\r\n"))
        call_command("import_reader", url, login=login, user=user.username)
        return "".join(capsys.readouterr())

    return run


@pytest.mark.parametrize(
    ("path", "login", "password", "fetched_before"),
    [("", "ada", PASSWORD, False), ("/v1/", "", "a-key", True), ("/unread", "app", PASSWORD, False)],
    ids=["password", "key", "google reader"],
)
def test_miniflux_is_copied_once(miniflux, copy, user, bob, path, login, password, fetched_before):
    feed = subscribe(bob, miniflux.feed).feed
    if fetched_before:
        ingest(feed, NOW_LISTED)
    said = copy(user, miniflux.url + path, login, password)
    assert "Saved 1 starred article. Other articles: 2 read, 3 unread." in said and "Reading articles" in said
    assert ("Gazette: filters" in said) == (login != "app")
    for _ in range(2):
        ingest(feed, NOW_LISTED)
        assert Article.objects.visible_to(user).count() == 6
        assert (unread(user), marked(user, "saved")) == (set(TITLES[2:5]), {TITLES[5]})
        assert "Already saved: 1" in copy(user, miniflux.url + path, login, password)
    assert (user.subscriptions.get().folder, tags.counts(user)) == ("Sea / Sky", {})
    assert list(user.events.filter(teaches=True).values_list("kind", flat=True)) == ["saved"]
    [star] = search(user, "every word")
    assert 'src="http://north.example/a.png?a=1&amp;b=2"' in Article.objects.get(pk=star.id).body.content
    assert unread(bob) == set(TITLES[:4]) and not search(bob, "every word")


def test_a_refusal_says_what_to_do(miniflux, copy, user, site, settings):
    with pytest.raises(CommandError, match="did not accept that name and password"):
        copy(user, miniflux.url, "ada", "wrong")
    with pytest.raises(CommandError, match="No Miniflux or Google Reader API"):
        copy(user, site.base, "ada", "wrong")
    with pytest.raises(CommandError, match="start its address with http://"):
        copy(user, miniflux.url.removeprefix("http://"), "ada", PASSWORD)
    with Site() as elsewhere:
        site.publish("/v1/me", status=302, headers={"Location": elsewhere.base + "/v1/me"})
        with pytest.raises(CommandError, match=f"redirects to {elsewhere.base}"):
            copy(user, site.base, "ada", PASSWORD)
        assert not elsewhere.requests
    settings.FETCH_NETWORKS = "public"
    with pytest.raises(CommandError, match=r"WHYSHELF_FETCH_NETWORKS allows\. For a server at home"):
        copy(user, miniflux.url, "ada", PASSWORD)
    assert not Feed.objects.exists()


def test_another_whyshelf_is_copied_without_its_picks(transactional_db, copy, user, bob):
    north, south = (follow(bob, host, reports(host)) for host in ("north", "south"))
    bob.subscriptions.update(folder="Sea / Sky")
    events.record(bob, north.articles.get(title=TITLES[0]).pk, "read")
    events.record(bob, (star := south.articles.earliest("pk")).pk, "saved")
    unsubscribe(bob.subscriptions.get(feed=south))
    with make_server("127.0.0.1", 0, WSGIHandler()) as server:
        threading.Thread(target=lambda: (server.serve_forever(0.01), connection.close())).start()
        try:
            copy(user, f"http://127.0.0.1:{server.server_port}", "bob", clients.create(bob, "move"))
        finally:
            server.shutdown()
    assert list(user.subscriptions.values_list("feed", "folder")) == [(north.pk, "Sea / Sky")]
    assert (unread(user), marked(user, "saved"), tags.counts(user)) == (set(TITLES[1:]), {star.title}, {})


def test_a_servers_labels_become_tags_and_its_folders_do_not(copy, user, site):
    api, label = "/api/greader.php/reader/api/0", "user/-/label/"
    feed = {"id": "feed/7", "url": "https://north.example/rss", "categories": [{"id": label + "Sea"}]}
    feed["title"] = "North， or south？"
    item = {"id": servers.ITEM + "000000000000001a", "title": "Vec＜T＞", "origin": {"streamId": "feed/7"}}
    ids = f"{api}/stream/items/ids?output=json&n=50000&s=user%2F-%2Fstate%2Fcom.google%2F"
    for path, body in {
        "/api/greader.php/accounts/ClientLogin": b"SID=a/1\nLSID=null\nAuth=a/1\n",
        f"{api}/token": b"abc\n",
        f"{api}/subscription/list?output=json": encoded({"subscriptions": [feed]}),
        f"{ids}reading-list": encoded({"itemRefs": [{"id": "26"}], "continuation": "26"}),
        f"{ids}reading-list&c=26": encoded({"itemRefs": []}),
        f"{ids}reading-list&xt=user%2F-%2Fstate%2Fcom.google%2Fread": encoded({"itemRefs": []}),
        f"{ids}starred": encoded({"itemRefs": []}),
        f"{api}/stream/items/contents?output=json": encoded(
            {"items": [item | {"categories": [label + "Sea", label + "Now／later", STATE + "read"]}]}
        ),
    }.items():
        site.publish(path, body)
    handler = site._server.RequestHandlerClass
    handler.do_POST = lambda self: (self.rfile.read(int(self.headers["Content-Length"])), self.do_GET())
    copy(user, site.base + "/i/?a=normal", "a", PASSWORD)
    assert list(user.tags.values_list("name", "article__title")) == [("Now/later", "Vec<T>")]
    assert user.subscriptions.get().title == "North, or south?"
    assert user.subscriptions.get().folder == "Sea" and not user.events.get(kind="saved").teaches


def test_the_page_imports_in_the_background_and_keeps_no_password(
    transactional_db, miniflux, user, signed_in, monkeypatch, caplog
):
    go_on, pages = threading.Event(), servers._Miniflux._pages

    def slowly(server):
        yield from pages(server)
        go_on.wait(60)

    monkeypatch.setattr(servers._Miniflux, "_pages", slowly)
    form = {"address": miniflux.url, "login": "ada", "password": PASSWORD}
    assert signed_in.post("/import/server/", form | {"password": "wrong"}).status_code == 400
    assert signed_in.post("/import/server/", form)["Location"] == "/import/"
    eventually(lambda: "Reading articles: 6 of 6" in signed_in.get("/import/progress/").text)
    assert '<noscript><meta http-equiv="refresh"' in signed_in.get("/import/").text
    assert "An import is running" in signed_in.get("/settings/").text
    assert "running already" in signed_in.post("/import/server/", form).text
    go_on.set()
    eventually(lambda: signed_in.get("/import/progress/").get("HX-Trigger") == "redraw")
    page = html.unescape(signed_in.get("/import/").text)
    assert "Saved 1 starred article." in page and re.search(r"could not be brought: 1.*filters", page, re.S)
    refresh(Feed.objects.all())
    assert unread(user) == set(TITLES[2:5])
    stored = [*Import.objects.values(), *(each.get_decoded() for each in Session.objects.all())]
    assert PASSWORD not in f"{stored} {caplog.text} {page}"


def test_an_interrupted_import_says_so_and_offers_to_run_again(user, signed_in):
    Import.objects.create(user=user, alive_at=timezone.now() - timedelta(minutes=1))
    page = signed_in.get("/import/").text
    assert "It was interrupted" in page and 'action="/import/server/"' in page
