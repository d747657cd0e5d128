"""A reader with feeds, filled through the real ingest path."""

from datetime import timedelta
from functools import cache

from django.utils import timezone

from reader.articles import search as searching
from reader.articles.query import EVERYTHING
from reader.ingest.store import ingest
from reader.models import Article
from reader.ranking.edition import Edition
from reader.ranking.shelf import CurrentShelf, top_cards
from reader.subscriptions.following import subscribe
from tests.site import rss

SUBJECTS = ["telescope", "harbour", "violin", "glacier", "bakery", "railway", "orchard", "chess"]
MINUTE = timedelta(minutes=1)


@cache
def began():
    """When the running test made its first items."""
    return timezone.now()


def items(name, titles, hours_apart=1.0):
    """RSS items, newest first. A title may be a dict of elements instead."""
    # In whole minutes from the first, so that feeds made in a row tie on date even if a second ticks between.
    now = began() + (timezone.now() - began()) // MINUTE * MINUTE
    return [
        {"link": f"https://{name}.example/{n}", "pubDate": now - timedelta(hours=(n + 1) * hours_apart)}
        | (title if isinstance(title, dict) else {"title": title})
        for n, title in enumerate(titles)
    ]


def follow(user, name, titles, folder="", hours_apart=1.0):
    """`titles` may be a number instead, for that many short articles."""
    if isinstance(titles, int):
        titles = [
            {"title": f"{name} {n}", "description": f"<p>Story {n} of {name}</p>"} for n in range(titles)
        ]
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


def edition(user, shown=(), size=25, scope=EVERYTHING):
    return Edition(CurrentShelf(user), scope, shown, size)


def search(user, text, saved=False, **page):
    holdings = CurrentShelf(user).snapshot
    return searching.search(holdings, text, holdings.marked("saved") if saved else None, **page)


def terms(card):
    return {term["key"]: term for term in card.why["terms"]}
