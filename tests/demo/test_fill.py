import json
from io import StringIO
from urllib.parse import urlsplit

from django.core.management import call_command
from django.utils import timezone

from reader.demo.fill import fill
from reader.demo.samples import FEEDS
from reader.models import Article, Feed, StoryMember


def test_every_sample_is_stored_once_and_nothing_is_ever_fetched(user):
    fill(user)
    fill(user)
    assert Article.objects.count() == sum(len(feed.samples(timezone.now())) for feed in FEEDS) > 200
    assert not Feed.objects.exclude(next_fetch_at=None).exists()
    assert all(urlsplit(article.link).hostname.endswith(".example") for article in Article.objects.all())
    assert len(set(StoryMember.objects.values_list("story"))) == 5


def test_the_first_screen_has_varied_outlets_and_learned_reasons(user):
    fill(user)
    call_command("shelf", "--json", "--limit", "10", stdout=(out := StringIO()))
    cards = json.loads(out.getvalue())
    reasons = {term["key"] for card in cards for term in card["why"]["terms"] if term["value"] > 0}
    assert len({urlsplit(card["link"]).hostname for card in cards}) >= 4
    assert {"kw:telescope", "kw:octopus", "author:ines varga"} <= reasons
