"""Real processes on the tests' own database, whichever kind that is."""

import os

import pytest
from django.conf import settings
from django.contrib.auth.hashers import PBKDF2PasswordHasher, make_password
from django.db import connection

from reader.models import Feed
from reader.subscriptions.following import subscribe
from rig.installation import PASSWORD, Installation
from tests.papers import Papers


@pytest.fixture
def whyshelf(transactional_db, user, tmp_path):
    user.password = make_password(PASSWORD, hasher=PBKDF2PasswordHasher())  # as the real settings would
    user.save()
    server = os.environ.get("TEST_DATABASE_URL", "").rpartition("/")[0] or "sqlite://"
    url = f"{server}/{connection.settings_dict['NAME']}"
    return Installation(tmp_path, DATABASE_URL=url, WHYSHELF_SECRET_KEY=settings.SECRET_KEY)


@pytest.fixture
def papers(whyshelf, user, site):
    papers = Papers(site)
    for url in papers.publish():
        subscribe(user, url)
    yield papers
    assert not Feed.objects.filter(url__in=papers.urls).exclude(error="").exists()
