"""Adds an archive to an account in one transaction. Where the two disagree, the account wins."""

from collections import Counter
from itertools import islice

from django.db import transaction

from reader.models import Adjustment, Article, Event, Mute, Shelf, User
from reader.portability.archive import BATCH, Archive
from reader.portability.articles import add_articles
from reader.portability.ownership import rekeyed
from reader.portability.placing import place
from reader.portability.records import AdjustmentRecord, Header, MuteRecord
from reader.shelf.events import REPLACES
from reader.similarity import vectors

PREFERENCES = ("time_zone", "show_counts", "learning")


def merge(user: User, archive: Archive, *, trusted: bool) -> Counter[str]:
    """Returns how many of each thing are new."""
    with transaction.atomic():
        before = _holdings(user)
        feeds = {
            number: place(user, record, archive, may_share=trusted and not record.own)
            for number, record in archive.feeds.items()
        }
        added = add_articles(archive, feeds)
        articles = added | {number: pk for placed in feeds.values() for number, pk in placed.here.items()}
        _add_events(user, archive, articles)
        _add_settings(user, archive, {number: placed.feed.pk for number, placed in feeds.items()}, articles)
        _add_preferences(user, archive.header)
        Shelf.objects.filter(user=user).outdate(events=True)
        new = _holdings(user) - before
    # Embeddings can be made again, and their lock must not be taken while shelves are locked.
    for batch in archive.articles():
        vectors.load({added[each.id]: each.embedding for each in batch if each.id in added})
    return new


def _holdings(user: User) -> Counter[str]:
    return Counter(
        feed=user.subscriptions.count(),
        article=Article.objects.visible_to(user).count(),
        save=user.events.filter(kind=Event.Kind.SAVED).count(),
        mark=user.events.exclude(kind=Event.Kind.SAVED).count(),
        adjustment=user.adjustments.count(),
        mute=user.mutes.count(),
    )


def _add_events(user: User, archive: Archive, articles: dict[int, int]) -> None:
    had = set(user.events.values_list("article", "kind"))
    had |= {(article, other) for article, kind in had for other in REPLACES.get(Event.Kind(kind), [])}
    events = (
        Event(user=user, article_id=pk, kind=each.kind, at=each.at, teaches=each.teaches, rank=each.rank)
        for each in archive.events
        if (pk := articles[each.article], each.kind) not in had
    )
    while batch := list(islice(events, BATCH)):
        Event.objects.bulk_create(batch, ignore_conflicts=True)


def _add_settings(user: User, archive: Archive, feeds: dict[int, int], articles: dict[int, int]) -> None:
    # A key has no new form if it names something that the reader no longer had.
    kept = [(key, each) for each in archive.settings if (key := rekeyed(each.key, feeds, articles))]
    adjustments = [
        Adjustment(user=user, key=key, value=each.value)
        for key, each in kept
        if isinstance(each, AdjustmentRecord)
    ]
    mutes = [
        Mute(user=user, key=key, folder=each.folder, until=each.until)
        for key, each in kept
        if isinstance(each, MuteRecord)
    ]
    Adjustment.objects.bulk_create(adjustments, ignore_conflicts=True)
    Mute.objects.bulk_create(mutes, ignore_conflicts=True)


def _add_preferences(user: User, header: Header) -> None:
    unset = [name for name in PREFERENCES if getattr(user, name) == getattr(User(), name)]
    for name in unset:
        setattr(user, name, getattr(header, name))
    user.save(update_fields=unset)
