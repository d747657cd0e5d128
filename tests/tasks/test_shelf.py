from datetime import timedelta

from django.db.models import F
from django.utils import timezone

from reader.models import Feed, Shelf
from reader.tasks.shelf import rank_outdated


def test_during_a_refresh_the_sweep_ranks_a_shelf_only_every_few_minutes(feeds, still_clock):
    def swept():
        Shelf.objects.all().outdate()
        rank_outdated()
        return Shelf.objects.filter(explained_version=F("version")).exists()

    Feed.objects.update(leased_until=timezone.now() + timedelta(hours=1))
    assert swept() and not swept()
    still_clock(minutes=6)
    assert swept() and not swept()
    Feed.objects.update(leased_until=None)
    assert swept()
