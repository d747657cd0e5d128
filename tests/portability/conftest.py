from datetime import timedelta

import pytest
from django.utils import timezone

from reader.ingest.store import ingest
from reader.ingest.subscriptions import subscribe
from reader.models import User
from tests.site import rss

SUBJECTS = ["telescope", "harbour", "election", "orchard", "telescope", "glacier"]


@pytest.fixture
def bob(db):
    return User.objects.create_user("bob")


@pytest.fixture
def files():
    """Three feeds' files, by address."""
    now = timezone.now().replace(microsecond=0)

    def item(host, number, subject):
        return {
            "title": f"The {subject} and the {host} café, part {number}",
            "link": f"https://{host}.example/{number}",
            "guid": f"{host}-{number}",
            "pubDate": now - timedelta(hours=number),
            "description": f"<p>A {subject}\u2028story &amp; <a href='/more'>more</a></p>",
        }

    return {
        f"https://{host}.example/rss": rss(*(item(host, *each) for each in enumerate(SUBJECTS)), title=host)
        for host in ("north", "south", "west")
    }


@pytest.fixture
def follow(files):
    def follow(user, host):
        subscription = subscribe(user, f"https://{host}.example/rss")
        ingest(subscription.feed, files[subscription.feed.url])
        return subscription

    return follow
