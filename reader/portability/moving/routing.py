"""Which of the reader's feeds another reader's items belong in, when they name an old address or none."""

import time
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from django.conf import settings
from django.db.models import QuerySet
from msgspec.structs import replace

from reader.errors import Refusal
from reader.fetch.client import fetch
from reader.ingest.addresses import page_key
from reader.ingest.refresh import refresh
from reader.models import Article, Feed, User
from reader.models.feeds import STARRED_ELSEWHERE
from reader.parse import markup
from reader.parse.links import absolute
from reader.portability.moving.belongings import Belongings, Progress, address_of
from reader.portability.moving.items import Item
from reader.subscriptions.following import Addresses

AT_ONCE, SECONDS_EACH, SECONDS_IN_ALL = 8, 10, 120
_IDENTITY = ("guid", "link", "title", "published", "fingerprint")


def needs_the_web(user: User, things: Belongings) -> bool:
    will_fetch = STARRED_ELSEWHERE in things.places and (bool(things.outlines) or _unfetched(user).exists())
    return will_fetch or bool(_doubtful(user, things))


def follow_redirects(user: User, things: Belongings, progress: Progress) -> dict[str, str]:
    """Readdresses the items and outlines of feeds that have moved. Returns each new address's old one."""
    followed, doubtful, moves = Addresses(user), _doubtful(user, things), {}
    deadline = time.monotonic() + SECONDS_IN_ALL

    def destination(url: str) -> str:
        if time.monotonic() > deadline:
            return url
        try:
            answer = fetch(url, settings.FETCH_NETWORKS, seconds=SECONDS_EACH)
        except Refusal:
            return url
        # Feeds that have closed often redirect to one home page.
        home = url if "html" in answer.content_type else answer.home
        return followed.find(answer.home) or followed.find(answer.url) or home

    with ThreadPoolExecutor(AT_ONCE) as threads:
        for url, new in zip(doubtful, threads.map(destination, doubtful), strict=True):
            moves[url] = new
            progress("Looking for feeds that have moved", len(moves), len(doubtful))
    for old, new in moves.items():
        things.readdress(old, new)
    if things.outlines:
        things.outlines = [
            each._replace(url=moves.get(address_of(each.url), each.url)) for each in things.outlines
        ]
    return {new: old for old, new in moves.items() if new != old}


def match_by_link(user: User, things: Belongings, progress: Progress) -> None:
    """Puts an item of no followed feed on the followed article that has its link."""
    if _strays(user, things):
        _fetch_new_feeds(user, things, progress)
    strays = {url: things.places.pop(url) for url in _strays(user, things)}
    if not (links := {_page(item.link) for places in strays.values() for item in things.items(places)}):
        return
    delivered = _by_page(Article.objects.delivered_to(user), links)
    saved = Article.objects.filter(pk__in=user.events.filter(kind="saved").values("article"))
    held = _by_page(saved.exclude(feed__subscriptions__user=user), links)
    for url, places in strays.items():
        for item in things.items(places):
            page, title = _page(item.link), markup.title(item.title, 500)
            earlier, found = (_alike(rows.get(page, []), title, url) for rows in (held, delivered))
            # The star goes where an earlier import put it, so that it is not saved twice.
            if not (earlier or found) or any(row["feed__url"] == url for row in held.get(page, [])):
                things.put(url, item)
                item, earlier = _only_read(item), []
            for row in earlier[:1] + found:
                things.put(row["feed__url"], replace(item, same_as={name: row[name] for name in _IDENTITY}))
                item = _only_read(item)


def _strays(user: User, things: Belongings) -> list[str]:
    """The addresses that are left once each followed feed's items are at its present one."""
    followed = Addresses(user)
    for url in list(things.places):
        things.readdress(url, followed.find(url) or url)
    return [url for url in things.places if not followed.find(url)]


def _fetch_new_feeds(user: User, things: Belongings, progress: Progress) -> None:
    """A feed that moves at its first fetch keeps no record of its old address, so its items follow it now."""
    addresses = user.subscriptions.values_list("pk", "feed__url")
    before = dict(addresses.all())
    refresh(_unfetched(user), lambda done, total: progress("Fetching your feeds", done, total))
    for pk, url in addresses:
        if before.get(pk) in things.places:
            things.readdress(before[pk], url)


def _alike(rows: list[dict[str, Any]], title: str, url: str) -> list[dict[str, Any]]:
    """Of the articles with an item's link. Without a feed, a link that only one has is enough."""
    return (
        rows
        if url == STARRED_ELSEWHERE and len(rows) == 1
        else [row for row in rows if row["title"] == title]
    )


def _only_read(item: Item) -> Item:
    return replace(item, starred=False, labels=[], has_note=False)


def _doubtful(user: User, things: Belongings) -> list[str]:
    """The addresses that may be old ones. A newcomer's own feeds are left to their first refresh."""
    followed = Addresses(user)
    outlines = [] if user.subscriptions.exists() else things.outlines or []
    listed = {address_of(each.url) for each in outlines if not each.scraped}
    return [
        url
        for url in things.places
        if url != STARRED_ELSEWHERE and url not in listed and not followed.find(url)
    ]


def _unfetched(user: User) -> QuerySet[Feed]:
    return Feed.objects.filter(pk__in=user.subscriptions.values("feed"), fetched_at=None)


def _page(link: str) -> str:
    return page_key(absolute(link, ""))


def _by_page(articles: QuerySet[Article], pages: set[str]) -> dict[str, list[dict[str, Any]]]:
    found = defaultdict(list)
    for row in articles.exclude(link="").order_by("pk").values("feed__url", *_IDENTITY).iterator():
        if (page := _page(row["link"])) in pages:
            found[page].append(dict(row))
    return found
