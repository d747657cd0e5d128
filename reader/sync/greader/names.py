"""How the protocol writes streams, folders, tags and items."""

import re

from reader.articles import tags
from reader.errors import Refusal
from reader.models import Subscription, User
from reader.subscriptions.following import folders_of
from reader.sync.catalogue import KEPT_FEED, PICKS_FEED
from reader.sync.clients import ID_OFFSET
from reader.sync.picks import PICK
from reader.text import plain

STATE = "user/-/state/com.google/"
EVERYTHING, READ, UNREAD, STARRED = (
    STATE + name for name in ("reading-list", "read", "kept-unread", "starred")
)
LABEL = "user/-/label/"
PICKS, KEPT = "feed/top-picks", "feed/saved"
OWN_FEEDS = {PICKS: PICKS_FEED, KEPT: KEPT_FEED}
KINDS = {READ: "read", STARRED: "saved", STATE + "like": "liked", STATE + "broadcast": "shared"}
ITEM = "tag:google.com,2005:reader/item/"

_ALIASES = {"reading-list": EVERYTHING, "starred": STARRED, STATE + "unread": UNREAD}  # as in FreshRSS
_OWN_NAMES = {pk: name for name, pk in OWN_FEEDS.items()}


def stream(name: str) -> str:
    """Whatever user a name gives, it means the caller."""
    name = re.sub(r"^user/[^/]*/", "user/-/", name)
    return _ALIASES.get(name, name)


def feed(pk: int) -> str:
    return _OWN_NAMES.get(pk) or f"feed/{pk}"


def label(folder: str) -> str:
    """Some clients show only what follows the last slash, so the name gets a full-width one."""
    return LABEL + folder.replace("/", "／")


def folder(user: User, name: str) -> str:
    """The folder that a stream is, which need not exist yet, or "" if it is none."""
    if not (name := stream(name)).startswith(LABEL):
        return ""
    typed, folders = plain.name(name.removeprefix(LABEL)), folders_of(user)
    return typed if typed in folders else next((each for each in folders if label(each) == name), typed)


def tag_labels(user: User) -> dict[str, str]:
    """Each tag's stream. Folders are written alike, so a tag with a folder's name gets a suffix."""
    plain_labels = {name: label(name) for name in tags.counts(user)}
    taken = {label(name) for name in folders_of(user)} if plain_labels else set()
    found, reserved = dict[str, str](), set(plain_labels.values())
    for name, own in plain_labels.items():
        while own in taken or (own != plain_labels[name] and own in reserved):
            own += " (tag)"
        taken.add(found.setdefault(name, own))
    return found


def known_tag(user: User, name: str) -> str:
    """The tag whose stream this is, or ""."""
    if not (name := stream(name)).startswith(LABEL):
        return ""
    labels = tag_labels(user)
    typed = (
        tags.spelling(user, name.removeprefix(LABEL)) if folder(user, name) not in folders_of(user) else ""
    )
    return next((each for each, own in labels.items() if own == name), typed)


def tag(user: User, name: str) -> str:
    """Where only a tag can be meant: the one that a stream names, which need not exist yet, or ""."""
    return known_tag(user, name) or folder(user, name)


def subscription(user: User, name: str) -> Subscription | None:
    """The one that `feed/<id>` or `feed/<address>` names."""
    wanted = name.removeprefix("feed/")
    followed = user.subscriptions.select_related("feed")
    if re.fullmatch("[0-9]{1,18}", wanted):
        return followed.filter(feed=int(wanted)).first()
    found = (each for each in followed if wanted in (each.feed.url, each.feed.address, each.feed.moved_from))
    return next(found, None) if wanted else None


def item_id(name: str) -> int:
    """Without any ID_OFFSET. Bare hex begins with a zero, which tells it from a decimal of 16 digits."""
    if match := re.fullmatch(
        rf"{re.escape(ITEM)}([0-9a-fA-F]{{1,16}})|(?![1-9][0-9]{{15}})([0-9a-fA-F]{{16}})|(-?[0-9]{{1,20}})",
        name,
    ):
        long_form, bare, decimal = match.groups()
        number = int(decimal) if decimal else int(long_form or bare, 16)
        number -= ID_OFFSET if number > ID_OFFSET else 0
        return number if 0 < number < 2 * PICK else 0  # which no item has
    raise Refusal("That is not an item's id.")
