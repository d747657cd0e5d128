import pytest

from reader.models import User
from tests.portability.papers import HOSTS, reports
from tests.site import rss


@pytest.fixture
def bob(db):
    return User.objects.create_user("bob")


@pytest.fixture
def files():
    """Three feeds' files, by address."""
    return {f"https://{host}.example/rss": rss(*reports(host), title=host.title()) for host in HOSTS}
