from datetime import timedelta

import pytest
from django.db.models import F
from django.utils import timezone

from reader.articles.events import record
from reader.articles.visits import note_shown
from reader.models import Article, Feed, Shelf, User
from reader.models.clients import ClientPassword
from reader.models.outdating import revise
from reader.tasks import explain_shelf, rank_outdated


def test_during_a_refresh_the_sweep_lets_new_articles_wait_but_not_for_ever(feeds, still_clock):
    def swept():
        revise(feeds[0].pk)
        rank_outdated()
        return Shelf.objects.filter(explained_version=F("version")).exists()

    Feed.objects.update(leased_until=timezone.now() + timedelta(hours=1))
    assert swept() and not swept()
    still_clock(minutes=16)
    assert swept() and not swept()
    Feed.objects.update(leased_until=None)
    assert swept()


def is_ranked():
    return Shelf.objects.filter(explained_version=F("version")).exists()


@pytest.fixture
def absent(user, feeds, still_clock):
    """A reader who left a ranked shelf three days ago, and for whom articles have come since."""
    rank_outdated()
    still_clock(days=3)
    revise(feeds[0].pk)
    rank_outdated()
    return user


def test_an_absent_readers_shelf_waits_until_a_page_asks_for_it(absent):
    assert not is_ranked()
    explain_shelf(absent.pk)
    assert is_ranked()


@pytest.mark.parametrize(
    "come_back",
    [
        lambda user: note_shown(user, [Article.objects.first().pk]),
        lambda user: record(user, Article.objects.first().pk, "saved", timezone.now()),
        lambda user: User.objects.update(last_login=timezone.now()),
        lambda user: ClientPassword.objects.create(user=user, last_used=timezone.now()),
    ],
    ids=["cards on screen", "a mark", "signing in", "an app"],
)
def test_the_sweep_keeps_up_with_a_reader_who_has_returned(absent, feeds, come_back):
    come_back(absent)
    for _ in range(2):
        revise(feeds[0].pk)
        rank_outdated()
        assert is_ranked()
