import json
import logging

import pytest
from django.core.management import call_command

from reader.fetch.address import without_credentials
from reader.ingest.refresh import refresh
from reader.models import Article, Feed
from reader.portability.export import records
from tests.security.account import Caller
from tests.security.routes import ADMIN, PAGES, SYNC, filled, whole

EXPORTS = {"/feeds/export/", "/settings/export/", "/reader/api/0/subscription/export"}
EXPORTS.add("/api/greader.php/reader/api/0/subscription/export")


def test_a_feeds_password_is_in_nothing_but_its_readers_exports(ada, site, caplog, capsys, transactional_db):
    caplog.set_level(logging.DEBUG, "reader")
    site.publish("/ada/rss", status=401)
    call_command("refresh", "--all")
    assert Feed.objects.get().error
    for method, typed in ("GET", {}), ("POST", {"address": ada.url, "quickadd": ada.url}):
        form = ada.forms()[0] | typed
        for route in sorted(PAGES + SYNC, key=lambda route: "leave" in route):
            response = Caller(ada).send(method, ada.path(route), form)
            exports = route in EXPORTS and response.status_code == 200
            assert ("opensesame" in whole(response)) == exports, route
            assert not exports or "no-store" in response["Cache-Control"]
    assert "opensesame" not in caplog.text + str(capsys.readouterr())


def test_nor_is_it_among_a_sites_choices_or_in_an_imports_report(ada, site):
    links = "".join(f'<link rel="alternate" type="application/rss+xml" href="/{n}">' for n in "ab")
    for name in "ab":
        site.publish(f"/{name}", ada.file)
    site.publish("/ada/rss", f"<html>{links}</html>".encode(), "text/html")
    choices = Caller(ada).send("POST", "/feeds/add/", {"address": ada.url}).text
    outlines = "".join(f'<outline xmlUrl="{url}"/>' for url in (ada.url, ada.url + "2", "x" + ada.url))
    report = Caller(ada).upload("/feeds/import/", f"<opml><body>{outlines}</body></opml>".encode()).text
    assert f"{site.base}/b" in choices and "Refused: 1" in report and "opensesame" not in choices + report


def test_nor_is_it_in_the_admin(ada, owner):
    Feed.objects.update(title="", moved_from=ada.url)  # so that a feed is named by its address
    pages = [filled(route, pk) for route in ADMIN for pk in {ada.feed.pk, ada.articles[0], ada.user.pk}]
    shown = "".join(whole(Caller(owner).send("GET", page)) for page in set(pages))
    assert without_credentials(ada.url) in shown and "opensesame" not in shown


@pytest.mark.parametrize(
    "query",
    ["feed/?url__contains=", "feed/?moved_from__contains=", "article/?feed__url__contains=", "feed/?q="],
)
def test_nor_can_the_admins_filters_confirm_a_guess(ada, owner, query):
    Feed.objects.filter(pk=ada.feed.pk).update(moved_from=ada.url)
    caller = Caller(owner)
    assert ada.mark in caller.send("GET", "/admin/reader/feed/", {"health": "working"}).text
    found = caller.client.get(f"/admin/reader/{query}opensesame")
    assert found.status_code == 400 or found.context_data["cl"].result_count == 0


@pytest.mark.parametrize("credentials", ["", "ada@", "ada:guess@"])
def test_the_address_without_its_password_leads_to_none_of_its_articles(ada, bob, credentials):
    guess, caller, before = ada.url.replace("ada:opensesame@", credentials), Caller(bob), ada.rows()
    starred = {"title": "A star", "canonical": [{"href": guess}], "origin": {"streamId": f"feed/{guess}"}}
    lines = [json.loads(line) for line in records(bob.user)]
    for line in lines:
        if line["type"] == "feed":
            line |= {"url": guess, "moved_from": without_credentials(ada.url)}
    for path, data in [
        ("/settings/restore/", "".join(json.dumps(line) + "\n" for line in lines)),
        ("/feeds/import/", json.dumps({"items": [starred]})),
        ("/feeds/import/", f'<opml><body><outline xmlUrl="{guess}"/></body></opml>'),
    ]:
        assert caller.upload(path, data.encode()).status_code == 200
    caller.send("POST", "/feeds/add/", {"url": guess})
    assert bob.user.subscriptions.filter(feed__url=guess).exists()
    assert not Article.objects.visible_to(bob.user).filter(title__contains=ada.mark).exists()
    assert ada.rows() == before


def test_nor_does_a_redirect_to_it(ada, bob, site, transactional_db):
    site.publish("/bob/rss", status=301, headers={"Location": without_credentials(ada.url)})
    site.publish("/ada/rss", bob.file)  # what the publisher shows to strangers
    assert not refresh(Feed.objects.filter(pk=bob.feed.pk)).failed
    assert not Article.objects.visible_to(bob.user).filter(title__contains=ada.mark).exists()
    assert "Authorization" not in dict(site.requests)["/ada/rss"]
