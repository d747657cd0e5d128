"""Which of a feed's items are new, and which are articles already stored.

No one field can be trusted: GUIDs rotate and repeat, links are shared, and titles, dates and text are edited.
So an entry is a stored article when enough of their traits agree; `RULES` says what is enough.
"""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from datetime import datetime, time, timedelta
from time import thread_time
from typing import NamedTuple

from reader.parse import limits
from reader.parse.entries import Entry, Item
from reader.parse.feed import UNTITLED, clean_all

SCHEME = re.compile(r"https?://(?:www\.)?", re.I)

Facts = dict[str, object]
Values = set[tuple[str, object]]

# Each rule lists what must agree, strongest first. `own_x` is an x that no other article of the feed has.
# The other words are conditions:
#   undated      the entry has no date
#   linkless     neither has a link
#   imported     the article came from a file, not from this feed
#   lacks_guid   the entry has no GUID, and its feed gives articles different links
#   lacked_guid  the same of the article
#   some_kept    some item of the feed is unchanged, or has kept its GUID, link and title
#   none_kept    no item has, so a new GUID is no sign of a new article
#   moved        no item has, yet most titles and texts are known: the site has a new address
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
        "own_guid own_text some_kept",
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
        "own_link own_text some_kept",
        "own_link title imported",
        "own_link undated imported",
        "own_link title undated none_kept",
        "link own_title date none_kept",
        # A feed that dates every item at the time of the fetch.
        "guid link title text none_kept",
        # Moved: a new GUID and a new link.
        "title own_date own_text",
        "title date text none_kept",
        "own_date own_text",
        "own_title own_date",
        "own_title own_text undated none_kept",
        "own_title own_text moved",
        "own_title text undated moved",
        # Another reader dropped the GUID, and kept an earlier title and date or misread them.
        "own_link imported lacks_guid",
        "own_link imported lacked_guid",
    )
]


class Traits(NamedTuple):
    """The five values by which an article is told from others."""

    guid: str
    link: str
    title: str
    date: datetime | None
    text: int  # the fingerprint


class Known(NamedTuple):
    """A stored article. All but `id` are its entry's fields, as last returned by `reconcile`."""

    id: int
    guid: str
    link: str
    title: str
    published: datetime
    digest: int  # 0 for an article that came from elsewhere, such as an import
    fingerprint: int  # likewise
    purged: bool = False  # if so, it is returned as edited whenever it is listed, to get its text back


class Reconciled(NamedTuple):
    new: list[Entry]  # in the feed's order; here and in `edited`, `published` is never None
    edited: list[tuple[int, Entry]]
    listed: set[int]  # the known articles that the feed still lists


def reconcile(items: Sequence[Item], known: Iterable[Known], now: datetime) -> Reconciled:
    """Raises OverLimit. An article's date never moves forward, and is never after it was first seen."""
    stored = {article.id: article for article in known}
    by_digest = {article.digest: article for article in stored.values()}
    distinct = {item.digest: item for item in items}
    unchanged = [by_digest[digest] for digest in distinct if digest in by_digest]
    changes = Reconciled([], [], {article.id for article in unchanged})
    for entry in _cleaned(distinct[article.digest] for article in unchanged if article.purged):
        article = by_digest[entry.digest]
        changes.edited.append((article.id, replace(entry, published=article.published)))
    entries = _cleaned(item for digest, item in distinct.items() if digest not in by_digest)
    if not entries:
        return changes

    old = {article.id: _traits_of(article) for article in stored.values()}
    # An unchanged item is cleaned only if it may have been listed a second time.
    titles = {entry.title for entry in entries}
    namesakes = _cleaned(distinct[article.digest] for article in unchanged if article.title in titles)
    others = [old[article.id] for article in unchanged if article.title not in titles]
    again = _repeats([_traits_of(entry) for entry in namesakes + entries], others)
    entries = [entry for place, entry in enumerate(entries, len(namesakes)) if place not in again]

    imported = {article.id for article in stored.values() if not article.digest}
    paired = pairs([_traits_of(entry) for entry in entries], old, changes.listed, imported)
    for number, entry in enumerate(entries):
        latest = stored[paired[number]].published if number in paired else now
        if not entry.published or entry.published > latest:
            entry = replace(entry, published=latest)
        if number in paired:
            changes.edited.append((paired[number], entry))
        else:
            changes.new.append(entry)
    changes.listed.update(paired.values())
    return changes


def among_uploads(new: list[Entry], shared: list[Known], uploads: list[Known]) -> dict[int, int]:
    """The id of the article that one reader has uploaded already, by the new entry's place."""
    if not new:
        return {}
    known = {article.id: _traits_of(article) for article in shared + uploads}
    return pairs([_traits_of(entry) for entry in new], known, {article.id for article in shared}, set(known))


def _cleaned(items: Iterable[Item]) -> list[Entry]:
    start, size, entries = thread_time(), 0, []
    for entry in clean_all(items):
        entries.append(entry)
        limits.CLEAN_CHARACTERS.check(size := size + len(entry.content))
        limits.SECONDS.check(thread_time() - start)
    return [entry for entry in entries if not _blank(entry)]


def _traits_of(article: Entry | Known) -> Traits:
    return traits(article.guid, article.link, article.title, article.published, article.fingerprint)


def _blank(entry: Entry) -> bool:
    return not (entry.guid or entry.link or entry.published or entry.fingerprint) and entry.title == UNTITLED


def traits(guid: str, link: str, title: str, date: datetime | None, fingerprint: int) -> Traits:
    page, _, place = guid.rpartition("#")
    if page and page == link and place.isdecimal() and len(place) < 3:
        guid = link  # the BBC adds the item's place in the list, which changes
    return Traits(_bare(guid), _bare(link), title, date, fingerprint)


def _bare(address: str) -> str:
    scheme = SCHEME.match(address)
    return address[scheme.end() :].rstrip("/") if scheme else address


def _repeats(entries: list[Traits], others: list[Traits]) -> set[int]:
    """The places of the entries that list an earlier one again. `others` is the rest of the feed."""
    uses = Counter((article.guid, article.link) for article in entries + others)
    seen: set[tuple[object, ...]] = set()
    earlier: dict[tuple[str, str, str], Traits] = {}
    found = set()
    for place, entry in enumerate(entries):
        guid, link, title, date, text = entry
        twin = earlier.setdefault((guid, link, title), entry)
        # A GUID and link that are used more than twice are placeholders, not one article in two versions.
        revised = twin is not entry and (guid or link) and uses[guid, link] == 2
        # One article may be linked once from each of its sections.
        copies = {(name, title, date, text) for name in (link, guid if guid and text else link)}
        if copies & seen or (revised and _are_versions(twin, entry, len(uses) > 1)):
            found.add(place)
        seen |= copies
    return found


def _are_versions(a: Traits, b: Traits, others_differ: bool) -> bool:
    """Whether two items with one GUID, link and title are one article. Two more signs must agree: there
    is a GUID, the dates are close, the texts are alike, or other items have another GUID or link."""
    close = bool(a.date and b.date and abs(a.date - b.date) <= timedelta(hours=1))
    alike = a.text == b.text or not (a.text and b.text)
    return bool(a.guid) + close + alike + others_differ >= 2


def pairs(
    entries: list[Traits], known: dict[int, Traits], unchanged: set[int], imported: set[int]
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

    guid_link_title = {
        (a.guid, a.link, a.title) for a in related.values() if a.guid and ("guid", a.guid) not in common
    }
    none_kept = not unchanged and guid_link_title.isdisjoint((e.guid, e.link, e.title) for e in entries)
    # One known title and text may be a weekly column. If most are known, the site has moved.
    familiar = {(a.title, a.text) for a in related.values()} & {(e.title, e.text) for e in entries}
    moved = none_kept and len(familiar) > max(1, min(len(entries), len(known)) / 2)

    # Rules match on equal values, so a condition about one side is set to True on the other.
    feed = {"none_kept": none_kept, "some_kept": not none_kept, "moved": moved}
    varied = len({each.link for each in (*entries, *known.values())}) > 1

    def of_entry(entry: Traits) -> Facts:
        guids = {"lacks_guid": varied and not entry.guid, "lacked_guid": True}
        return _facts(entry, common, undated=not entry.date, imported=True, **guids, **feed)

    def of_article(number: int, article: Traits) -> Facts:
        guids = {"lacks_guid": True, "lacked_guid": varied and not article.guid}
        return _facts(article, common, undated=True, imported=number in imported, **guids, **feed)

    return _match(
        {n: of_entry(e) for n, e in enumerate(entries)}, {n: of_article(n, a) for n, a in related.items()}
    )


def _shared(group: list[Traits]) -> Values:
    counts = Counter(value for article in group for value in zip(Traits._fields, article, strict=True))
    return {value for value, count in counts.items() if count > 1}


def _facts(article: Traits, common: Values, **conditions: bool) -> Facts:
    """What the rules may ask about an article. A fact that is absent agrees with nothing."""
    facts: Facts = {field: value for field, value in article._asdict().items() if value is not None}
    facts |= {
        f"own_{field}": value for field, value in facts.items() if value and (field, value) not in common
    }
    if not re.search("[/?#]", article.link):  # a home page
        facts.pop("own_link", None)
    if article.date and article.date.time() == time():  # a day without a time
        facts.pop("own_date", None)
    conditions["linkless"] = not article.link
    return facts | {name: True for name, holds in conditions.items() if holds}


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
