"""What changing or removing an account does."""

import pytest
from django.core.management import call_command

from reader.models import User
from rig.installation import PASSWORD
from tests.security.account import Caller

NEW = "a-new-long-one"
FORM = {"username": "bob", "date_joined_0": "2027-01-01", "date_joined_1": "00:00"}
ACCESS = ("is_active", "is_staff", "is_superuser")
DISABLE = {"usable_password": "false", "unset-password": "1"}
REMOVALS = {
    **{lost: ("{pk}/change/", FORM | {name: "on" for name in ACCESS if name != lost}) for lost in ACCESS},
    "password": ("{pk}/password/", DISABLE),
    "delete": ("{pk}/delete/", {"post": "yes"}),
    "bulk": ("", {"action": "delete_selected", "post": "yes"}),
}


def remove(owner, how, *others):
    path, form = REMOVALS[how]
    form = form | {"_selected_action": [each.user.pk for each in (owner, *others)]}
    return Caller(owner).send("POST", "/admin/reader/user/" + path.format(pk=owner.user.pk), form)


def can_administer(account):
    user = User.objects.filter(pk=account.user.pk, **dict.fromkeys(ACCESS, True)).first()
    return bool(user and user.check_password(PASSWORD))


def app_works(account):
    headers = {"Authorization": f"GoogleLogin auth={account.token}"}
    return Caller().send("GET", "/reader/api/0/token", **headers).status_code == 200


@pytest.mark.parametrize("how", REMOVALS)
def test_a_superuser_can_go_only_when_another_can_sign_in(owner, ada, how):
    other = User.objects.filter(pk=ada.user.pk)
    able = dict.fromkeys(ACCESS, True) | {"password": ada.user.password}
    for flaw in *({name: False} for name in ACCESS), {"password": "!disabled"}:
        other.update(**able | flaw)
        assert "no superuser who can sign in" in remove(owner, how).text
        assert can_administer(owner) and app_works(owner)
    other.update(**able)
    assert remove(owner, how).status_code == 302 and not can_administer(owner)


def test_all_superusers_cannot_go_at_once(owner, ada):
    User.objects.update(is_staff=True, is_superuser=True)
    assert "no superuser who can sign in" in remove(owner, "bulk", ada).text
    assert User.objects.count() == 2


@pytest.mark.parametrize("form", [{"password1": NEW, "password2": NEW}, DISABLE], ids=["reset", "disabled"])
def test_an_admins_reset_revokes_that_readers_app_passwords(owner, ada, form):
    page = f"/admin/reader/user/{ada.user.pk}/password/"
    assert "revokes all of the account’s app passwords" in Caller(owner).send("GET", page).text
    Caller(owner).send("POST", page, form)
    assert not app_works(ada) and app_works(owner)


def test_so_does_the_command(ada, bob, monkeypatch):
    monkeypatch.setattr("getpass.getpass", lambda prompt: NEW)
    call_command("changepassword", "ada")
    assert not app_works(ada) and app_works(bob)


@pytest.mark.parametrize("action", ["/settings/password/", "/admin/password_change/"])
def test_so_does_ones_own_change_once_it_is_accepted(owner, action):
    form = {"new_password1": NEW, "new_password2": NEW}
    Caller(owner).send("POST", action, form | {"old_password": "wrong"})
    assert app_works(owner)
    Caller(owner).send("POST", action, form | {"old_password": PASSWORD})
    assert not app_works(owner)


def test_a_stronger_hash_of_the_same_password_revokes_nothing(ada, settings):
    settings.PASSWORD_HASHERS = [
        "django.contrib.auth.hashers.ScryptPasswordHasher",
        *settings.PASSWORD_HASHERS,
    ]
    Caller().send("POST", "/login/", {"username": "ada", "password": PASSWORD})
    assert User.objects.get().password.startswith("scrypt") and app_works(ada)
