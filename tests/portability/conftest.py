import socket

import pytest

from reader.models import User
from tests.portability.papers import HOSTS, reports
from tests.site import rss


@pytest.fixture(autouse=True)
def _no_name_server(monkeypatch):
    """An import asks unknown feeds whether they have moved, and the samples name hosts that do not exist."""
    resolve = socket.getaddrinfo

    def loopback_only(host, *args, **options):
        if str(host).endswith(".example"):
            raise socket.gaierror
        return resolve(host, *args, **options)

    monkeypatch.setattr(socket, "getaddrinfo", loopback_only)


@pytest.fixture
def bob(db):
    return User.objects.create_user("bob")


@pytest.fixture
def files():
    """Three feeds' files, by address."""
    return {f"https://{host}.example/rss": rss(*reports(host), title=host.title()) for host in HOSTS}
