"""What must agree for an entry and a stored article to be the same article.

No one field can be trusted: GUIDs rotate and repeat, links are shared, and titles, dates and text are edited.
"""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from datetime import datetime, time, timedelta
from typing import NamedTuple

Facts = dict[str, object]

# Strongest first. `own_x` is an x that no other article of the feed has. `upheaval` holds when no item
# has kept its GUID, as after a change of software; otherwise a new GUID deserves more belief.
RULES = [
    rule.split()
    for rule in (
        # Nothing changed but the GUID or the date.
        "guid link title date text",
        "own_guid link title text",
        "link title date text",
        "link title text undated",
        "own_link title text",
        # Edited, under a GUID that something else confirms.
        "own_guid own_link",
        "own_guid own_date",
        "own_guid link title",
        "own_guid link own_text",
        "own_guid title date",
        "own_guid title text",
        "own_guid title undated",
        "own_guid linkless undated",
        # Edited, with a GUID that is missing or shared.
        "guid link title date",
        "guid link own_date",
        "guid link date own_text",
        "guid link own_title undated",
        "guid own_link title",
        "guid own_link date",
        # Edited, with a new GUID.
        "own_link own_date",
        "own_link title date",
        "own_link date own_text",
        "own_link own_text undated",
        "own_link title imported",
        "own_link title undated upheaval",
        "link own_title date upheaval",
        # A feed that dates every item at the time of the fetch.
        "guid link title text upheaval",
        # Moved: a new GUID and a new link.
        "title own_date own_text",
        "title date text upheaval",
        "own_date own_text",
        "own_title own_date upheaval",
        "own_title own_text undated upheaval",
    )
]
SCHEME = re.compile(r"https?://(?:www\.)?", re.I)


class Marks(NamedTuple):
    guid: str
    link: str
    title: str
    date: datetime | None
    text: int


def marks(guid: str, link: str, title: str, date: datetime | None, fingerprint: int) -> Marks:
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
        if (link, title, date, text) in seen or (revised and _versions(twin, entry, len(uses) > 1)):
            found.add(place)
        seen.add((link, title, date, text))
    return found


def _versions(a: Marks, b: Marks, exceptional: bool) -> bool:
    """Whether two items with one GUID, link and title are one article. It takes two more signs."""
    close = bool(a.date and b.date and abs(a.date - b.date) <= timedelta(hours=1))
    alike = a.text == b.text or not (a.text and b.text)
    return bool(a.guid) + close + alike + exceptional >= 2


def shared(*groups: Sequence[Marks]) -> set[tuple[str, object]]:
    """The values that tell nothing, because two articles in one of the groups have them."""
    return {
        (field, value)
        for group in groups
        for field, values in zip(Marks._fields, zip(*group, strict=True), strict=False)
        for value, count in Counter(values).items()
        if count > 1
    }


def facts(article: Marks, common: set[tuple[str, object]], **circumstances: bool) -> Facts:
    """What the rules may ask about an article. A fact that is absent agrees with nothing."""
    found: Facts = {field: value for field, value in article._asdict().items() if value is not None}
    found |= {
        f"own_{field}": value for field, value in found.items() if value and (field, value) not in common
    }
    if not re.search("[/?#]", article.link):  # a home page
        found.pop("own_link", None)
    if article.date and article.date.time() == time():  # a day without a time
        found.pop("own_date", None)
    circumstances["linkless"] = not article.link
    return found | {name: True for name, holds in circumstances.items() if holds}


def pairs(entries: dict[int, Facts], articles: dict[int, Facts]) -> dict[int, int]:
    """The article, if any, that each entry is. Each is paired at most once, in linear time."""
    paired: dict[int, int] = {}
    entries, articles = dict(entries), dict(articles)
    for rule in RULES if articles else ():
        waiting: dict[tuple[object, ...], list[int]] = {}
        for number, key in _keys(articles, rule):
            waiting.setdefault(key, []).append(number)
        for number, key in _keys(entries, rule):
            if waiting.get(key):
                paired[number] = waiting[key].pop()
                del entries[number], articles[paired[number]]
    return paired


def _keys(group: dict[int, Facts], rule: list[str]) -> Iterable[tuple[int, tuple[object, ...]]]:
    keys = ((number, tuple(map(found.get, rule))) for number, found in group.items())
    return [(number, key) for number, key in keys if None not in key]
