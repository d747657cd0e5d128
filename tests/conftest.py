import pytest

from reader.models import User
from tests.site import Site


@pytest.fixture
def user(db):
    return User.objects.create_user("ada", password="correct-horse-battery")


@pytest.fixture
def site():
    with Site() as running:
        yield running
