"""Which feeds a reader follows."""

import re
from dataclasses import dataclass, field
from typing import Any

from django.conf import settings
from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils import timezone

from reader.errors import Refusal
from reader.feeds import opml
from reader.feeds.address import tidy
from reader.feeds.discover import Choice, discover
from reader.ingest.children import Children
from reader.ingest.prepare import title_of
from reader.ingest.retention import drop_if_abandoned
from reader.models import Feed, Mute, Shelf, Subscription, User

IMPORT_BATCH = 50  # feeds a transaction, so that other writers get their turn


@dataclass
class Report:
    """What an import did, as lines to show."""

    added: list[str] = field(default_factory=list)
    skipped: list[str] = field(default_factory=list)  # already followed
    refused: list[str] = field(default_factory=list)  # each with its reason


def find_feeds(address: str) -> list[Choice]:
    """The feed at an address, or those that the page there offers. Never empty."""
    with Children() as children:
        return discover(
            tidy(address),
            settings.FETCH_NETWORKS,
            lambda page: children.submit(title_of, page.body, page.content_type, page.url).result(),
        )


@transaction.atomic
def subscribe(user: User, url: str, *, title: str = "", folder: str = "") -> Subscription:
    """Fetches nothing. A feed that the reader already follows keeps its title and folder."""
    subscription, _ = _subscribe(user, tidy(url), title, folder)
    Shelf.objects.filter(user=user).outdate()
    return subscription


@transaction.atomic
def unsubscribe(subscription: Subscription) -> None:
    feed = subscription.feed
    Subscription.objects.filter(pk=subscription.pk).delete()
    if feed.private:
        drop_if_abandoned(feed.pk)
    Shelf.objects.filter(user=subscription.user_id).outdate()


@transaction.atomic
def edit(subscription: Subscription, **changes: Any) -> None:
    """Change `title`, `folder`, `paused` or `full_text`."""
    changes = {name: opml.name(value) if isinstance(value, str) else value for name, value in changes.items()}
    Subscription.objects.filter(pk=subscription.pk).update(**changes)
    vars(subscription).update(changes)
    Shelf.objects.filter(user=subscription.user_id).outdate()


@transaction.atomic
def rename_folder(user: User, old: str, new: str) -> None:
    """Mutes within the folder follow it, or end if its feeds are left in no folder."""
    if (new := opml.name(new)) == old:
        return
    Subscription.objects.filter(user=user, folder=old).update(folder=new)
    if old:
        mutes = Mute.objects.filter(user=user)
        if new:
            mutes.filter(folder=old).exclude(key__in=mutes.filter(folder=new).values("key")).update(
                folder=new
            )
        mutes.filter(folder=old).delete()
    Shelf.objects.filter(user=user).outdate()


def make_due(feeds: QuerySet[Feed]) -> None:
    """Have the next refresh fetch these, even if gone. Feeds that were never on the web stay out."""
    Feed.objects.filter(pk__in=feeds).exclude(next_fetch_at=None, error="").update(
        next_fetch_at=timezone.now()
    )


def import_opml(user: User, data: bytes) -> Report:
    outlines, report = opml.read(data), Report()
    for start in range(0, len(outlines), IMPORT_BATCH):
        with transaction.atomic():
            for url, title, folder in outlines[start : start + IMPORT_BATCH]:
                label = title or opml.name(re.sub(r"^([^/]*//)?.*@", r"\1", url)) or "A feed without a name"
                try:
                    _, added = _subscribe(user, tidy(url), title, folder)
                except Refusal as refusal:
                    report.refused.append(f"{label}: {refusal if url else 'It has no address (xmlUrl).'}")
                else:
                    (report.added if added else report.skipped).append(label)
            Shelf.objects.filter(user=user).outdate()
    return report


def export_opml(user: User) -> str:
    """With any credentials, as the next reader needs them."""
    subscriptions = user.subscriptions.select_related("feed").defer("feed__listed").order_by("pk")
    return opml.write(opml.Outline(each.feed.url, str(each), each.folder) for each in subscriptions)


def _subscribe(user: User, url: str, title: str, folder: str) -> tuple[Subscription, bool]:
    feeds = Feed.objects.filter(Q(url=url) | Q(moved_from=url))
    if existing := user.subscriptions.filter(feed__in=feeds).first():
        return existing, False
    feeds = feeds.select_for_update(no_key=True)  # or a purge could drop the feed as abandoned
    feed = (
        feeds.filter(owner=user).first()
        or feeds.filter(owner=None, moved_from__in=["", url]).first()
        or Feed.objects.get_or_create(url=url, moved_from="", owner=None)[0]
    )
    names = {"title": opml.name(title), "folder": opml.name(folder)}
    return Subscription.objects.get_or_create(user=user, feed=feed, defaults=names)
