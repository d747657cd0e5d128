"""The calls that list, count and mark items. An item is an article or a top pick."""

import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress

import numpy as np
from django.db import transaction
from django.db.models import F
from django.utils import timezone

from reader.articles import events
from reader.articles.copies import Version, versions_for
from reader.articles.query import page_after
from reader.errors import Refusal
from reader.models import Article, Event, User
from reader.models.clients import Pick
from reader.models.feeds import feed_name
from reader.sync import picks
from reader.sync.greader import names
from reader.sync.greader.calls import Call, Json, endpoint
from reader.sync.greader.streams import Selection

DEFAULT_COUNT = 20
MOST_IDS = 200_000
MOST_CONTENTS = 1000

# Clients save up marks for a minute or two. More reads than this at once are a sweep, and teach nothing.
FEW = 3
MOST_READ_OFFLINE = 100  # but up to this many may have been read offline, so their text is kept

BATCH = 1000
_TAGS = {kind: tag for tag, kinds in names.KINDS.items() for kind in kinds}
_COLUMNS = ("id", "feed", "title", "link", "author", "published", "first_seen")
_JOINED = {"feed_title": F("feed__title"), "feed_url": F("feed__url"), "site": F("feed__site")}


@endpoint
def item_ids(call: Call) -> Json:
    ids, continuation = _page(call, call.one("s") or names.EVERYTHING, MOST_IDS)
    return {"itemRefs": [{"id": str(number)} for number in ids], **continuation}


@endpoint
def item_contents(call: Call) -> Json:
    return _contents(call, names.EVERYTHING, list(dict.fromkeys(map(names.item_id, call.all("i")))))


@endpoint
def stream_contents(call: Call, stream: str = "") -> Json:
    stream = stream or call.one("s") or names.EVERYTHING
    ids, continuation = _page(call, stream, MOST_CONTENTS)
    return _contents(call, stream, ids) | continuation


@endpoint
def unread_count(call: Call) -> Json:
    unread_picks = Selection(call, [names.PICKS, names.UNREAD])
    if unread_picks.has_picks:
        picks.renew(call.user)
    holdings = call.holdings
    rows = np.flatnonzero(holdings.unread)[::-1]
    feeds, last, counts = np.unique(
        holdings.corpus.articles["feed"][rows], return_index=True, return_counts=True
    )
    arrivals = dict(
        Article.objects.filter(pk__in=holdings.corpus.ids[rows[last]].tolist()).values_list(
            "feed", "first_seen"
        )
    )

    totals: dict[str, tuple[int, int]] = {names.EVERYTHING: (0, 0)}

    def add(stream: str, count: int, newest: int) -> None:
        so_far = totals.get(stream, (0, 0))
        totals[stream] = so_far[0] + count, max(so_far[1], newest)

    for feed, count in zip(feeds.tolist(), counts.tolist(), strict=True):
        folder = holdings.feeds[feed].folder
        for stream in [f"feed/{feed}", names.EVERYTHING] + [names.LABEL + folder] * bool(folder):
            add(stream, count, names.microseconds(arrivals.get(feed, timezone.now())))
    if count := len(unread_picks.ids()):
        for stream in names.PICKS, names.EVERYTHING:
            add(stream, count, names.microseconds(call.user.picks.latest("offered").offered))
    return {
        "max": totals[names.EVERYTHING][0],
        "unreadcounts": [
            {"id": stream, "count": count, "newestItemTimestampUsec": str(newest)}
            for stream, (count, newest) in totals.items()
        ],
    }


def _page(call: Call, stream: str, most: int) -> tuple[list[int], Json]:
    """A page goes on from the last item of the one before, so marking or fetching meanwhile skips nothing."""
    selection = Selection(
        call,
        included=[names.stream(name) for name in [stream, *call.all("it")] if name],
        excluded=[names.stream(name) for name in call.all("xt")],
        since=names.time(call.one("ot")),
        before=names.time(call.one("nt"), end=True),
    )
    count, after = min(names.number(call.one("n")) or DEFAULT_COUNT, most), names.number(call.one("c"))
    if selection.has_picks and not after:
        picks.renew(call.user)
    ids, wanted = selection.items()
    if call.one("r") == "o":
        ids, wanted = ids[::-1], wanted[::-1]
    page, last = page_after(ids, wanted, after, count)
    return page, {"continuation": str(last)} if last else {}


def _contents(call: Call, stream: str, ids: list[int]) -> Json:
    return {"id": stream, "updated": int(time.time()), "items": list(items(call.user, ids))}


@endpoint
def edit_tag(call: Call) -> None:
    """Items that the reader cannot see are passed over, or the client would send them again for ever."""
    ids = sorted({names.item_id(name) % names.PICK for name in call.all("i")})
    added, removed = ({names.stream(tag) for tag in call.all(side)} for side in "ar")
    if names.UNREAD in added:
        removed.add(names.READ)
    with transaction.atomic():
        for tag in (added - removed) & names.KINDS.keys():
            if len(ids) > FEW:
                if tag == names.READ and len(ids) <= MOST_READ_OFFLINE:
                    events.claim_text(call.user, ids)
                events.record_all(call.user, ids, "skipped" if tag == names.READ else names.KINDS[tag][0])
                continue
            for pk in ids:
                with suppress(Refusal):
                    events.record(call.user, pk, names.KINDS[tag][0])  # which notes its place on the shelf
        for tag in removed & names.KINDS.keys():
            events.take_back_all(call.user, ids, names.KINDS[tag][0])


@endpoint
def mark_all_as_read(call: Call) -> None:
    if not (stream := names.stream(call.one("s"))):
        raise Refusal("Name the stream to mark, as s.")
    selection = Selection(call, [stream], [names.READ], before=names.time(call.one("ts"), end=True))
    events.record_all(call.user, (selection.ids() % names.PICK).tolist(), "skipped")


def items(user: User, ids: list[int]) -> Iterator[Json]:
    """Those of the items that the reader may see, in the order given."""
    for start in range(0, len(ids), BATCH):
        batch = ids[start : start + BATCH]
        articles = _articles(user, {number % names.PICK for number in batch})
        picked = [number - names.PICK for number in batch if number > names.PICK]
        for pick in user.picks.filter(article__in=picked):
            if article := articles.get(pick.article_id):
                articles[names.PICK + pick.article_id] = _as_pick(article, pick)
        yield from (articles[number] for number in batch if number in articles)


def _articles(user: User, ids: set[int]) -> dict[int, Json]:
    rows = list(Article.objects.visible_to(user).filter(pk__in=ids).values(*_COLUMNS, **_JOINED))
    followed = user.subscriptions.filter(feed__in={row["feed"] for row in rows})
    places = {feed: place for feed, *place in followed.values_list("feed", "title", "folder")}
    tags = defaultdict(set)
    for article, kind in Event.objects.filter(user=user, article__in=ids).values_list("article", "kind"):
        if kind in _TAGS:
            tags[article].add(_TAGS[kind])
    texts = versions_for(user, [row["id"] for row in rows])
    for row in rows:
        versions = texts[row["id"]]
        row["text"] = next(iter(versions.values()), Version(row["title"]))
        # Also give the files that the feed names now, as the kept addresses may no longer work.
        files = [*versions.get("feed", row["text"]).enclosures, *row["text"].enclosures]
        row["files"] = {each["url"]: each["type"] for each in files}
    return {
        row["id"]: _item(row, sorted(tags[row["id"]]), *places.get(row["feed"], ("", ""))) for row in rows
    }


def _item(row: Json, tags: list[str], title: str, folder: str) -> Json:
    return _dated(row["id"], names.microseconds(row["first_seen"]), int(row["published"].timestamp())) | {
        "title": row["text"].title,
        "author": row["author"],
        "canonical": [{"href": row["link"]}],
        "alternate": [{"href": row["link"], "type": "text/html"}],
        "summary": {"content": row["text"].content},
        "enclosure": [{"href": url, "type": kind} for url, kind in row["files"].items()],
        "categories": [names.EVERYTHING, *tags, *([names.LABEL + folder] if folder else [])],
        "origin": {
            "streamId": f"feed/{row['feed']}",
            "title": feed_name(title, row["feed_title"], row["feed_url"]),
            "htmlUrl": row["site"],
        },
    }


def _as_pick(article: Json, pick: Pick) -> Json:
    tags = [tag for tag in article["categories"] if not tag.startswith(names.LABEL)]
    # Clients sort by date, so the date carries the order.
    dates = _dated(
        names.PICK + pick.article_id,
        names.microseconds(pick.offered),
        int(pick.offered.timestamp()) - pick.rank,
    )
    return (
        article
        | dates
        | {
            "author": article["author"] or article["origin"]["title"],
            "summary": {"content": pick.reasons + article["summary"]["content"]},
            "categories": [*tags, names.READ] if pick.dropped and names.READ not in tags else tags,
            "origin": article["origin"] | {"streamId": names.PICKS, "title": picks.TITLE},
        }
    )


def _dated(number: int, arrived: int, published: int) -> Json:
    return {
        "id": f"{names.ITEM}{number:016x}",
        "crawlTimeMsec": str(arrived // 1000),
        "timestampUsec": str(arrived),
        "published": published,
        "updated": published,
    }
