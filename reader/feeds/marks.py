"""The five marks by which an article is told from others, and how they reveal an item listed twice."""

import re
from collections import Counter
from datetime import datetime, timedelta
from typing import NamedTuple

SCHEME = re.compile(r"https?://(?:www\.)?", re.I)


class Marks(NamedTuple):
    guid: str
    link: str
    title: str
    date: datetime | None
    text: int


def marks(guid: str, link: str, title: str, date: datetime | None, fingerprint: int) -> Marks:
    page, _, place = guid.rpartition("#")
    if page and page == link and place.isdecimal() and len(place) < 3:
        guid = link  # the BBC adds the item's place in the list, which changes
    return Marks(_bare(guid), _bare(link), title, date, fingerprint)


def _bare(address: str) -> str:
    scheme = SCHEME.match(address)
    return address[scheme.end() :].rstrip("/") if scheme else address


def repeats(entries: list[Marks], others: list[Marks]) -> set[int]:
    """The places of the entries that list an earlier one again. `others` is the rest of the feed."""
    uses = Counter((article.guid, article.link) for article in entries + others)
    seen: set[tuple[object, ...]] = set()
    earlier: dict[tuple[str, str, str], Marks] = {}
    found = set()
    for place, entry in enumerate(entries):
        guid, link, title, date, text = entry
        twin = earlier.setdefault((guid, link, title), entry)
        # A GUID and link that are used more than twice are placeholders, not one article in two versions.
        revised = twin is not entry and (guid or link) and uses[guid, link] == 2
        # One article may be linked once from each of its sections.
        copies = {(name, title, date, text) for name in (link, guid if guid and text else link)}
        if copies & seen or (revised and _versions(twin, entry, len(uses) > 1)):
            found.add(place)
        seen |= copies
    return found


def _versions(a: Marks, b: Marks, exceptional: bool) -> bool:
    """Whether two items with one GUID, link and title are one article. It takes two more signs."""
    close = bool(a.date and b.date and abs(a.date - b.date) <= timedelta(hours=1))
    alike = a.text == b.text or not (a.text and b.text)
    return bool(a.guid) + close + alike + exceptional >= 2
