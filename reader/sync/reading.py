"""The calls that list and count items."""

import time

import numpy as np

from reader.models import Article
from reader.sync import names, picks
from reader.sync.calls import Call, Json, endpoint
from reader.sync.items import items
from reader.sync.streams import Selection

DEFAULT_COUNT = 20
MOST_IDS = 200_000
MOST_CONTENTS = 1000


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
    state = call.state
    rows = np.flatnonzero(state.unread)[::-1]
    feeds, last, counts = np.unique(
        state.corpus.articles["feed"][rows], return_index=True, return_counts=True
    )
    arrivals = dict(
        Article.objects.filter(pk__in=state.corpus.ids[rows[last]].tolist()).values_list("feed", "first_seen")
    )

    totals: dict[str, tuple[int, int]] = {names.EVERYTHING: (0, 0)}

    def add(stream: str, count: int, newest: int) -> None:
        so_far = totals.get(stream, (0, 0))
        totals[stream] = so_far[0] + count, max(so_far[1], newest)

    for feed, count in zip(feeds.tolist(), counts.tolist(), strict=True):
        folder = state.feeds[feed].folder
        for stream in [f"feed/{feed}", names.EVERYTHING] + [names.LABEL + folder] * bool(folder):
            add(stream, count, names.microseconds(arrivals.get(feed, state.now)))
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
    if (
        after and (found := np.flatnonzero(ids == after)).size
    ):  # if it has gone, starting again misses nothing
        wanted[: found[0] + 1] = False
    page = ids[wanted][: count + 1].tolist()
    return page[:count], {"continuation": str(page[count - 1])} if len(page) > count else {}


def _contents(call: Call, stream: str, ids: list[int]) -> Json:
    return {"id": stream, "updated": int(time.time()), "items": list(items(call.user, ids))}
