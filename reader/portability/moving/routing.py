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
from reader.ingest.refresh import refresh
from reader.models import Article, Feed, User
from reader.parse import markup
from reader.parse.identity import traits
from reader.parse.links import absolute, untracked
from reader.portability.moving.belongings import NO_FEED, Belongings, Progress, address_of
from reader.subscriptions.following import Addresses

AT_ONCE, SECONDS_EACH, SECONDS_IN_ALL = 8, 10, 120
_IDENTITY = ("guid", "link", "title", "published", "fingerprint")


def needs_the_web(user: User, things: Belongings) -> bool:
    will_fetch = NO_FEED in things.places and (bool(things.outlines) or _unfetched(user).exists())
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
    if NO_FEED in things.places:
        refresh(_unfetched(user), lambda done, total: progress("Fetching your feeds", done, total))
    followed = Addresses(user)
    for url in list(things.places):
        things.readdress(url, followed.find(url) or url)
    strays = {url: things.places.pop(url) for url in list(things.places) if not followed.find(url)}
    if not (links := {_page(item.link) for places in strays.values() for item in things.items(places)}):
        return
    delivered = _by_page(Article.objects.delivered_to(user), links)
    uploaded = Article.objects.filter(feed__owner=user).exclude(feed__subscriptions__user=user)
    held = _by_page(uploaded.filter(events__kind="saved"), links)
    for url, places in strays.items():
        for item in things.items(places):
            page, title = _page(item.link), markup.title(item.title, 500)
            found = [row for row in delivered.get(page, []) if row["title"] == title]
            if not found and url == NO_FEED and len(delivered.get(page, [])) == 1:
                found = delivered[page]
            if not found or page in held:  # an earlier import saved it there, and it is not saved twice
                things.put(url, item)
                item = replace(item, starred=False, labels=[], has_note=False)
            for row in found:
                things.put(row["feed__url"], replace(item, same_as={name: row[name] for name in _IDENTITY}))
                item = replace(item, starred=False, labels=[], has_note=False)  # other feeds' are only read


def _doubtful(user: User, things: Belongings) -> list[str]:
    """The addresses that may be old ones. A newcomer's own feeds are left to their first refresh."""
    followed = Addresses(user)
    listed = (
        set() if user.subscriptions.exists() else {address_of(each.url) for each in things.outlines or []}
    )
    return [url for url in things.places if url != NO_FEED and url not in listed and not followed.find(url)]


def _unfetched(user: User) -> QuerySet[Feed]:
    return Feed.objects.filter(pk__in=user.subscriptions.values("feed"), fetched_at=None)


def _page(link: str) -> str:
    return traits("", untracked(absolute(link, "")), "", None, 0).link


def _by_page(articles: QuerySet[Article], pages: set[str]) -> dict[str, list[dict[str, Any]]]:
    found = defaultdict(list)
    for row in articles.exclude(link="").order_by("pk").values("feed__url", *_IDENTITY).iterator():
        if (page := _page(row["link"])) in pages:
            found[page].append(dict(row))
    return found
