"""The buttons on a term (less, more, mute, reset and pin), and the controls over a whole profile."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import NamedTuple

from django.db import transaction

from explain.terms import kind_of
from reader.errors import Refusal
from reader.models import Adjustment, Event, Mute, Shelf, User
from reader.shelf.build import Edition
from reader.shelf.keys import checked, is_feature
from reader.shelf.labels import Labels

ACTIONS = ("less", "more", "mute", "reset", "pin")
STEP = 0.5
LARGEST_FACTOR = 64
PENALTIES = ("unlike", "age")  # below zero, so "less like this" has to make them larger


Value = float | str | None


class Change(NamedTuple):
    """What a press did to one adjustment or one mute. None stands for its absence."""

    key: str
    folder: str | None  # of a mute; None for an adjustment
    before: Value  # an adjustment's value, or a mute's end in ISO 8601 ("" for never)
    after: Value


@dataclass(frozen=True)
class Lesson:
    message: str
    changes: list[Change]  # none for the second half of a double click


def teach(
    user: User, key: str, action: str, *, press: str = "", folder: str = "", until: datetime | None = None
) -> Lesson:
    """`press` tells one click from another. `folder` and `until` narrow a mute."""
    if action not in ACTIONS:
        raise Refusal(f"“{action[:20]}” is not one of {', '.join(ACTIONS)}.")
    state = Edition(user).state
    key = checked(state, key)
    if action == "pin":
        if not is_feature(key):
            raise Refusal("Only a feed, outlet, author, topic, keyword or phrase can be a must-read.")
        key = f"pin:{key}"
    elif kind_of(key) == "pin" and key not in state.adjustments:
        raise Refusal("That is not one of your must-reads.")
    learned = float(state.profile.weights[state.corpus.feature(key)])
    message = _message(Labels(state, [key]), key, action)
    if kind_of(key) in ("kw", "outlet", "author", "topic") and not state.corpus.feature(key):
        message += " You have none so far."
    press = press and f"{action} {press}"[:64]
    with transaction.atomic():
        Shelf.objects.filter(user=user).outdate()  # first, as it makes two presses take turns
        if press and Adjustment.objects.filter(user=user, key=key, press=press).exists():
            return Lesson(message, [])
        settings = _settings(user, key)
        wanted: dict[str | None, Value]
        if action == "reset":
            wanted = dict.fromkeys(settings)
        elif action == "mute" and is_feature(key):
            wanted = {folder: _end(until)}
        else:
            value = settings.get(None)
            wanted = {None: _pressed(key, action, None if value is None else float(value), learned)}
        changes = [Change(key, place, settings.get(place), after) for place, after in wanted.items()]
        for change in changes:
            _put(user, key, change.folder, change.after, press)
    return Lesson(message, changes)


@transaction.atomic
def adjust(user: User, values: Mapping[str, float | None]) -> list[Change]:
    Shelf.objects.filter(user=user).outdate()
    changes = [Change(key, None, _settings(user, key).get(None), value) for key, value in values.items()]
    for key, value in values.items():
        _put(user, key, None, value)
    return changes


@transaction.atomic
def unmute(user: User, mute: Mute) -> list[Change]:
    Shelf.objects.filter(user=user).outdate()
    mute.delete()
    return [Change(mute.key, mute.folder, _end(mute.until), None)]


@transaction.atomic
def undo(user: User, changes: list[Change]) -> bool:
    """Whatever has been changed again since stays as it is. Returns whether anything was undone."""
    Shelf.objects.filter(user=user).outdate()
    standing = [each for each in changes if _settings(user, each.key).get(each.folder) == each.after]
    for change in standing:
        _put(user, change.key, change.folder, change.before)
    return bool(standing)


@transaction.atomic
def forget_everything(user: User) -> None:
    """Articles stay read and saved, and mutes stay in force, but nothing that was taught counts."""
    Shelf.objects.filter(user=user).outdate(events=True)
    Event.ever.filter(user=user, teaches=True).update(teaches=False)
    Adjustment.objects.filter(user=user).delete()


def _pressed(key: str, action: str, value: float | None, learned: float) -> float:
    if is_feature(key):
        value = learned if value is None else value
        return min(value, 0) - STEP if action == "less" else max(value, 0) + STEP
    if action in ("pin", "mute"):
        return float(action == "pin")
    factor = 1 if value is None else value
    if (action == "less") != (kind_of(key) in PENALTIES):
        return factor / 2
    return min(factor * 2 or STEP, LARGEST_FACTOR)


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


def _message(labels: Labels, key: str, action: str) -> str:
    if action == "pin":
        return f"{labels.label(key)}."
    if is_feature(key) or kind_of(key) in ("similar", "unlike"):
        verb = {"less": "Fewer", "more": "More", "mute": "Hiding" if is_feature(key) else "No weight on"}
        return f"{verb.get(action, 'Back to what was learned of')} articles {labels.articles(key)}."
    if kind_of(key) == "pin" and action == "reset":
        return f"Articles {labels.articles(key.removeprefix('pin:'))} are no longer must-reads."
    if key == "age" and action in ("less", "more"):
        return f"{'Fewer' if action == 'less' else 'More'} old articles."
    amount = {"less": "Less", "more": "More", "mute": "No", "reset": "The usual"}[action]
    return f"{amount} weight on {labels.chip(key) if ':' in key else labels.subject(key)}."
