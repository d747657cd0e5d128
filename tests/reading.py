"""A reader with feeds, filled through the real ingest path."""

from datetime import timedelta

from django.utils import timezone

from reader.ingest.store import ingest
from reader.ingest.subscriptions import subscribe
from reader.models import Article
from reader.shelf.pages import top_cards
from tests.site import rss

SUBJECTS = ["telescope", "harbour", "violin", "glacier", "bakery", "railway", "orchard", "chess"]


def items(name, titles, hours_apart=1.0):
    """RSS items, newest first. A title may be a dict of elements instead."""
    return [
        {
            "link": f"https://{name}.example/{n}",
            "pubDate": timezone.now() - timedelta(hours=(n + 1) * hours_apart),
        }
        | (title if isinstance(title, dict) else {"title": title})
        for n, title in enumerate(titles)
    ]


def follow(user, name, titles, folder="", hours_apart=1.0):
    feed = subscribe(user, f"https://{name}.example/rss", folder=folder).feed
    ingest(feed, rss(*items(name, titles, hours_apart), title=name.title()))
    return feed


def headlines(name, count):
    return [f"The {SUBJECTS[n % len(SUBJECTS)]} of {name}{n}" for n in range(count)]


def newsstand(user, each=16):
    names = {"alder": "Trees", "birch": "Trees", "coast": "Sea", "delta": ""}
    return [follow(user, name, headlines(name, each), folder) for name, folder in names.items()]


def article(title):
    return Article.objects.get(title=title).pk


def shelf(user):
    """Every card by its article's id, in shelf order."""
    return {card.article_id: card for card in top_cards(user, 1000)}


def terms(card):
    return {term["key"]: term for term in card.why["terms"]}
