from reader.models import clients, embeddings, experiments, packs, visits  # noqa: F401
from reader.models.articles import Article, Body, Copy, Kinship, Playback, StoryMember, TextRequest
from reader.models.cards import Card
from reader.models.events import Adjustment, Event, Mute, Tag
from reader.models.feeds import Feed, Subscription
from reader.models.imports import Import
from reader.models.searches import KeptSearch
from reader.models.users import Shelf, User

__all__ = [
    "Adjustment",
    "Article",
    "Body",
    "Card",
    "Copy",
    "Event",
    "Feed",
    "Import",
    "KeptSearch",
    "Kinship",
    "Mute",
    "Playback",
    "Shelf",
    "StoryMember",
    "Subscription",
    "Tag",
    "TextRequest",
    "User",
]
