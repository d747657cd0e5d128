"""The buttons on a term (less, more, mute, reset and pin), and the controls over a whole profile."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import partial
from itertools import chain
from typing import NamedTuple

import numpy as np
from django.db import transaction
from django.utils import timezone

from reader.articles import events
from reader.articles.finding import Finder
from reader.articles.query import EVERYTHING, Scope
from reader.articles.syntax import parse, spelled_key
from reader.errors import Refusal
from reader.kinds import LARGEST_FACTOR, innermost, is_key, kind_of
from reader.models import Adjustment, Event, Mute, User
from reader.models.outdating import changing
from reader.ranking.cache import cache_of
from reader.ranking.halving import STEP, Halved, halve
from reader.ranking.shelf import CurrentShelf
from reader.ranking.snapshot import Snapshot
from reader.ranking.wording import Wording

ACTIONS = ("less", "more", "mute", "reset", "pin")
FEATURES = "a subject, feed, outlet, author, topic, keyword, phrase or query"

_ADDRESS = re.compile(r"(https?://|www\.)[^\s/]+\.\S+|[^\s/]+\.[a-z]+/\S*")

Value = float | str | None


class Change(NamedTuple):
    """What a press did to one adjustment or one mute. None stands for its absence."""

    key: str
    folder: str | None  # of a mute; None for an adjustment
    before: Value  # an adjustment's value, or a mute's end in ISO 8601 ("" for never)
    after: Value


@dataclass(frozen=True)
class Taught:
    message: str
    changes: list[Change]  # none for the second half of a double click
    lowered: int | None = None  # the article whose card was put down with it


def teach(
    user: User,
    key: str,
    action: str,
    *,
    press: str = "",
    article: int | None = None,
    scope: Scope = EVERYTHING,
    on_page: Sequence[int] = (),
    folder: str = "",
    until: datetime | None = None,
) -> Taught:
    """`press` tells one click from another, on the card of `article` in a shelf of this `scope`.

    `on_page` are the cards of that front page as the reader has it. `folder` and `until` narrow a mute.
    """
    if action not in ACTIONS:
        raise Refusal(f"“{action[:20]}” is not one of {', '.join(ACTIONS)}.")
    current = CurrentShelf(user)
    snapshot, key = current.snapshot, checked(current.snapshot, key)
    if action == "pin":
        if not kind_of(key).feature:
            raise Refusal(f"Only {FEATURES} can be a must-read.")
        key = f"pin:{key}"
    elif key.startswith("pin:") and key not in snapshot.adjustments:
        raise Refusal("That is not one of your must-reads.")
    kind, wording = kind_of(key), Wording(snapshot, [key])
    message, press = _message(wording, key, action), press and f"{action} {article} {press}"[:64]
    repeated = Adjustment.objects.filter(user=user, key=key, press=press).exclude(press="")
    if repeated.exists():
        return Taught(message, [])
    learned = float(snapshot.profile.weights[snapshot.corpus.feature(key)]) if kind.feature else 1
    lowered, halved = None, None
    if action == "less" and article and (kind.feature or kind.counted or key == "taste"):
        rows = snapshot.corpus.rows([article])
        if current.ranking.ranks[rows].any() and not snapshot.marked("lowered")[rows].any():
            events.record(user, lowered := article, "lowered")
    if action == "less" and (kind.feature or kind.counted):
        coming = CurrentShelf(user, wait_for_refresh=False).snapshot.next_version()
        standing = np.setdiff1d(on_page, snapshot.corpus.ids[snapshot.marked("lowered")]).tolist()
        halved = halve(current.ranking, coming, scope, key, snapshot.adjustments.get(key, learned), standing)
        message = _with_numbers(message, halved, scope)
    if kind.of in ("words", "query") and not snapshot.rows_with(key).size:
        message += " You have none so far."
    with changing(user.pk) as version:
        if repeated.exists():
            return Taught(message, [])
        if action == "reset":
            keys = [key, "age"] if key == "freshness" else [key]  # the profile sets the two together
            changes = [Change(k, place, old, None) for k in keys for place, old in _settings(user, k).items()]
            message += (
                " They are no longer muted." if any(each.folder is not None for each in changes) else ""
            )
        elif action == "mute" and kind.feature:
            changes = [Change(key, folder, _settings(user, key).get(folder), _end(until))]
        else:
            old = _settings(user, key).get(None)  # read again, as another press may have come between
            value = halved.value if halved else _pressed(key, action, learned if old is None else float(old))
            changes = [Change(key, None, old, value)]
            if key == "freshness" and value and snapshot.adjustments.get("age") == 0:
                changes.append(Change("age", None, 0, value))
        for change in changes:
            _put(user, change.key, change.folder, change.after, press)
        if halved and halved.ranking.snapshot.version == version:  # so nothing else has changed meanwhile
            transaction.on_commit(partial(cache_of(user.pk).adopt, halved.ranking))
    return Taught(message, changes, lowered)


def adjust(user: User, values: Mapping[str, float | None]) -> list[Change]:
    with changing(user.pk):
        changes = [Change(key, None, _settings(user, key).get(None), value) for key, value in values.items()]
        for key, value in values.items():
            _put(user, key, None, value)
    return changes


def unmute(user: User, mute: Mute) -> list[Change]:
    with changing(user.pk):
        mute.delete()
    return [Change(mute.key, mute.folder, _end(mute.until), None)]


def undo(user: User, changes: list[Change]) -> bool:
    """Whatever has been changed again since stays as it is. Returns whether anything was undone."""
    with changing(user.pk):
        standing = [each for each in changes if _settings(user, each.key).get(each.folder) == each.after]
        for change in standing:
            _put(user, change.key, change.folder, change.before)
    return bool(standing)


def forget_everything(user: User) -> None:
    """Articles stay read and saved, and mutes stay in force, but nothing that was taught counts."""
    with changing(user.pk) as version:
        Event.ever.filter(user=user, teaches=True).update(teaches=False, version=version)
        Event.objects.filter(user=user, kind="lowered").update(withdrawn=timezone.now(), version=version)
        Adjustment.objects.filter(user=user).delete()


def _pressed(key: str, action: str, value: float) -> float:
    if kind_of(key).feature:
        return max(value, 0) + STEP
    if action in ("pin", "mute"):
        return float(action == "pin")
    if (action == "less") != kind_of(key).penalty:
        return value / 2
    return min(max(value, 0) * 2 or STEP, LARGEST_FACTOR)


def _with_numbers(message: str, halved: Halved, scope: Scope) -> str:
    if not halved.was:
        return message
    page = f"your top {halved.page}" if scope == EVERYTHING else f"the top {halved.page} here"
    if halved.now < halved.was:
        numbers = f"{halved.now or 'none'} of {page}, down from {halved.was}"
    else:
        numbers = f"still {halved.now} of {page}"
    return f"{message[:-1]}: {numbers}{', as there is little else to show' * halved.cornered}."


def _settings(user: User, key: str) -> dict[str | None, Value]:
    """The key's adjustment under None, and its mutes by folder."""
    values = Adjustment.objects.filter(user=user, key=key).values_list("value", flat=True)
    mutes = Mute.objects.filter(user=user, key=key).values_list("folder", "until")
    return dict([*((None, value) for value in values), *((folder, _end(until)) for folder, until in mutes)])


def _put(user: User, key: str, folder: str | None, value: Value, press: str = "") -> None:
    if folder is None:
        Adjustment.objects.filter(user=user, key=key).delete()
        if value is not None:
            Adjustment.objects.create(user=user, key=key, value=value, press=press)
    else:
        Mute.objects.filter(user=user, key=key, folder=folder).delete()
        if value is not None:
            Mute.objects.create(user=user, key=key, folder=folder, until=str(value) or None)


def _end(until: datetime | None) -> str:
    return until.astimezone(UTC).isoformat() if until else ""


def _message(wording: Wording, key: str, action: str) -> str:
    kind = kind_of(key)
    if action == "pin":
        return f"{wording.label(key)}."
    if action == "reset" and key.startswith("pin:"):
        return f"Articles {wording.articles(key)} are no longer must-reads."
    verbs = {"less": "Fewer", "more": "More"}
    if kind.articles:
        verbs |= {
            "mute": "Hiding" if kind.feature else "No weight on",
            "reset": "Back to what was learned of",
        }
        return f"{verbs[action]} articles {wording.articles(key)}."
    if kind.fewer and action in verbs:
        return f"{verbs[action]} {kind.fewer}."
    amount = {"less": "Less", "more": "More", "mute": "No", "reset": "The usual"}[action]
    return f"{amount} weight on {kind.name or wording.chip(key)}."


def checked(snapshot: Snapshot, key: str) -> str:
    key = spelled_key(key)
    if not is_key(key) or not kind_of(key).button:
        raise Refusal(
            f"“{key[:60]}” is not a term's key. Keys look like kw:telescope, source:14 or freshness."
        )
    if key in snapshot.adjustments or any(mute.key == key for mute in snapshot.mutes):
        return key
    kind, rest = kind_of(inner := innermost(key)), inner.partition(":")[2]
    if kind.of == "query":
        Finder(snapshot).mask(parse(rest).tree)  # which refuses a pattern that is too slow
    if kind.of == "feed" and int(rest) not in snapshot.feeds and not snapshot.corpus.feature(inner):
        raise Refusal(f"You do not follow a feed numbered {rest}.")
    if kind.of == "article" and int(rest) not in snapshot.events["article"]:
        raise Refusal(f"Article {rest} is not in your history.")
    return key


def key_for(snapshot: Snapshot, text: str) -> str:
    """The key for typed words: the feed, site, subject or keyword that they name, or else a phrase.

    Anything that uses the query language is a query.
    """
    from reader.text.features import keywords

    words = " ".join(text.strip('"“” ').lower().split())
    feeds = [f"source:{pk}" for pk, followed in snapshot.feeds.items() if followed.title.lower() == words]
    if not feeds and (parse(text).doubt or not parse(text).plain):
        return checked(snapshot, f"query:{text}")
    if not any(letter.isalnum() for letter in words.split("://")[-1]):
        raise Refusal("Type a word or a phrase.")
    languages = Counter(followed.language for followed in snapshot.feeds.values()).most_common(3)
    found = (keywords(words, language) for language, _ in languages if " " not in words)
    forms = (f"kw:{form[0].lower()}" for form in found if len(form) == 1)
    site = words.split("://")[-1].partition("/")[0].removeprefix("www.")
    for key in chain(
        feeds, [f"outlet:{site}", f"subject:{words}"], [f"kw:{words}"] * (" " not in words), forms
    ):
        if snapshot.corpus.feature(key):
            return key
    if not _ADDRESS.fullmatch(words):
        return checked(snapshot, f"phrase:{words}")
    feed = snapshot.user.subscriptions.filter(feed__url__iexact=words).values_list("feed", flat=True).first()
    return checked(snapshot, f"source:{feed}" if feed else f"outlet:{site}")
