from datetime import timedelta

import pytest
from django.core.cache import cache
from django.db import connection
from django.utils import timezone

from reader.models import User
from reader.ranking.cache import cache_of
from tests.reading import began, newsstand
from tests.site import Site

pytest_plugins = ["tests.no_skips"]


def pytest_collection_modifyitems(items):
    def applies(item):
        vendors = {mark.args[0] for mark in item.iter_markers("only_on")}
        if "driver" in item.fixturenames:  # a browser's server has its own SQLite database
            vendors.add("sqlite")
        return vendors <= {connection.vendor}

    items[:] = filter(applies, items)


@pytest.fixture(autouse=True)
def _empty_caches():
    """A rolled-back test leaves its readers' ids and versions, and its first date, to the next."""
    cache_of.cache_clear()
    cache.clear()
    began.cache_clear()


@pytest.fixture
def user(db):
    return User.objects.create_user("ada", password="correct-horse-battery")


@pytest.fixture
def site():
    with Site() as running:
        yield running


@pytest.fixture
def feeds(user):
    return newsstand(user)


@pytest.fixture
def signed_in(client, user):
    client.force_login(user, "reader.web.sessions.SignedIn")
    return client


@pytest.fixture
def still_clock(monkeypatch):
    """Freshness stands still, so that scores can be compared exactly. Call it to move time on."""
    now = [timezone.now()]
    monkeypatch.setattr(timezone, "now", lambda: now[0])
    return lambda **elapsed: now.insert(0, now[0] + timedelta(**elapsed))
