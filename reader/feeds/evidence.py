"""What must agree for an entry and a stored article to be the same article.

No one field can be trusted: GUIDs rotate and repeat, links are shared, and titles, dates and text are edited.
"""

import re
from collections import Counter
from datetime import time

from reader.feeds.marks import Marks

Facts = dict[str, object]
Values = set[tuple[str, object]]

# Strongest first. `own_x` is an x that no other article of the feed has. See `pairs` for the circumstances.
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
        "own_guid own_text calm",
        # Edited, with a GUID that is missing or shared.
        "guid link title date",
        "guid link own_date",
        "guid link date own_text",
        "guid link own_title undated",
        "guid link own_text undated",
        "guid own_link title",
        "guid own_link date",
        # Edited, with a new GUID.
        "own_link own_date",
        "own_link title date",
        "own_link date own_text",
        "own_link own_text undated",
        "own_link own_text calm",
        "own_link title imported",
        "own_link title undated upheaval",
        "link own_title date upheaval",
        # A feed that dates every item at the time of the fetch.
        "guid link title text upheaval",
        # Moved: a new GUID and a new link.
        "title own_date own_text",
        "title date text upheaval",
        "own_date own_text",
        "own_title own_date",
        "own_title own_text undated upheaval",
        "own_title own_text moved",
        "own_title text undated moved",
    )
]


def pairs(
    entries: list[Marks], known: dict[int, Marks], unchanged: set[int], imported: set[int]
) -> dict[int, int]:
    """The id of the known article that each entry is, by the entry's place. Takes linear time."""
    # Every rule needs one of these four to agree, and most old articles share none with an entry.
    values = {
        value for entry in entries for value in (entry.guid, entry.link, entry.title, entry.text) if value
    }
    related = {
        n: article for n, article in known.items() if n not in unchanged and not values.isdisjoint(article)
    }
    if not related:
        return {}
    common = _shared(list(known.values())) | _shared(entries + [known[n] for n in unchanged])

    # While some items keep their GUIDs, a new GUID deserves belief. In an upheaval, none does.
    steady = {
        (a.guid, a.link, a.title) for a in related.values() if a.guid and ("guid", a.guid) not in common
    }
    upheaval = not unchanged and steady.isdisjoint((e.guid, e.link, e.title) for e in entries)
    # One familiar title and text may be a regular feature; a feed full of them has moved.
    familiar = {(a.title, a.text) for a in related.values()} & {(e.title, e.text) for e in entries}
    moved = upheaval and len(familiar) > max(1, min(len(entries), len(known)) / 2)

    # A circumstance of one side is always true of the other, so that the two can agree on it.
    feed = {"upheaval": upheaval, "calm": not upheaval, "moved": moved}
    return _match(
        {n: _facts(e, common, undated=not e.date, imported=True, **feed) for n, e in enumerate(entries)},
        {n: _facts(a, common, undated=True, imported=n in imported, **feed) for n, a in related.items()},
    )


def _shared(group: list[Marks]) -> Values:
    counts = Counter(value for article in group for value in zip(Marks._fields, article, strict=True))
    return {value for value, count in counts.items() if count > 1}


def _facts(article: Marks, common: Values, **circumstances: bool) -> Facts:
    """What the rules may ask about an article. A fact that is absent agrees with nothing."""
    facts: Facts = {field: value for field, value in article._asdict().items() if value is not None}
    facts |= {
        f"own_{field}": value for field, value in facts.items() if value and (field, value) not in common
    }
    if not re.search("[/?#]", article.link):  # a home page
        facts.pop("own_link", None)
    if article.date and article.date.time() == time():  # a day without a time
        facts.pop("own_date", None)
    circumstances["linkless"] = not article.link
    return facts | {name: True for name, holds in circumstances.items() if holds}


def _match(entries: dict[int, Facts], articles: dict[int, Facts]) -> dict[int, int]:
    paired: dict[int, int] = {}
    for rule in RULES:
        waiting: dict[tuple[object, ...], list[int]] = {}
        for number, key in _keys(articles, rule):
            waiting.setdefault(key, []).append(number)
        for number, key in _keys(entries, rule):
            if waiting.get(key):
                paired[number] = waiting[key].pop()
                del entries[number], articles[paired[number]]
    return paired


def _keys(group: dict[int, Facts], rule: list[str]) -> list[tuple[int, tuple[object, ...]]]:
    keys = ((number, tuple(map(facts.get, rule))) for number, facts in group.items())
    return [(number, key) for number, key in keys if None not in key]
