import pytest

from reader.models import Shelf
from tests.security.account import Caller
from tests.security.routes import ADMIN, FEVER, PAGES, ROUTES, SYNC, whole

PUBLIC = {"/login/", "/admin/login/", "/health/"}


def walk(caller, owner, routes, methods=("GET", "POST"), **headers):
    """Send every route each form that names `owner`'s things."""
    forms = owner.forms()
    for route in routes:
        for method in methods:
            for form in forms[:1] if route in ADMIN else forms:
                yield route, caller.send(method, owner.path(route), form, **headers)


def test_a_stranger_gets_nothing_and_changes_nothing(ada):
    before = ada.rows()
    for route, response in walk(Caller(), ada, ROUTES):
        assert ada.mark not in whole(response).lower(), route
        if route not in PUBLIC:
            sent_to_sign_in = response.get("Location", "").startswith(("/login/", "/admin/login/"))
            no_key = route in FEVER and response.json()["auth"] == 0
            assert sent_to_sign_in or no_key or response.status_code in (401, 404, 429), route
    assert ada.rows() == before


def test_another_reader_who_knows_every_id_reads_and_changes_nothing(ada, bob, site):
    before = ada.rows()
    for route, response in walk(Caller(bob), ada, ROUTES, **{"HX-Request": "true"}):
        assert response.status_code < 500 and ada.mark not in whole(response).lower(), route
        assert route not in ADMIN or route in PUBLIC or not response.content, route
    for route, response in walk(Caller(bob), bob, PAGES + SYNC, ["GET"]):  # nor did he plant anything
        assert ada.mark not in whole(response).lower(), route
    assert ada.rows() == before
    assert not bob.user.events.filter(article__feed=ada.feed).exists()
    assert "/ada.gif" not in dict(site.requests)


def test_the_same_requests_do_reach_a_readers_own_things(ada):
    """Or the tests above would pass on forms that are merely invalid."""
    shown = {route for route, seen in walk(Caller(ada), ada, PAGES, ["GET"]) if ada.mark in whole(seen)}
    assert shown >= {"/", "/articles/{pk}/compare/", "/image/{token}/", "/hidden/{pk}/", "/feeds/{pk}/"}
    changes = "/teach/ /mark/ /skip/ /undo/ /mute/ /feeds/folder/ /feeds/{pk}/ /hidden/{pk}/end/"
    changes += " /settings/clients/{pk}/revoke/ /reader/api/0/edit-tag /reader/api/0/subscription/edit"
    changes += " /articles/{pk}/tags/ /tags/rename/ /settings/atom/ /settings/atom/{pk}/revoke/"
    for route in changes.split():
        before = ada.rows(derived=False)
        Caller(ada).send("POST", ada.path(route), ada.forms()[0])
        assert ada.rows(derived=False) != before, route


def test_only_a_post_changes_anything(owner):
    before = owner.rows(derived=False)
    for route, response in walk(Caller(owner), owner, PAGES + ADMIN, ["GET", "DELETE"]):
        assert response.status_code < 500, route
    assert owner.rows(derived=False) == before


@pytest.mark.parametrize("forgery", [{"X-CSRFToken": ""}, {"Origin": "http://elsewhere.example"}], ids=str)
def test_every_post_needs_the_token_and_our_own_origin(owner, forgery):
    before = owner.rows()
    for route, response in walk(Caller(owner), owner, PAGES + ADMIN, ["POST"], **forgery):
        assert response.status_code == 403, route
    assert owner.rows() == before


def test_a_cookie_counts_for_nothing_in_a_sync_call(ada):
    version = Shelf.objects.get().version
    for route, response in walk(Caller(ada), ada, SYNC, Authorization=""):
        refused = response.json()["auth"] == 0 if route in FEVER else response.status_code in (401, 429)
        assert refused, route
    assert Shelf.objects.get().version == version


def test_every_page_carries_the_content_policy(owner):
    for route in ROUTES:
        response = Caller(owner).send("GET", owner.path(route))
        assert "default-src 'none'" in response["Content-Security-Policy"], route
        assert "private" in response["Cache-Control"], route
        assert (response["X-Content-Type-Options"], response["Referrer-Policy"]) == ("nosniff", "same-origin")
