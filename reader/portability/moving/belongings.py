"""All that a file or a server has given, kept on disk by feed until the whole of it has been read."""

import pickle
import tempfile
from array import array
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache
from typing import Self

from django.conf import settings

from reader.errors import Refusal
from reader.fetch.address import tidy
from reader.models.feeds import STARRED_ELSEWHERE
from reader.parse.opml import Outline
from reader.portability.moving.items import Item, Origin

MAX_ITEMS = 500_000
MAX_FEEDS = 20_000
MAX_BYTES = 5_000_000_000


Progress = Callable[[str, int, int], None]  # the step, and how many of how many are done


class Belongings:
    def __init__(self) -> None:
        self.outlines: list[Outline] | None = None  # None: there was no list of feeds
        self.origins: dict[str, Origin] = {}  # by address, like `places`
        self.places: dict[str, array[int]] = {}  # where each of the feed's items is in the spool
        self.passed_over: list[str] = []  # files in a zip
        self.count = 0
        self._spool = tempfile.TemporaryFile(dir=settings.DATA_DIR)  # noqa: SIM115  # /tmp may be in memory
        self._address = lru_cache(1000)(address_of)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self._spool.close()

    def add(self, items: Iterable[Item]) -> None:
        for item in items:
            self.count += 1
            self.put(self._address(item.origin.url), item)
            if self.count > MAX_ITEMS or len(self.places) > MAX_FEEDS or self._spool.tell() > MAX_BYTES:
                raise Refusal(
                    f"There is more than the limit of {MAX_ITEMS:,} articles, {MAX_FEEDS:,} feeds"
                    f" or {MAX_BYTES // 10**9} GB."
                )

    def put(self, url: str, item: Item) -> None:
        self.origins.setdefault(
            url, Origin(title="Starred elsewhere") if url == STARRED_ELSEWHERE else item.origin
        )
        self.places.setdefault(url, array("q")).append(self._spool.seek(0, 2))
        pickle.dump(item, self._spool)

    def items(self, places: Iterable[int]) -> Iterator[Item]:
        for place in places:
            self._spool.seek(place)
            yield pickle.load(self._spool)

    def readdress(self, old: str, new: str) -> None:
        if old != new:
            self.origins.setdefault(new, self.origins[old])
            self.places.setdefault(new, array("q")).extend(self.places.pop(old))


def address_of(written: str) -> str:
    try:
        return tidy(written)
    except Refusal:
        return STARRED_ELSEWHERE
