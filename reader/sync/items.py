"""What an item says, and marking it, in any protocol."""

import html
import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from datetime import timedelta
from typing import NamedTuple

import numpy as np
from django.db import transaction
from django.db.models import OuterRef, Subquery
from django.db.models.expressions import Combinable
from django.utils import timezone

from reader.articles import events, saved, tags
from reader.articles.copies import Version, versions_for
from reader.articles.query import Holdings
from reader.errors import Refusal
from reader.models import Article, Event, User
from reader.models.clients import Pick
from reader.models.feeds import feed_name
from reader.ranking.cache import holdings_of
from reader.sync.arrivals import microseconds
from reader.sync.catalogue import KEPT, KEPT_FEED, PICKS_FEED, TITLES, marked_in_apps, muted_in_apps
from reader.sync.picks import PICK

BATCH = 1000
# Apps save up marks for a minute or two. More reads than this at once are a sweep, and teach nothing.
FEW = 3
MOST_READ_OFFLINE = 100  # but up to this many may have been read offline, so their text is kept
SLIP = timedelta(minutes=2)  # a star that is taken off this soon was a mistake


class Item(NamedTuple):
    id: int
    feed: int
    feed_title: str
    site: str
    folder: str
    title: str
    author: str
    link: str
    content: str
    files: dict[str, str]  # types by address
    published: int  # in seconds
    arrived: int  # in microseconds
    read: bool
    kept: list[str]  # those of KEPT that it has
    tags: list[str]


def load(user: User, ids: list[int]) -> Iterator[Item]:
    """Those of the items that the reader's apps may have, in the order given."""
    holdings = holdings_of(user)
    states = {kind: marked_in_apps(holdings, kind) for kind in KEPT}
    states["done"] = saved.listed(holdings, archive=True)
    states["unread"] = holdings.unread & ~muted_in_apps(user, holdings)
    for start in range(0, len(ids), BATCH):
        batch = ids[start : start + BATCH]
        found = {item.id: item for item in _articles(holdings, _articles_of(batch), states)}
        picks = user.picks.filter(article__in=[number - PICK for number in batch if number > PICK])
        for pick in picks.annotate(arrived=_arrival(user, OuterRef("article") + PICK)):
            if article := found.get(pick.article_id):
                found[PICK + pick.article_id] = _as_pick(article, pick, pick.arrived)
        yield from (_as_listed(found[number]) for number in batch if number in found)


def inert(text: str) -> str:
    """Text that reads the same whether an app shows it as it is or parses it as HTML.

    Escaping would suit only the second kind, so markup gets full-width characters, as from FreshRSS.
    """
    if re.search(r"<\S", text):
        text = text.replace("<", "＜").replace(">", "＞")
    return text if html.unescape(text) == text else text.replace("&", "＆")


@transaction.atomic
def mark(user: User, ids: list[int], kind: str) -> None:
    """Items that the reader cannot see are passed over, or the app would send them again for ever."""
    if len(articles := _articles_of(ids)) <= FEW:
        for pk in articles:
            with suppress(Refusal):
                events.record(user, pk, kind)  # which notes its place on the shelf
    elif kind != "read":
        events.record_all(user, articles, kind)
    else:
        if len(articles) <= MOST_READ_OFFLINE:
            events.claim_text(user, articles)
        sweep(user, articles)
    if kind == "saved":
        saved.bring_back(user, articles)


def sweep(user: User, ids: list[int]) -> None:
    """Mark them read without teaching."""
    events.record_all(user, _articles_of(ids), "skipped")


@transaction.atomic
def unmark(user: User, ids: list[int], kind: str) -> None:
    """People unstar what they have finished, so it goes to the archive with what it taught."""
    articles = _articles_of(ids)
    if kind != "saved":
        events.take_back_all(user, articles, kind)
        return
    recent = Event.objects.filter(
        ~events.having(user, "done"), user=user, kind=kind, at__gt=timezone.now() - SLIP
    )
    slips = recent.exclude(article__in=user.tags.values("article")).values_list("article", flat=True)
    events.take_back_all(user, sorted(set(slips).intersection(articles)), kind)
    events.record_all(user, articles, "done")


def tag(user: User, ids: list[int], name: str) -> None:
    """A name that is too long is shortened, or the app would send it again for ever."""
    for each in tags.tidied([name]):
        tags.add(user, _articles_of(ids), each)


def untag(user: User, ids: list[int], name: str) -> None:
    for each in tags.tidied([name]):
        tags.remove(user, _articles_of(ids), each)


def _articles_of(ids: list[int]) -> list[int]:
    return sorted({number % PICK for number in ids})


def _articles(holdings: Holdings, ids: list[int], states: dict[str, np.ndarray]) -> Iterator[Item]:
    user, corpus = holdings.user, holdings.corpus
    known = corpus.rows(ids)
    having = {state: set(corpus.ids[known[mask[known]]].tolist()) for state, mask in states.items()}
    columns = ("id", "feed", "title", "link", "author", "published", "first_seen")
    visible = Article.objects.visible_to(user).filter(pk__in=ids)
    rows = list(
        visible.values(
            *columns, "feed__title", "feed__url", "feed__site", arrived=_arrival(user, OuterRef("pk"))
        )
    )
    texts = versions_for(user, [row["id"] for row in rows])
    tagged, saves = defaultdict(list), having["saved"] | having["done"]
    for name, articles in sorted(holdings.tags.items()) if saves else []:
        for pk in saves.intersection(articles):
            tagged[pk].append(name)
    for row in rows:
        pk, followed = row["id"], holdings.feeds.get(row["feed"])
        kept = [kind for kind in KEPT if pk in having[kind]]
        if not followed and not kept and pk not in having["done"]:
            continue
        text = next(iter(texts[pk].values()), Version(row["title"]))
        # Also give the files that the feed names now, as the kept addresses may no longer work.
        files = [*texts[pk].get("feed", text).enclosures, *text.enclosures]
        yield Item(
            id=pk,
            feed=row["feed"] if followed else KEPT_FEED,
            feed_title=inert(
                followed.title if followed else feed_name("", row["feed__title"], row["feed__url"])
            ),
            site=row["feed__site"],
            folder=followed.folder if followed else "",
            title=inert(text.title),
            author=inert(row["author"]),
            link=row["link"],
            content=text.content,
            files={each["url"]: each["type"] for each in files},
            published=int(row["published"].timestamp()),
            arrived=row["arrived"] or microseconds(row["first_seen"]),
            read=pk not in having["unread"],
            kept=kept,
            tags=tagged[pk],
        )


def _arrival(user: User, item: Combinable) -> Subquery:
    return Subquery(user.arrivals.filter(item=item).values("at"))


def _as_pick(article: Item, pick: Pick, arrived: int | None) -> Item:
    return article._replace(
        id=PICK + article.id,
        feed=PICKS_FEED,
        folder="",
        content=pick.reasons + article.content,
        published=int(pick.offered.timestamp()) - pick.rank,  # apps sort by date, so it carries the order
        arrived=arrived or article.arrived,
        read=article.read or bool(pick.dropped),
        kept=[],  # a star ends up on the original
        tags=[],
    )


def _as_listed(item: Item) -> Item:
    """In one of Whyshelf's own feeds, the publisher is named in place of a missing author."""
    if item.feed not in TITLES:
        return item
    return item._replace(author=item.author or item.feed_title, feed_title=TITLES[item.feed])
