"""How the protocol writes streams, items and times."""

import re
from datetime import UTC, datetime, timedelta

from reader import kinds
from reader.errors import Refusal
from reader.models import Subscription, User
from reader.text import plain

STATE = "user/-/state/com.google/"
EVERYTHING, READ, UNREAD, STARRED = (
    STATE + name for name in ("reading-list", "read", "kept-unread", "starred")
)
LABEL = "user/-/label/"
PICKS = "feed/top-picks"
KINDS: dict[str, tuple[str, ...]] = {  # the first is the one that adding the tag records
    READ: tuple(kinds.READ),
    STARRED: ("saved",),
    STATE + "like": ("liked",),
    STATE + "broadcast": ("shared",),
}

ITEM = "tag:google.com,2005:reader/item/"
# Clients file an item under one feed, so a pick needs an id of its own: its article's, plus this.
PICK = 2**40
EPOCH = datetime(1970, 1, 1, tzinfo=UTC)


def stream(name: str) -> str:
    """Whatever user a name gives, it means the caller."""
    return re.sub(r"^user/[^/]*/", "user/-/", name)


def folder(name: str) -> str:
    """The folder that a stream is, or "" if it is none."""
    return plain.name(name.removeprefix(LABEL)) if (name := stream(name)).startswith(LABEL) else ""


def subscription(user: User, name: str) -> Subscription | None:
    """The one that `feed/<id>` or `feed/<address>` names."""
    wanted = name.removeprefix("feed/")
    followed = user.subscriptions.select_related("feed")
    if re.fullmatch("[0-9]{1,18}", wanted):
        return followed.filter(feed=int(wanted)).first()
    found = (each for each in followed if wanted in (each.feed.url, each.feed.address, each.feed.moved_from))
    return next(found, None) if wanted else None


def item_id(name: str) -> int:
    if match := re.fullmatch(
        rf"{re.escape(ITEM)}([0-9a-fA-F]{{1,16}})|([0-9a-fA-F]{{16}})|(-?[0-9]{{1,20}})", name
    ):
        long_form, bare, decimal = match.groups()
        number = int(decimal) if decimal else int(long_form or bare, 16)
        return number if 0 < number < 2 * PICK else 0  # which no item has
    raise Refusal("That is not an item's id.")


def number(text: str) -> int:
    """0 if it is absent."""
    if not re.fullmatch(r"(-?[0-9]{1,20}(\.[0-9]*)?)?", text):
        raise Refusal(f"“{text[:20]}” is not a number.")
    return max(int(text.partition(".")[0] or 0), 0)


def time(text: str, *, end: bool = False) -> datetime | None:
    """From seconds, milliseconds or microseconds. With `end`, the first instant after that unit."""
    if not (count := number(text)):
        return None
    unit = 10**6 if count < 10**11 else 10**3 if count < 10**14 else 1
    return EPOCH + timedelta(microseconds=min((count + end) * unit, 10**17))


def microseconds(at: datetime) -> int:
    return (at - EPOCH) // timedelta(microseconds=1)
