"""A year of one simulated reader's events. Run it inside `whyshelf shell`."""

import random
from datetime import timedelta

from django.utils import timezone

from reader.articles import events, tags
from reader.articles.syntax import key_of_query
from reader.models import Adjustment, Article, Event, Mute, User
from reader.models.outdating import changing

CHANCES = {"saved": 0.1, "liked": 0.05, "disliked": 0.02}  # for an article that was read


def add_history(seed: int = 1) -> None:
    """A tenth of the articles are read, mostly in favourite feeds, and three tenths are skipped."""
    user, chance, now, made = User.objects.get(), random.Random(seed), timezone.now(), []
    for article, feed in Article.objects.values_list("pk", "feed"):
        if chance.random() < (0.3 if feed % 5 == 0 else 0.05):
            kinds = ["read", *(kind for kind, odds in CHANCES.items() if chance.random() < odds)]
        else:
            kinds = ["skipped"] * (chance.random() < 1 / 3)
        at = now - timedelta(days=chance.uniform(0, 365))
        made += [Event(user=user, article_id=article, kind=kind, at=at) for kind in kinds]
    features = "\n".join(Article.objects.values_list("features", flat=True)[:200]).lower().split("\n")
    keys = chance.sample(sorted({key for key in features if key.startswith("kw:")}), 36)
    Adjustment.objects.bulk_create(Adjustment(user=user, key=key, value=-0.5) for key in keys[:30])
    Mute.objects.bulk_create(Mute(user=user, key=key) for key in keys[30:])
    with changing(user.pk) as version:
        for event in made:
            event.version = version
        Event.objects.bulk_create(made)


def add_shelving(rare: str, common: str) -> None:
    """After `add_history`: half of the saved articles are tagged and a third done. Three searches are kept,
    and two are rules."""
    user = User.objects.get()
    saved = sorted(user.events.filter(kind="saved").values_list("article", flat=True))
    for number in range(10):
        tags.add(user, saved[2 * number :: 20], f"tag{number}")
    events.record_all(user, saved[::3], "done")
    with changing(user.pk):
        for query in rare, f"{common} folder:folder1 is:unread", f"title:/^{rare[0]}/":
            user.searches.create(query=key_of_query(query).removeprefix("query:"))
        user.adjustments.create(key=key_of_query(f"{rare} folder:folder2"), value=0.5)
        user.mutes.create(key=key_of_query(f"title:{common} folder:folder3"))
