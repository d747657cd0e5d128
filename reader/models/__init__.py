from reader.models import clients, embeddings, experiments, explainers  # noqa: F401
from reader.models.articles import Article, Body
from reader.models.cards import Card, Weight
from reader.models.feeds import Feed, Subscription
from reader.models.profile import Adjustment, Event, Mute
from reader.models.users import Shelf, User

__all__ = [
    "Adjustment",
    "Article",
    "Body",
    "Card",
    "Event",
    "Feed",
    "Mute",
    "Shelf",
    "Subscription",
    "User",
    "Weight",
]
