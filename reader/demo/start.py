from datetime import timedelta

from django.db import transaction
from django.db.models import F, Max
from django.utils import timezone

from reader.demo.fill import fill
from reader.models import Article, Feed, User


@transaction.atomic
def prepare_demo() -> None:
    """Fill the demo on its first start. On later ones, move its dates forward so that it is news again."""
    if not User.objects.exists():
        fill(User.objects.create_superuser("demo"))
        return
    for feed in Feed.objects.filter(next_fetch_at=None, error="").annotate(
        filled=Max("articles__first_seen")
    ):
        if feed.filled and (elapsed := timezone.now() - feed.filled) > timedelta(hours=1):
            moved = {name: F(name) + elapsed for name in ("published", "first_seen")}
            Article.objects.filter(feed=feed).update(**moved, revision=feed.revise())
