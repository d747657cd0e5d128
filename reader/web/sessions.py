"""Django's sessions in the database and their readers, each found by a prepared query."""

from typing import Any

from django.contrib.auth.backends import BaseBackend
from django.contrib.sessions.backends import db
from django.contrib.sessions.models import Session
from django.utils import timezone

from reader.models import User
from reader.models.prepared import Prepared

_data = Prepared(
    lambda key, now: Session.objects.filter(pk=key, expire_date__gt=now).values_list("session_data")
)
_active = Prepared(lambda pk: User.objects.filter(pk=pk, is_active=True))


class SessionStore(db.SessionStore):
    """Its name is part of each stored session's signature."""

    def load(self) -> dict[str, Any]:
        found = _data.rows(self.session_key, timezone.now())
        return self.decode(found[0][0]) if found else super().load()  # which forgets the key


class SignedIn(BaseBackend):
    """The backend that a session names. Django's own checks passwords and permissions."""

    def get_user(self, user_id: int) -> User | None:
        return next(iter(_active(user_id)), None)
