"""The Fever API. It has one address, and each parameter that is present adds its part to the answer."""

import re
import zlib
from datetime import timedelta
from functools import cached_property

import numpy as np
from django.db.models import Max
from django.http import HttpRequest, HttpResponse
from django.utils import timezone
from django.utils.html import format_html_join

from reader import kinds
from reader.articles.query import of_kinds
from reader.errors import Refusal
from reader.ranking.cache import holdings_of
from reader.sync import items
from reader.sync.catalogue import Catalogue, Source, sources
from reader.sync.clients import client_with_key
from reader.sync.fever.links import hot_stories
from reader.sync.requests import Call, Json, as_json, home, sessionless

VERSION = 3
PAGE = 50
# An item's id is the number of its arrival plus this. Readrops compares ids as text, so all have ten digits.
FIRST_ID = 10**9
NO_FOLDER = "Feeds"  # Read You fails on a feed that is in no group
RECENTLY = timedelta(minutes=10)
NORMAL_TEMPERATURE = 98.6


@sessionless
def answer(request: HttpRequest) -> HttpResponse:
    if not (client := client_with_key((request.POST or request.GET).get("api_key", ""))):
        return as_json({"api_version": VERSION, "auth": 0})
    call = FeverCall(request, client)
    refreshed = call.user.subscriptions.aggregate(at=Max("feed__fetched_at"))["at"]
    body = {
        "api_version": VERSION,
        "auth": 1,
        "last_refreshed_on_time": int(refreshed.timestamp()) if refreshed else 0,
    }
    try:
        changed = _write(call)
        for name, part in _PARTS.items():
            if call.all(name) or name in changed:
                body |= part(call)
    except Refusal as refusal:
        return as_json(body | {"error": str(refusal)}, 400)
    return as_json(body)


class FeverCall(Call):
    @cached_property
    def catalogue(self) -> Catalogue:
        """As it is after the call's writes."""
        follows_up = any(map(self.all, ("mark", "unread_recently_read", "with_ids")))
        return Catalogue(self.client, listing=not follows_up)

    @cached_property
    def ids(self) -> np.ndarray:
        return self.catalogue.numbers + FIRST_ID

    @cached_property
    def listed(self) -> np.ndarray:
        return (self.catalogue.numbers > 0) & ~self.catalogue.muted

    @cached_property
    def sources(self) -> list[Source]:
        return sources(self.client, home(self.request))

    def numbers(self, name: str) -> list[int]:
        found = [each.strip() for each in self.one(name).split(",") if each.strip()]
        if not all(re.fullmatch("-?[0-9]{1,18}", each) for each in found):
            raise Refusal(f"{name} must be numbers with commas between them.")
        return list(map(int, found))

    def feeds_in(self, groups: list[int]) -> list[int]:
        """Group 0 is Fever's Kindling, which holds every feed."""
        wanted = set(groups)
        return [each.id for each in self.sources if wanted & {0, _group_id(each)}]

    def joined(self, wanted: np.ndarray) -> str:
        return ",".join(map(str, self.ids[wanted & self.listed].tolist()))


def _write(call: FeverCall) -> set[str]:
    """Returns the parts that it may have changed."""
    changed = set()
    if call.one("unread_recently_read") == "1":
        events = holdings_of(call.user).events
        recent = of_kinds(events, *kinds.READ) & (events["at"] >= (timezone.now() - RECENTLY).timestamp())
        items.unmark(call.user, events["article"][recent].tolist(), "read")
        changed.add("unread_item_ids")
    if not (what := call.one("mark")):
        return changed
    state, ids = call.one("as"), call.numbers("id")
    kind = state.removeprefix("un")
    if what == "item" and kind in ("read", "saved"):
        arrivals = call.user.arrivals.filter(pk__in=[pk - FIRST_ID for pk in ids])
        found = list(arrivals.values_list("item", flat=True))
    elif what in ("feed", "group") and kind == "read":
        catalogue = Catalogue(call.client)
        wanted = np.isin(catalogue.feeds, ids if what == "feed" else call.feeds_in(ids)) & ~catalogue.muted
        if before := call.time("before", end=True):
            wanted &= catalogue.arrived < before
        found = catalogue.ids[wanted & (catalogue.unread == (state == "read"))].tolist()
    else:
        raise Refusal("Mark an item as read, unread, saved or unsaved, or a feed or group as read or unread.")
    if state != kind:
        items.unmark(call.user, found, kind)
    elif what == "item":
        items.mark(call.user, found, kind)
    else:
        items.sweep(call.user, found)
    return changed | {"saved_item_ids" if kind == "saved" else "unread_item_ids"}


def _group_id(source: Source) -> int:
    """Folders have only names. Apps keep an id in 31 bits, and 0 is taken."""
    return zlib.crc32((source.folder or NO_FOLDER).encode()) % (2**31 - 1) + 1


def _feeds_groups(call: FeverCall) -> Json:
    groups: dict[int, list[str]] = {}
    for each in call.sources:
        groups.setdefault(_group_id(each), []).append(str(each.id))
    return {"feeds_groups": [{"group_id": pk, "feed_ids": ",".join(feeds)} for pk, feeds in groups.items()]}


def _groups(call: FeverCall) -> Json:
    titles = {_group_id(each): each.folder or NO_FOLDER for each in call.sources}
    return {"groups": [{"id": pk, "title": title} for pk, title in titles.items()]} | _feeds_groups(call)


def _feeds(call: FeverCall) -> Json:
    feeds = [
        {
            "id": each.id,
            "favicon_id": 0,
            "title": items.inert(each.title),
            "url": each.url,
            "site_url": each.site,
            "is_spark": 0,
            "last_updated_on_time": each.fetched,
        }
        for each in call.sources
    ]
    return {"feeds": feeds} | _feeds_groups(call)


def _items(call: FeverCall) -> Json:
    wanted = call.listed
    if call.one("feed_ids") or call.one("group_ids"):  # FreshRSS's additions
        feeds = call.numbers("feed_ids") + call.feeds_in(call.numbers("group_ids"))
        wanted = wanted & np.isin(call.catalogue.feeds, feeds)
    if call.all("with_ids"):
        rows = np.flatnonzero(wanted & np.isin(call.ids, call.numbers("with_ids")))
    elif call.all("max_id") and not call.number("since_id"):
        rows = np.flatnonzero(wanted & (call.ids < (call.number("max_id") or np.inf)))[::-1]
    else:
        rows = np.flatnonzero(wanted & (call.ids > call.number("since_id")))
    found = [
        {
            "id": pk,
            "feed_id": item.feed,
            "title": item.title,
            "author": item.author,
            # Fever has no place for files.
            "html": item.content + format_html_join("", '<p><a href="{0}">{0}</a></p>', zip(item.files)),
            "url": item.link,
            "is_saved": int("saved" in item.kept),
            "is_read": int(item.read),
            "created_on_time": item.published,
        }
        for pk, item in _load(call, rows[:PAGE]).items()
    ]
    return {"total_items": int(call.listed.sum()), "items": found}


def _links(call: FeverCall) -> Json:
    stories = hot_stories(call.catalogue, call.listed, call.number("offset"), call.number("range") or 7)
    page = stories[max(call.number("page") - 1, 0) * PAGE :][:PAGE]
    firsts = _load(call, np.array([story.rows[0] for story in page], np.int64))
    links = [
        {
            "id": pk,
            "feed_id": item.feed,
            "item_id": pk,
            "temperature": round(NORMAL_TEMPERATURE + story.feeds, 1),
            "is_item": 1,
            "is_local": 1,
            "is_saved": int("saved" in item.kept),
            "title": item.title,
            "url": item.link,
            "item_ids": ",".join(map(str, call.ids[story.rows].tolist())),
        }
        for story in page
        if (item := firsts.get(pk := int(call.ids[story.rows[0]])))
    ]
    return {"links": links}


def _load(call: FeverCall, rows: np.ndarray) -> dict[int, items.Item]:
    """By the ids that Fever gives them."""
    ids = dict(zip(call.catalogue.ids[rows].tolist(), call.ids[rows].tolist(), strict=True))
    return {ids[item.id]: item for item in items.load(call.user, list(ids))}


_PARTS = {
    "groups": _groups,
    "feeds": _feeds,
    "favicons": lambda call: {"favicons": []},  # Whyshelf stores only their addresses
    "items": _items,
    "links": _links,
    "unread_item_ids": lambda call: {"unread_item_ids": call.joined(call.catalogue.unread)},
    "saved_item_ids": lambda call: {"saved_item_ids": call.joined(call.catalogue.marked("saved"))},
}
