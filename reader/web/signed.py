"""Addresses that carry a publisher's address, and work for one reader alone."""

import hmac
from base64 import urlsafe_b64decode, urlsafe_b64encode

from django.conf import settings


def signed_path(route: str, user_id: int, value: str) -> str:
    encoded = urlsafe_b64encode(value.encode()).decode()
    return f"/{route}/{_signature(route, user_id, encoded)}.{encoded}/"


def signed_value(route: str, user_id: int, token: str) -> str:
    """Empty if the token was not made for this route and reader."""
    signature, _, encoded = token.partition(".")
    genuine = hmac.compare_digest(signature.encode(), _signature(route, user_id, encoded).encode())
    return urlsafe_b64decode(encoded).decode() if genuine else ""


def _signature(route: str, user_id: int, encoded: str) -> str:
    return hmac.digest(settings.SECRET_KEY.encode(), f"{route} {user_id} {encoded}".encode(), "sha256")[
        :16
    ].hex()
