"""An edition: the cards that one visit is shown, a few at a time, and what is left after them.

Nothing of it is stored. A request names the cards that have been shown, and gets the best of the others. So a
re-rank between two requests moves no shown card, and neither repeats a card nor skips one.
"""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from django.utils.functional import cached_property

from explain.scoring.features import SUBJECT
from reader.articles.query import Scope
from reader.models import Card
from reader.ranking.shelf import CurrentShelf

GROUPS = 8


class Group(NamedTuple):
    name: str
    scope: Scope
    articles: int


class Edition:
    """`size` more cards, after those that are `shown`. Masks have an entry for each row of the corpus."""

    def __init__(self, current: CurrentShelf, scope: Scope, shown: Sequence[int], size: int) -> None:
        self.current, self.scope, self.snapshot = current, scope, current.snapshot
        ranking, corpus = current.ranking, self.snapshot.corpus
        order = ranking.order_within(scope)
        # By story, since another of its articles may lead it by now.
        unseen = order[~corpus.mask(ranking.lead[corpus.rows(list(shown))])[order]]
        self._rows, self.cards_left = unseen[:size], len(unseen[size:])
        self.unread = ranking.open & self.snapshot.within(scope)
        self.rest = self.unread & corpus.mask(unseen[size:])[ranking.lead]

    @cached_property
    def cards(self) -> list[Card]:
        return self.current.cards(self._rows)

    @cached_property
    def new(self) -> np.ndarray:
        """What has arrived since the last visit began, or all of it on a first one."""
        previous, corpus = self.snapshot.visits.previous, self.snapshot.corpus
        if not previous:
            return self.unread
        # Ids answer without a query.
        return self.unread & (
            corpus.ids > previous.newest if previous.newest else corpus.arrived_since(previous.began)
        )

    def groups(self) -> list[Group]:
        """The largest parts of the rest: by folder, subject or feed, whichever first divides it."""
        snapshot, scope = self.snapshot, self.scope
        by_feed, by_folder, by_subject = (Counter[tuple[str, Scope]]() for _ in range(3))
        for pk, articles in snapshot.count_by_feed(self.rest).items():
            feed = snapshot.feeds[pk]
            by_feed[own := (feed.title, scope._replace(feed=pk))] = articles
            by_folder[(feed.folder, scope._replace(folder=feed.folder)) if feed.folder else own] += articles
        subjects = np.bincount(snapshot.corpus.table[:, SUBJECT].compress(self.rest), minlength=1)
        names = snapshot.corpus.vocabulary.names
        for feature in sorted((np.flatnonzero(subjects[1:]) + 1).tolist(), key=names.__getitem__):
            name = names[feature].partition(":")[2]
            by_subject[name, scope._replace(subject=name)] = int(subjects[feature])
        ways = [by_folder] * (by_folder != by_feed) + [by_subject, by_feed]
        counts = next((way for way in ways if len(way) > 1), Counter())
        return [Group(*group, articles) for group, articles in counts.most_common(GROUPS)]
