from datetime import timedelta

from django.db.models import F
from django.utils import timezone

from reader.models import Feed, Shelf
from reader.models.outdating import revise
from reader.tasks import rank_outdated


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
