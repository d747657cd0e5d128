"""The calls that list, count and mark items."""

import time
from collections.abc import Iterator
from functools import cache

import numpy as np
from django.db import transaction

from reader.articles.query import page_after
from reader.errors import Refusal
from reader.models import User
from reader.sync.arrivals import SECOND
from reader.sync.catalogue import Catalogue
from reader.sync.greader import names
from reader.sync.greader.calls import endpoint
from reader.sync.greader.streams import select
from reader.sync.items import load, mark, sweep, tag, unmark, untag
from reader.sync.picks import PICK
from reader.sync.requests import Call, Json

DEFAULT_COUNT = 20
MOST_IDS = 200_000
MOST_CONTENTS = 2500  # Readrops asks for this many, and never for a second page

_TAGS = {kind: tag for tag, kind in names.KINDS.items()}


@endpoint
def item_ids(call: Call) -> Json:
    ids, continuation = _page(call, call.one("s") or names.EVERYTHING, MOST_IDS)
    offset = call.client.id_offset
    return {"itemRefs": [{"id": str(number + offset)} for number in ids], **continuation}


@endpoint
def item_contents(call: Call) -> Json:
    return _contents(call, names.EVERYTHING, _named(call))


@endpoint
def stream_contents(call: Call, stream: str = "") -> Json:
    stream = names.stream(stream or call.one("s") or names.EVERYTHING)
    ids, continuation = _page(call, stream, MOST_CONTENTS)
    return _contents(call, stream, ids) | continuation


@endpoint
def unread_count(call: Call) -> Json:
    catalogue = Catalogue(call.client, listing=True)
    rows = np.flatnonzero(catalogue.unread)[::-1]
    feeds, last, counts = np.unique(catalogue.feeds[rows], return_index=True, return_counts=True)
    arrivals = catalogue.arrived[rows[last]]
    totals = {names.EVERYTHING: (0, 0)}
    for feed, count, newest in zip(feeds.tolist(), counts.tolist(), arrivals.tolist(), strict=True):
        streams = [names.feed(feed), names.EVERYTHING]
        if (followed := catalogue.holdings.feeds.get(feed)) and followed.folder:
            streams.append(names.label(followed.folder))
        for stream in streams:
            so_far = totals.get(stream, (0, 0))
            totals[stream] = so_far[0] + count, max(so_far[1], newest)
    for name, label in names.tag_labels(call.user).items():
        if (times := catalogue.arrived[catalogue.unread & catalogue.tagged(name)]).size:
            totals[label] = times.size, int(times.max())
    return {
        "max": totals[names.EVERYTHING][0],
        "unreadcounts": [
            {"id": stream, "count": count, "newestItemTimestampUsec": str(newest)}
            for stream, (count, newest) in totals.items()
        ],
    }


@endpoint
def edit_tag(call: Call) -> None:
    ids = _named(call)
    added, removed = ({names.stream(tag) for tag in call.all(side)} for side in "ar")
    if names.UNREAD in added:
        removed.add(names.READ)
    if names.READ in added and _client_is(call, "ReadYou"):
        # It sends back as read whatever it was once told is read, such as a pick that left and has returned.
        echoes = {PICK + pk for pk in call.user.picks.filter(returned=True).values_list("article", flat=True)}
        ids = [number for number in ids if number not in echoes]
    with transaction.atomic():
        for stream in sorted(added - removed):
            if stream in names.KINDS:
                mark(call.user, ids, names.KINDS[stream])
            else:
                tag(call.user, ids, names.tag(call.user, stream))
        for stream in sorted(removed):
            if stream in names.KINDS:
                unmark(call.user, ids, names.KINDS[stream])
            else:
                untag(call.user, ids, names.tag(call.user, stream))


@endpoint
def mark_all_as_read(call: Call) -> None:
    if not (stream := names.stream(call.one("s"))):
        raise Refusal("Name the stream to mark, as s.")
    catalogue = Catalogue(call.client)
    wanted = select(call.user, catalogue, [stream], [names.READ])
    if before := call.time("ts", end=True):
        wanted &= catalogue.arrived < before
    sweep(call.user, catalogue.ids[wanted].tolist())


def items(user: User, ids: list[int], offset: int = 0) -> Iterator[Json]:
    labels = cache(lambda: names.tag_labels(user))  # most pages have no tagged item
    for item in load(user, ids):
        yield {
            "id": f"{names.ITEM}{item.id + offset:016x}",
            # Fluent Reader rounds this to get its next `ot`, and rounding up would skip items.
            "crawlTimeMsec": str(item.arrived // SECOND * 1000),
            "timestampUsec": str(item.arrived),
            "published": item.published,
            "updated": item.published,
            "title": item.title,
            "author": item.author,
            "canonical": [{"href": item.link}],
            "alternate": [{"href": item.link, "type": "text/html"}],
            "summary": {"content": item.content},
            "enclosure": [{"href": url, "url": url, "type": kind} for url, kind in item.files.items()],
            "categories": [
                names.EVERYTHING,
                *([names.READ] if item.read else []),
                *(_TAGS[kind] for kind in item.kept),
                *([names.label(item.folder)] if item.folder else []),
                *(labels()[name] for name in item.tags if name in labels()),
            ],
            "origin": {"streamId": names.feed(item.feed), "title": item.feed_title, "htmlUrl": item.site},
        }


def _named(call: Call) -> list[int]:
    return list(dict.fromkeys(map(names.item_id, call.all("i"))))


def _client_is(call: Call, name: str) -> bool:
    return call.request.headers.get("User-Agent", "").startswith(name)


def _page(call: Call, stream: str, most: int) -> tuple[list[int], Json]:
    """A page goes on from the last item of the one before, so marking or fetching meanwhile skips nothing."""
    count, after = min(call.number("n") or DEFAULT_COUNT, most), call.number("c")
    catalogue = Catalogue(call.client, listing=not after)
    included = [names.stream(name) for name in [stream, *call.all("it")] if name]
    wanted = select(call.user, catalogue, included, [names.stream(name) for name in call.all("xt")])
    wanted &= catalogue.arrived >= call.time("ot")
    if before := call.time("nt", end=True):
        wanted &= catalogue.arrived < before
    ids, wanted = catalogue.ids[::-1], wanted[::-1]
    if stream == names.PICKS:  # in shelf order, for a client that takes only the first few
        ranked = np.array([PICK + pick.article_id for pick in catalogue.picks], np.int64)
        ids, wanted = ranked, np.isin(ranked, ids[wanted])
    if call.one("r") == "o":
        ids, wanted = ids[::-1], wanted[::-1]
    page, last = page_after(ids, wanted, after, count)
    return page, {"continuation": str(last)} if last else {}


def _contents(call: Call, stream: str, ids: list[int]) -> Json:
    found = list(items(call.user, ids, call.client.id_offset))
    if _client_is(call, "Google Reader Python Client"):  # which fails on any key but Miniflux's
        for item in found:
            for file in item["enclosure"]:
                del file["href"]
    return {"id": stream, "updated": int(time.time()), "items": found}
