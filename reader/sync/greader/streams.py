"""Which items a stream holds."""

from collections.abc import Sequence

import numpy as np

from reader.models import User
from reader.sync.catalogue import Catalogue
from reader.sync.greader import names


def select(user: User, catalogue: Catalogue, included: Sequence[str], excluded: Sequence[str]) -> np.ndarray:
    """The items that are in every `included` stream and in no `excluded` one."""
    wanted = np.logical_and.reduce([_held_by(user, catalogue, name) for name in set(included)])
    for name in set(excluded):
        wanted &= ~_held_by(user, catalogue, name)
    # An app that has a muted item puts it away on finding it among the read ones.
    return wanted if names.READ in included or names.UNREAD in excluded else wanted & ~catalogue.muted


def _held_by(user: User, catalogue: Catalogue, name: str) -> np.ndarray:
    if name == names.EVERYTHING:
        return catalogue.followed
    if name == names.UNREAD:
        return catalogue.unread
    if name == names.READ:
        return catalogue.followed & ~catalogue.unread
    if name in names.KINDS:
        return catalogue.marked(names.KINDS[name])
    if name in names.OWN_FEEDS:
        return catalogue.feeds == names.OWN_FEEDS[name]
    if tag := names.known_tag(user, name):
        return catalogue.tagged(tag)
    if folder := names.folder(user, name):
        return catalogue.in_folder(folder)
    if name.startswith("feed/") and (found := names.subscription(user, name)):
        return catalogue.followed & (catalogue.feeds == found.feed_id)
    return np.zeros(len(catalogue.ids), bool)
