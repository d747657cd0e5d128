"""Which feeds a reader follows."""

from dataclasses import dataclass, field
from typing import Any

from django.conf import settings
from django.db import transaction
from django.db.models import Exists, Max, OuterRef, Q, QuerySet
from django.utils import timezone

from reader.errors import Refusal
from reader.feeds import opml, plaintext
from reader.feeds.address import tidy, without_credentials
from reader.feeds.discover import Choice, discover
from reader.ingest.children import Children
from reader.ingest.prepare import title_of
from reader.ingest.retention import drop_if_abandoned
from reader.models import Feed, Mute, Shelf, Subscription, User
from reader.writing import turn

IMPORT_BATCH = 200  # feeds a transaction, so that other writers get their turn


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
            address,
            settings.FETCH_NETWORKS,
            lambda page: children.submit(title_of, page.body, page.content_type, page.url).result(),
        )


def subscribe(user: User, url: str, *, title: str = "", folder: str = "") -> Subscription:
    """Fetches nothing. A feed that the reader already follows keeps its title and folder."""
    [(feed, _)] = _follow(user, [opml.Outline(tidy(url), plaintext.name(title), plaintext.name(folder))])
    return user.subscriptions.get(feed=feed)


def unsubscribe(subscription: Subscription) -> None:
    with transaction.atomic():
        Subscription.objects.filter(pk=subscription.pk).delete()
        Shelf.objects.filter(user=subscription.user_id).outdate()
    if subscription.feed.private:
        drop_if_abandoned(subscription.feed_id)


@transaction.atomic
def edit(subscription: Subscription, **changes: Any) -> None:
    """Change `title`, `folder`, `paused` or `full_text`."""
    changes = {
        name: plaintext.name(value) if isinstance(value, str) else value for name, value in changes.items()
    }
    if changes.get("paused", subscription.paused) != subscription.paused:
        changes["cut_off"] = cut_off(subscription.feed) if changes["paused"] else None
    Subscription.objects.filter(pk=subscription.pk).update(**changes)
    vars(subscription).update(changes)
    Shelf.objects.filter(user=subscription.user_id).outdate()


def cut_off(feed: Feed) -> int | None:
    """For a subscription that is paused now. Nobody else can keep a reader's own feed going."""
    return None if feed.owner_id else feed.articles.aggregate(last=Max("pk", default=0))["last"]


@transaction.atomic
def rename_folder(user: User, old: str, new: str) -> None:
    """Mutes within the folder follow it, or end if its feeds are left in no folder."""
    if (new := plaintext.name(new)) == old:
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
    outlines, report = [], Report()
    for url, title, folder in opml.read(data):
        try:
            outlines.append(opml.Outline(tidy(url), title, folder))
        except Refusal as refusal:
            name = (
                title or plaintext.name(url.rpartition("@")[2]) or "A feed without a name"
            )  # without any password
            report.refused.append(f"{name}: {refusal if url else 'It has no address (xmlUrl).'}")
    for start in range(0, len(outlines), IMPORT_BATCH):
        batch = outlines[start : start + IMPORT_BATCH]
        for (url, title, _), (_, added) in zip(batch, _follow(user, batch), strict=True):
            (report.added if added else report.skipped).append(title or without_credentials(url))
    return report


def export_opml(user: User) -> str:
    """With any credentials, as the next reader needs them."""
    subscriptions = user.subscriptions.select_related("feed").order_by("pk")
    return opml.write(opml.Outline(each.feed.url, str(each), each.folder) for each in subscriptions)


@turn()
def _follow(user: User, outlines: list[opml.Outline]) -> list[tuple[int, bool]]:
    """Each outline's feed, and whether the reader is new to it."""
    urls = {outline.url for outline in outlines}
    missing = sorted(urls - _feeds_at(user, urls).keys())  # in one order, or two imports could deadlock
    Feed.objects.bulk_create([Feed(url=url) for url in missing], ignore_conflicts=True)
    feeds = _feeds_at(user, urls)
    followed = set(user.subscriptions.filter(feed__in=feeds.values()).values_list("feed", flat=True))
    results, new = [], []
    for url, title, folder in outlines:
        results.append((feeds[url], feeds[url] not in followed))
        if feeds[url] not in followed:
            followed.add(feeds[url])
            new.append(Subscription(user=user, feed_id=feeds[url], title=title, folder=folder))
    Subscription.objects.bulk_create(new, ignore_conflicts=True)
    Shelf.objects.filter(user=user).outdate()
    return results


def _feeds_at(user: User, urls: set[str]) -> dict[str, int]:
    """For each address: the feed that the reader follows, or else their own, or else the shared one."""
    feeds = (
        Feed.objects.filter(Q(url__in=urls) | Q(moved_from__in=urls), Q(owner=None) | Q(owner=user))
        .annotate(followed=Exists(user.subscriptions.filter(feed=OuterRef("pk"))))
        .values_list("followed", "owner", "pk", "url", "moved_from")
    )
    found = {}
    for followed, owner, pk, url, moved_from in sorted(feeds, key=lambda row: (row[0], bool(row[1]))):
        found[moved_from or url] = pk
        if followed or owner:
            found[url] = pk
    return found
