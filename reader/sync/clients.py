"""A password for each client, which is also the token that it sends. Being random, it needs no slow hash."""

import secrets
from datetime import timedelta
from hashlib import sha256

from django.utils import timezone

from reader.errors import Refusal
from reader.models import User
from reader.models.clients import ClientPassword
from reader.models.writing import unless_busy
from reader.text import plain

LETTERS = "abcdefghijkmnpqrstuvwxyz23456789"  # easy to type on a phone
LENGTH = 24  # 120 bits
PRECISION = timedelta(minutes=5)  # of `last_used`, so that most calls write nothing


def create(user: User, name: str) -> str:
    if not (name := plain.name(name)):
        raise Refusal("Give the client a name, such as “phone”.")
    password = "".join(secrets.choice(LETTERS) for _ in range(LENGTH))
    ClientPassword.objects.create(user=user, name=name, digest=_digest(password))
    return password


def client_with(password: str) -> ClientPassword | None:
    found = ClientPassword.objects.filter(digest=_digest(password), user__is_active=True)
    client, now = found.select_related("user").first(), timezone.now()
    if client and (not client.last_used or now - client.last_used > PRECISION):
        unless_busy(lambda: ClientPassword.objects.filter(pk=client.pk).update(last_used=now))
    return client


def revoke_all(user: User) -> None:
    ClientPassword.objects.filter(user=user).delete()


class RevokeOnPasswordChange:
    """Whoever knew the old password could have made an app password with it.

    Django tells its password validators of every change, by page or by command, and shows their help texts.
    """

    def validate(self, password: str, user: User | None = None) -> None:
        pass

    def password_changed(self, password: str, user: User) -> None:
        revoke_all(user)

    def get_help_text(self) -> str:
        return "Changing the password revokes all of the account’s app passwords."


def _digest(password: str) -> str:
    return sha256(password.strip().encode(errors="replace")).hexdigest()
