from datetime import timedelta
from urllib.parse import urljoin

import pytest
from axes.models import AccessAttempt
from django.contrib.sessions.models import Session
from django.core.management import call_command
from django.db.models import F
from django.test import Client

from reader.models import User
from reader.web.signin import MOST_NAMES
from reader.web.views.account import welcome_path
from rig.installation import PASSWORD
from tests.security.account import Caller

DOORS, APPS = ["/login/", "/admin/login/"], "/accounts/ClientLogin"
ELSEWHERE = [
    "https://x.example/",
    "//x.example",
    "/\\x.example",
    "/\t/x.example",
    "///x.example",
    "javascript:1",
]


def lets_in(door, account, password=None, address="127.0.0.1", **headers):
    name = account.user.username
    form = {"username": name, "password": password or PASSWORD}
    if door == APPS:
        form = {"Email": name, "Passwd": password or account.token}
    response = Client(REMOTE_ADDR=address).post(door, form, headers=headers)
    return "Auth=" in response.text or "sessionid" in response.cookies


@pytest.fixture
def guess(ada, bob, settings):
    """Uses up Ada's attempts at a door, each under another guise."""
    User.objects.update(is_staff=True)

    def guess(door):
        assert lets_in(door, ada)
        for n in range(settings.AXES_FAILURE_LIMIT):
            assert not lets_in(door, ada, "wrong-guess", user_agent=str(n), x_forwarded_for=f"127.1.0.{n}")

    return guess


@pytest.mark.parametrize("door", DOORS)
def test_guessing_shuts_a_door_for_a_while_and_only_from_there(ada, guess, door, caplog):
    guess(door)
    assert not lets_in(door, ada)
    assert "wrong-guess" not in str(list(AccessAttempt.objects.values())) + caplog.text
    assert lets_in(door, ada, address="127.0.0.9")
    AccessAttempt.objects.update(attempt_time=F("attempt_time") - timedelta(minutes=16))
    assert lets_in(door, ada)


@pytest.mark.parametrize("door", DOORS)
def test_it_does_not_shut_out_others_at_the_same_address(bob, guess, door):
    guess(door)
    assert lets_in(door, bob)


def test_trying_name_after_name_shuts_out_the_address(ada, client):
    for n in range(MOST_NAMES):
        client.post("/login/", {"username": f"name{n}", "password": "wrong-guess"})
    assert not lets_in("/login/", ada)
    assert lets_in("/login/", ada, address="127.0.0.9")


def test_a_command_lifts_the_wait(ada, guess):
    guess("/login/")
    call_command("axes_reset_username", "ada")
    assert lets_in("/login/", ada)


def test_apps_that_retry_revoked_passwords_shut_nobody_out(ada, guess, client):
    guess(APPS)
    for n in range(MOST_NAMES):
        client.post(APPS, {"Email": f"name{n}", "Passwd": "revoked"})
    assert lets_in(APPS, ada) and lets_in("/login/", ada)


def test_an_app_gets_in_while_its_address_is_shut_out_of_the_pages(ada, client):
    for n in range(MOST_NAMES):
        client.post("/login/", {"username": f"name{n}", "password": "wrong-guess"})
    assert lets_in(APPS, ada) and not lets_in("/login/", ada)


@pytest.mark.parametrize("door", DOORS)
def test_a_good_sign_in_clears_only_that_names_failures_from_that_address(ada, bob, door):
    User.objects.update(is_staff=True)
    for account, address in (ada, "127.0.0.1"), (ada, "127.0.0.9"), (bob, "127.0.0.1"):
        lets_in(door, account, "wrong-guess", address, user_agent="another browser")
    assert lets_in(APPS, ada) and AccessAttempt.objects.count() == 3
    assert lets_in(door, ada)
    left = set(AccessAttempt.objects.values_list("username", "ip_address"))
    assert left == {("ada", "127.0.0.9"), ("bob", "127.0.0.1")}


@pytest.mark.parametrize("action", ["/logout/", "/teach/", "/admin/logout/"])
def test_a_press_after_the_sign_in_expired_leads_on_to_a_page(owner, client, action):
    asked = client.post(action, {} if "admin" in action else {"next": "/saved/"})
    answer = client.post(asked["Location"], {"username": "bob", "password": PASSWORD}, follow=True)
    assert (answer.status_code, answer.request["PATH_INFO"]) == (200, "/" if "admin" in action else "/saved/")


@pytest.mark.parametrize("door", DOORS)
def test_a_second_sign_in_tab_goes_on_or_asks_again(ada, bob, door):
    tab, form = Caller(), {"password": PASSWORD, "next": "/saved/"}
    assert tab.send("POST", "/login/", form | {"username": "ada"}).status_code == 302  # renews the token
    assert tab.send("POST", door, form | {"username": "ada"})["Location"] == "/saved/"
    again = tab.send("POST", door, form | {"username": "bob"})
    assert again.status_code == 403 and 'value="bob"' in again.text and "out of date" in again.text
    assert tab.client.session["_auth_user_id"] == str(ada.user.pk)


def test_a_tab_from_an_earlier_sign_in_changes_nothing_of_the_next_reader(ada, bob):
    tab, before = Caller(ada), bob.rows()
    tab.send("POST", "/profile/add/", {"words": "zebrafinch", "action": "more"})  # its notice is never shown
    tab.send("POST", "/login/", {"username": "bob", "password": PASSWORD})
    for action in "/profile/forget/", "/logout/":
        refused = tab.send("POST", action)
        assert refused.status_code == 403 and "out of date" in refused.text
    assert bob.rows() == before
    assert "zebrafinch" not in tab.send("GET", "/saved/").text.lower()


@pytest.mark.parametrize("elsewhere", ELSEWHERE)
def test_no_redirect_leaves_the_site(owner, elsewhere):
    form = {"username": "bob", "password": PASSWORD, "next": elsewhere, "key": "freshness", "action": "less"}
    answers = [Caller().send("POST", door, form) for door in DOORS]
    answers += [
        Caller(owner).send("POST", path, form) for path in ("/teach/", "/profile/learning/", "/logout/")
    ]
    for answer in answers:
        assert answer["Location"] in ("/", "/admin/", "/login/")


@pytest.mark.parametrize("path", ["//x.example", "/%2Fx.example", "/admin//x.example", "/%5Cx.example"])
def test_nor_does_the_one_that_adds_a_slash(owner, path):
    caller = Caller(owner)
    caller.send("GET", "/")
    location = caller.client.get("/", PATH_INFO=path).get("Location", "/")
    assert urljoin("http://here/", location.replace("\\", "/")).startswith("http://here/")


@pytest.mark.parametrize("zone", ["Pacific/Auckland", "America/Los_Angeles"])
def test_a_sign_in_ends_when_it_expires(signed_in, settings, still_clock, zone):
    settings.TIME_ZONE = zone
    still_clock(seconds=settings.SESSION_COOKIE_AGE - 600)
    assert signed_in.get("/settings/").status_code == 200
    still_clock(seconds=1200)
    assert signed_in.get("/settings/").url.startswith("/login/")


def test_a_deleted_session_signs_nobody_in_and_its_key_is_not_used_again(signed_in):
    key = signed_in.session.session_key
    Session.objects.all().delete()
    response = signed_in.get("/settings/")
    assert response.url.startswith("/login/") and response.cookies["sessionid"].value == ""
    signed_in.cookies["sessionid"] = key
    response = signed_in.post("/login/", {"username": "ada", "password": PASSWORD})
    assert response.cookies["sessionid"].value not in ("", key)


def test_a_sign_in_that_djangos_own_store_wrote_still_holds(user, client, settings):
    engine, settings.SESSION_ENGINE = settings.SESSION_ENGINE, "django.contrib.sessions.backends.db"
    client.force_login(user, "django.contrib.auth.backends.ModelBackend")
    settings.SESSION_ENGINE = engine
    assert client.get("/settings/").status_code == 200


def test_a_new_password_ends_other_sessions(ada):
    here, there = Caller(ada), Caller(ada)
    assert there.send("GET", "/saved/").status_code == 200
    form = {"old_password": PASSWORD} | dict.fromkeys(("new_password1", "new_password2"), "a-new-long-one")
    here.send("POST", "/settings/password/", form)
    assert [each.client.get("/saved/").status_code for each in (here, there)] == [200, 302]


def test_the_welcome_link_rests_on_the_secret_key_and_signs_nobody_in_later(ada, client, settings):
    link = welcome_path()
    assert "sessionid" not in client.get(link).cookies
    settings.SECRET_KEY = "another installation's"
    assert client.get(link).status_code == 404


def test_a_strangers_long_form_is_refused_unread(ada):
    form = {"words": "violin", "action": "more"} | {f"field{n}": n for n in range(10_000)}
    for path in *DOORS, APPS, "/settings/restore/":
        response = Caller().send("POST", path, form)
        assert response.status_code == 413 and not response.wsgi_request._read_started
    assert not Caller().send("POST", "/reader/api/0/edit-tag", form).wsgi_request._read_started
    assert Caller(ada).send("POST", "/profile/add/", form).status_code == 303


def test_a_deactivated_account_is_signed_out(client, user):
    client.post("/login/", {"username": "ada", "password": "correct-horse-battery"})
    assert client.get("/settings/").status_code == 200
    User.objects.update(is_active=False)
    assert client.get("/settings/").url.startswith("/login/")
