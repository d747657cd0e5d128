from datetime import timedelta

import pytest
from django.utils import timezone

from reader.errors import Refusal
from reader.ingest.store import ingest
from reader.models import Article
from reader.similarity import model
from reader.subscriptions.following import subscribe
from tests.site import rss

# No two share a keyword, so only a model can tell which belong together.
TITLES = {
    "space": [
        "Astronomers spot a distant galaxy",
        "Telescope captures an exploding star",
        "Comet will pass the Sun in March",
        "Black hole swallows a nebula",
        "Probe reaches the moons of Jupiter",
        "Exoplanet found orbiting a red dwarf",
    ],
    "food": [
        "How to bake sourdough bread",
        "A recipe for lemon cake",
        "Roast chicken with garlic butter",
        "The secret of creamy mushroom soup",
        "Homemade pasta in tomato sauce",
        "Chocolate biscuits from the oven",
    ],
    "sport": [
        "Striker scores twice in the cup final",
        "Goalkeeper signs for a rival club",
        "Referee sends off the captain",
        "Football league title decided on penalties",
        "Midfielder injured before the derby",
        "Coach praises his team after the match",
    ],
}


@pytest.fixture(scope="session")
def sentence_model():
    try:
        return model.load(model.DEFAULT)
    except Refusal as refusal:
        if "could not be downloaded" not in str(refusal):
            raise
        pytest.skip(str(refusal))


@pytest.fixture
def on(settings, sentence_model):
    settings.SIMILARITY_MODEL = ""


@pytest.fixture
def publish(user):
    feed, now = subscribe(user, "https://mixed.example/rss").feed, timezone.now()

    def publish(*titles):
        items = [
            {"title": title, "guid": title, "pubDate": now - timedelta(minutes=1 + number)}
            for number, title in enumerate(titles)
        ]
        ingest(feed, rss(*items))
        return [Article.objects.get(title=title).pk for title in titles]

    return publish


@pytest.fixture
def ids(publish):
    """The articles' ids by subject, newest first."""
    found = publish(*(title for titles in zip(*TITLES.values(), strict=True) for title in titles))
    return {subject: found[number::3] for number, subject in enumerate(TITLES)}
