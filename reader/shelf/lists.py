"""The lists that are in date order. Each page starts after an article, so that none repeats or skips one."""

from datetime import datetime

import numpy as np
from django.db.models import Q

from reader.models import Event, User
from reader.shelf.state import State

PAGE = 50


def newest(state: State, wanted: np.ndarray, after: int | None = None) -> tuple[list[int], int | None]:
    """A page of the wanted articles' ids, and the id that the next page comes after, if there is one."""
    rows = state.corpus.newest_first
    if after and (found := np.flatnonzero(state.corpus.ids[rows] == after)).size:
        rows = rows[found[0] + 1 :]
    ids = state.corpus.ids[rows[wanted[rows]][: PAGE + 1]].tolist()
    return ids[:PAGE], ids[PAGE - 1] if len(ids) > PAGE else None


def marked(
    user: User, kind: str, after: tuple[datetime, int] | None = None
) -> tuple[list[int], tuple[datetime, int] | None]:
    """The same for the articles with one kind of event, the latest event first."""
    events = Event.objects.filter(user=user, kind=kind).order_by("-at", "-article_id")
    if after:
        events = events.filter(Q(at__lt=after[0]) | Q(article__lt=after[1]), at__lte=after[0])
    found = list(events.values_list("at", "article")[: PAGE + 1])
    return [article for _, article in found[:PAGE]], found[PAGE - 1] if len(found) > PAGE else None


def unread_counts(state: State) -> dict[int, int]:
    feeds, counts = np.unique(state.corpus.articles["feed"][state.unread & ~state.muted], return_counts=True)
    return dict(zip(feeds.tolist(), counts.tolist(), strict=True))
