"""The buttons on a term (less, more, mute, reset and pin), and the controls over a whole profile."""

from dataclasses import dataclass
from datetime import datetime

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


@dataclass(frozen=True)
class Setting:
    """Everything that a reader has set for one key. Putting the earlier one back is Undo."""

    key: str
    value: float | None
    mutes: list[tuple[str, str | None]]  # the folder, and the end in ISO 8601


@dataclass(frozen=True)
class Lesson:
    message: str
    before: Setting | None  # none for the second half of a double click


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
            return Lesson(message, None)
        before = _setting(user, key)
        if action == "reset":
            after = Setting(key, None, [])
        elif action == "mute" and is_feature(key):
            elsewhere = [mute for mute in before.mutes if mute[0] != folder]
            after = Setting(key, before.value, [*elsewhere, (folder, until.isoformat() if until else None)])
        else:
            after = Setting(key, _pressed(key, action, before.value, learned), before.mutes)
        _apply(user, after, before, press)
    return Lesson(message, before)


@transaction.atomic
def restore(user: User, *settings: Setting) -> list[Setting]:
    """Returns those that they replace."""
    Shelf.objects.filter(user=user).outdate()
    replaced = [_setting(user, setting.key) for setting in settings]
    for new, old in zip(settings, replaced, strict=True):
        _apply(user, new, old)
    return replaced


@transaction.atomic
def unmute(user: User, mute: Mute) -> Setting:
    Shelf.objects.filter(user=user).outdate()
    before = _setting(user, mute.key)
    mute.delete()
    return before


@transaction.atomic
def forget_everything(user: User) -> None:
    """Articles stay read and saved, and mutes stay in force, but nothing that was taught counts."""
    Shelf.objects.filter(user=user).outdate(events=True)
    Event.objects.filter(user=user, teaches=True).update(teaches=False)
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


def _setting(user: User, key: str) -> Setting:
    value = Adjustment.objects.filter(user=user, key=key).values_list("value", flat=True).first()
    mutes = Mute.objects.filter(user=user, key=key).values_list("folder", "until")
    return Setting(key, value, [(folder, until.isoformat() if until else None) for folder, until in mutes])


def _apply(user: User, new: Setting, old: Setting, press: str = "") -> None:
    if old.value is not None:
        Adjustment.objects.filter(user=user, key=new.key).delete()
    if new.value is not None:
        Adjustment.objects.create(user=user, key=new.key, value=new.value, press=press)
    if new.mutes != old.mutes:
        Mute.objects.filter(user=user, key=new.key).delete()
        Mute.objects.bulk_create(
            Mute(user=user, key=new.key, folder=f, until=until) for f, until in new.mutes
        )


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
