import pytest

from reader.models import User
from tests.security.account import Account


@pytest.fixture
def ada(db, site):
    """Her feed needs a password."""
    return Account("ada", "zebrafinch", site, credentials="ada:opensesame@")


@pytest.fixture
def bob(db, site):
    return Account("bob", "wagtail", site)


@pytest.fixture
def owner(bob):
    User.objects.filter(pk=bob.user.pk).update(is_staff=True, is_superuser=True)
    return bob
