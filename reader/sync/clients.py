"""A password for each client, which is also the token that it sends. Being random, it needs no slow hash."""

import secrets
from datetime import timedelta
from hashlib import md5, sha256
from typing import TypeVar

from django.db.models import QuerySet
from django.utils import timezone

from reader.errors import Refusal
from reader.models import User
from reader.models.clients import AtomFeed, ClientPassword
from reader.models.writing import unless_busy
from reader.text import plain

LETTERS = "abcdefghijkmnpqrstuvwxyz23456789"  # easy to type on a phone
LENGTH = 24  # 120 bits
PRECISION = timedelta(minutes=5)  # of `last_used`, so that most calls write nothing
ID_OFFSET = 10**15  # Readrops matches only item ids of 16 decimal digits

Secret = TypeVar("Secret", ClientPassword, AtomFeed)


def create(user: User, name: str) -> str:
    if not (name := plain.name(name)):
        raise Refusal("Give the client a name, such as “phone”.")
    password = "".join(secrets.choice(LETTERS) for _ in range(LENGTH))
    # The MD5 is Fever's choice. It lets its holder in, so it is stored hashed, like the password.
    key = md5(f"{user.username}:{password}".encode(), usedforsecurity=False).hexdigest()
    ClientPassword.objects.create(
        user=user, name=name, digest=digest_of(password), fever_digest=digest_of(key), id_offset=ID_OFFSET
    )
    return password


def client_with(password: str) -> ClientPassword | None:
    return use(_active().filter(digest=digest_of(password)))


def client_with_key(key: str) -> ClientPassword | None:
    """By Fever's `api_key`."""
    return use(_active().filter(fever_digest=digest_of(key.lower())))


def is_valid(password: str) -> bool:
    """Writes nothing."""
    return _active().filter(digest=digest_of(password)).exists()


def revoke_all(user: User) -> None:
    ClientPassword.objects.filter(user=user).delete()
    AtomFeed.objects.filter(user=user).delete()


class RevokeOnPasswordChange:
    """Whoever knew the old password could have made an app password or an Atom feed with it.

    Django tells its password validators of every change, by page or by command, and shows their help texts.
    """

    def validate(self, password: str, user: User | None = None) -> None:
        pass

    def password_changed(self, password: str, user: User) -> None:
        revoke_all(user)

    def get_help_text(self) -> str:
        return "Changing the password revokes all of the account’s app passwords and Atom feeds."


def _active() -> QuerySet[ClientPassword]:
    return ClientPassword.objects.filter(user__is_active=True)


def use(found: QuerySet[Secret]) -> Secret | None:
    """The first, noting that it has been used."""
    client, now = found.select_related("user").first(), timezone.now()
    if client and (not client.last_used or now - client.last_used > PRECISION):
        unless_busy(lambda: found.filter(pk=client.pk).update(last_used=now))
    return client


def digest_of(password: str) -> str:
    return sha256(password.strip().encode(errors="replace")).hexdigest()
