import pytest
from axes.models import AccessAttempt
from django.core.management import call_command

from reader.articles.events import record
from reader.models import User
from reader.models.clients import ClientPassword
from reader.portability.export import records
from reader.sync.greader import names, urls
from tests.reading import follow

CALLS = [str(call.pattern).replace("<path:stream>", "{stream}") for call in urls.api]


def log_in(client, name, password):
    return client.post("/accounts/ClientLogin", {"Email": name, "Passwd": password})


def test_a_password_from_the_command_works_until_it_is_revoked(user, client, capsys):
    call_command("app_password", "phone")
    password = capsys.readouterr().out.strip()
    assert password not in str(ClientPassword.objects.values().get())
    assert f"\nAuth={password}\n" in log_in(client, "Ada", password + " ").text
    header = {"Authorization": f"GoogleLogin auth={password}"}
    assert client.get("/reader/api/0/user-info", headers=header).json()["userName"] == "ada"
    assert ClientPassword.objects.get().last_used
    ClientPassword.objects.all().delete()
    assert client.get("/reader/api/0/user-info", headers=header).status_code == 401


def test_a_deactivated_reader_is_shut_out(api):
    User.objects.update(is_active=False)
    assert api.get("token").status_code == 401


def test_a_wrong_password_is_refused_and_never_stored(api, client):
    assert log_in(client, "bob\0", api.password).status_code == 401
    for wrong in "", "correct-horse-battery":  # the account's own
        assert log_in(client, "ada", wrong).status_code == 401
    assert not AccessAttempt.objects.exists()


@pytest.mark.parametrize("call", CALLS)
def test_no_call_takes_a_session_for_a_token(user, client, call):
    client.force_login(user)
    response = client.post(f"/reader/api/0/{call}", headers={"Authorization": "GoogleLogin auth="})
    assert (response.status_code, response["X-Reader-Google-Bad-Token"]) == (401, "true")


@pytest.mark.parametrize("call", CALLS)
def test_no_call_reads_or_changes_what_another_reader_has(api, connect, call):
    bob = User.objects.create_user("bob")
    feed = follow(bob, "secret", 5, folder="Hidden")
    ids = list(feed.articles.values_list("pk", flat=True))
    record(bob, ids[0], "saved")
    assert connect(bob).ids(names.PICKS)
    before = list(records(bob))
    theirs = f"user/{bob.pk}/"
    for stream in (
        f"feed/{feed.pk}",
        theirs + "label/Hidden",
        theirs + "state/com.google/starred",
        names.PICKS,
    ):
        for action, items in ("edit", ids[:1]), ("unsubscribe", ids), ("subscribe", [ids[1] + names.PICK]):
            form = {"s": stream, "ac": action, "i": items, "a": names.READ, "r": names.STARRED, "t": "Mine"}
            response = api.post(call.format(stream=stream), dest=names.LABEL + "Mine", **form)
            assert response.status_code in (200, 400) and "secret" not in response.text
            assert '"itemRefs":[{' not in response.text
    assert list(records(bob)) == before
    assert not User.objects.get(username="ada").events.exists()


@pytest.mark.parametrize(
    "odd", ["", "\0", "-1", "9" * 20, "9" * 5000, "²", names.LABEL + "\0", "feed/" + "9" * 30], ids=range(8)
)
def test_no_parameter_makes_a_call_fail(user, api, odd):
    follow(user, "north", 2)
    parameters = {
        "stream/contents": ["s", "n", "c", "ot", "nt", "xt", "it"],
        "stream/items/contents": ["i"],
        "edit-tag": ["i", "a", "r"],
        "mark-all-as-read": ["s", "ts"],
        "subscription/edit": ["s", "t", "a", "r"],
        "rename-tag": ["s", "dest"],
    }
    for call, fields in parameters.items():
        for name in fields:
            form = {"s": "feed/https://north.example/rss", "ac": "edit", "i": 1, "a": names.READ} | {
                name: odd
            }
            assert api.post(call, **form).status_code in (200, 400)


def test_the_settings_page_says_which_passwords_cannot_use_fever(user, signed_in, connect):
    connect(user, old=False)
    assert "make a new one" not in signed_in.get("/settings/").text
    connect(user)
    assert signed_in.get("/settings/").text.count("For Fever or Readrops, make a new one") == 1
