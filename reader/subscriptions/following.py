"""Which feeds a reader follows."""

from dataclasses import dataclass, field
from typing import Any

from django.db.models import Max, Q, QuerySet
from django.utils import timezone

from reader.articles.renaming import queries_following
from reader.errors import Refusal
from reader.fetch.address import spelling, tidy, without_credentials
from reader.models import Feed, Subscription, User
from reader.models.feeds import NOT_ON_THE_WEB
from reader.models.outdating import changing
from reader.models.writing import turn
from reader.parse import opml
from reader.parse.extract import compiled
from reader.parse.links import untracked
from reader.subscriptions.ownership import drop_if_abandoned, feeds_at, is_private
from reader.text import plain

IMPORT_BATCH = 200  # feeds a transaction, so that other writers get their turn


@dataclass
class Imported:
    """What an import did, as lines to show."""

    added: list[str] = field(default_factory=list)
    skipped: list[str] = field(default_factory=list)  # already followed
    refused: list[str] = field(default_factory=list)  # each with its reason
    lost: list[str] = field(default_factory=list)  # each with the settings that could not be brought


class Addresses:
    """The present and former addresses of a reader's feeds."""

    def __init__(self, user: User) -> None:
        rows = user.subscriptions.values_list("feed__moved_from", "feed__url")
        self._present = {_key(url): row[1] for row in rows for url in row if url}

    def find(self, url: str) -> str | None:
        """The present address of the feed that is followed at `url`, however that is written."""
        return self._present.get(_key(url))


def subscribe(user: User, url: str, *, title: str = "", folder: str = "") -> Subscription:
    """Fetches nothing. A feed that the reader already follows keeps its title, and moves to any `folder`."""
    url, folder = tidy(url), plain.name(folder)
    if not (subscription := followed_at(user, url)):
        [(feed, _)] = _follow(user, [opml.Outline(url, plain.name(title), folder)])
        subscription = user.subscriptions.get(feed=feed)
    if folder not in ("", subscription.folder):
        edit(subscription, folder=folder)
    return subscription


def add(user: User, url: str, name: str, folder: str) -> tuple[Subscription, str]:
    """`subscribe`, and a sentence on what that did. `name` is what the feed calls itself."""
    before, subscription = followed_at(user, url), subscribe(user, url, folder=folder)
    if not before:
        return subscription, f"You now follow {name}."
    moved = f" It is now in {subscription.folder}." if subscription.folder != before.folder else ""
    paused = " It is paused." if subscription.paused else ""
    return subscription, f"You already follow {subscription.title or name}.{moved}{paused}"


def followed_at(user: User, url: str) -> Subscription | None:
    """However the address is written."""
    stored = Addresses(user).find(url)
    return user.subscriptions.filter(feed__url=stored).first() if stored else None


def _key(url: str) -> str:
    return untracked(spelling(url))


def unsubscribe(subscription: Subscription) -> None:
    with changing(subscription.user_id):
        Subscription.objects.filter(pk=subscription.pk).delete()
    if is_private(subscription.feed):
        drop_if_abandoned(subscription.feed_id)


def edit(subscription: Subscription, **changes: Any) -> None:
    """Change `title`, `folder`, `paused`, `full_text` or `selector`."""
    if changes.get("selector"):
        compiled(changes["selector"])
    changes |= {name: plain.name(value) for name, value in changes.items() if isinstance(value, str)}
    if changes.get("paused") and not subscription.paused:
        changes["cut_off"] = cut_off(subscription.feed)
    elif subscription.paused and not changes.get("paused", True):
        changes["cut_off"] = None
        make_due(Feed.objects.filter(pk=subscription.feed_id, next_fetch_at__lt=timezone.now()))  # not late
    with changing(subscription.user_id), queries_following(subscription.user, "feed"):
        Subscription.objects.filter(pk=subscription.pk).update(**changes)
    for name, value in changes.items():
        setattr(subscription, name, value)


def cut_off(feed: Feed) -> int | None:
    """For a subscription that is paused now. Nobody else can keep a reader's own feed going."""
    return None if feed.owner_id else feed.articles.aggregate(last=Max("pk", default=0))["last"]


def rename_folder(user: User, old: str, new: str) -> None:
    """Mutes within the folder follow it, or end if its feeds are left in no folder."""
    if (new := plain.name(new)) == old:
        return
    with changing(user.pk), queries_following(user, "folder"):
        user.subscriptions.filter(folder=old).update(folder=new)
        mutes = user.mutes.exclude(folder="").filter(folder=old)
        if new:
            mutes.exclude(key__in=user.mutes.filter(folder=new).values("key")).update(folder=new)
        mutes.delete()


def folders_of(user: User) -> list[str]:
    folders = user.subscriptions.exclude(folder="").values_list("folder", flat=True)
    return sorted(folders.distinct(), key=str.casefold)


def make_due(feeds: QuerySet[Feed]) -> None:
    """Have the next refresh fetch these, even if gone. Feeds that were never on the web stay out."""
    Feed.objects.filter(pk__in=feeds).exclude(NOT_ON_THE_WEB).update(next_fetch_at=timezone.now())


def import_opml(user: User, data: bytes) -> Imported:
    return follow_all(user, opml.read(data))


def follow_all(user: User, listed: list[opml.Outline]) -> Imported:
    """Fetches nothing, and leaves the feeds that the reader already follows as they are."""
    outlines, imported, addresses = [], Imported(), Addresses(user)
    for outline in listed:
        try:
            if not outline.url:
                raise Refusal("It has no address (xmlUrl).")
            if outline.scraped:
                raise Refusal("It is a page that FreshRSS scraped, not a feed.")
            address = tidy(outline.url)
            outlines.append(outline._replace(url=addresses.find(address) or address))
        except Refusal as refusal:
            without_password = plain.name(outline.url.rpartition("@")[2])
            name = outline.title or without_password or "A feed without a name"
            imported.refused.append(f"{name}: {refusal}")
    for start in range(0, len(outlines), IMPORT_BATCH):
        batch = outlines[start : start + IMPORT_BATCH]
        for outline, (_, added) in zip(batch, _follow(user, batch), strict=True):
            name = outline.title or without_credentials(outline.url)
            (imported.added if added else imported.skipped).append(name)
            if outline.lost:
                imported.lost.append(f"{name}: {', '.join(outline.lost)}")
    return imported


def export_opml(user: User) -> str:
    """With any credentials, as the next reader needs them."""
    subscriptions = user.subscriptions.select_related("feed").order_by("pk")
    return opml.write(opml.Outline(each.feed.url, str(each), each.folder) for each in subscriptions)


@turn()
def _follow(user: User, outlines: list[opml.Outline]) -> list[tuple[int, bool]]:
    """Each outline's feed, and whether the reader is new to it."""
    urls = {outline.url for outline in outlines}
    stored = Feed.objects.filter(Q(url__in=urls) | Q(moved_from__in=urls)).order_by("pk")
    list(stored.select_for_update(no_key=True).values("pk"))  # or one could become another reader's own
    missing = sorted(urls - feeds_at(user, urls).keys())  # in one order, or two imports could deadlock
    Feed.objects.bulk_create([Feed(url=url) for url in missing], ignore_conflicts=True)
    feeds = feeds_at(user, urls)
    followed = set(user.subscriptions.filter(feed__in=feeds.values()).values_list("feed", flat=True))
    results, new = [], []
    for url, title, folder, paused, *_ in outlines:
        results.append((feeds[url], feeds[url] not in followed))
        if feeds[url] not in followed:
            followed.add(feeds[url])
            new.append(Subscription(user=user, feed_id=feeds[url], title=title, folder=folder, paused=paused))
            if paused:
                new[-1].cut_off = cut_off(new[-1].feed)
    with changing(user.pk):
        Subscription.objects.bulk_create(new, ignore_conflicts=True)
    return results
