"""Imported stars that found no followed feed, and the same articles when a feed brings them later."""

from django.db.models import Exists, OuterRef, QuerySet

from reader.kinds import READ
from reader.models import Article, Event, Feed, User


def read_elsewhere(user: User, arrived: QuerySet[Article]) -> list[int]:
    """Those that the reader had read before moving in. Some feeds use one link and title again and again."""
    imported = Feed.objects.filter(owner=user).exclude(subscriptions__user=user)
    read = Event.objects.filter(user=user, article=OuterRef("pk"), kind__in=READ)
    strays = Article.objects.filter(Exists(read), feed__in=imported, link__in=arrived.values("link"))
    rows = strays.exclude(link="").values_list("link", "title", "first_seen")
    if not (moved_in := {(link, title): at for link, title, at in rows}):
        return []
    return [
        pk
        for pk, link, title, published in arrived.values_list("pk", "link", "title", "published")
        if (link, title) in moved_in and published <= moved_in[link, title]
    ]
