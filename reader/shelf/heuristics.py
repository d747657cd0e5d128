"""The baseline of the paper's Table 2: plausible reasons by rule of thumb, which never look at the score.

Only an experiment shows them. The paper's channels are topics and folders here, and its providers are
outlets and feeds. Must-reads stand in for its two reasons about editors.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from explain.learn import EVENT_WEIGHTS
from explain.terms import kind_of
from reader.models import Article, Card
from reader.shelf.labels import Labels
from reader.shelf.state import State

OFTEN = 3  # articles
LONG_MINUTES = 10


class Heuristic(NamedTuple):
    rule: str
    key: str  # of the term that it points to, which the card need not have
    sentence: str


class Heuristics:
    def __init__(self, state: State) -> None:
        self.state, self.labels = state, Labels(state)
        self._read = self._count(state.history.weights > 0)
        self._valued = self._count(state.history.weights > EVENT_WEIGHTS["read"])
        long = Article.objects.followed_by(state.user).filter(minutes__gte=LONG_MINUTES)
        self._long = set(long.values_list("pk", flat=True))
        self._reads_long = not self._long.isdisjoint(
            state.lessons["article"][state.history.weights > 0].tolist()
        )

    def of(self, card: Card) -> Heuristic:
        return next(self._that_apply(card))

    def _that_apply(self, card: Card) -> Iterator[Heuristic]:
        """The most specific first."""
        corpus = self.state.corpus
        [row] = corpus.rows([card.article_id])
        for term in card.why["terms"]:
            if kind_of(term["key"]) == "pin":
                yield Heuristic("must-read", term["key"], "Because this is not one to miss.")
        features = corpus.table[row]
        yield from self._about(features, "author", self._read, OFTEN, "often reads", "you read a lot by {}")
        yield from self._about(features, "topic", self._read, OFTEN, "often reads", "you read a lot on “{}”")
        yield from self._about(features, "outlet", self._read, OFTEN, "often reads", "you read a lot from {}")
        yield from self._about(features, "topic", self._valued, 1, "cares about", "“{}” matters to you")
        if self._reads_long and card.article_id in self._long:
            yield Heuristic("long read", "", "Because you sometimes make time for a longer piece.")
        yield from self._about(features, "topic", self._read, 1, "may like", "“{}” might appeal to you")
        yield from self._about(features, "outlet", self._read, 1, "may like", "{} might appeal to you")
        pk = int(corpus.articles["feed"][row])
        feed, key = self.state.feeds[pk], f"source:{pk}"
        if feed.folder:
            yield Heuristic("follows folder", key, f"Because you keep up with “{feed.folder}”.")
        yield Heuristic("follows feed", key, f"Because you subscribe to {feed.title}.")

    def _about(
        self, features: np.ndarray, kind: str, counts: np.ndarray, fewest: int, rule: str, clause: str
    ) -> Iterator[Heuristic]:
        for feature in features[counts[features] >= fewest]:
            if kind_of(name := self.state.corpus.vocabulary.names[feature]) == kind:
                sentence = f"Because {clause.format(self.labels.subject(name))}."
                yield Heuristic(f"{rule} {kind}", name.lower(), sentence)

    def _count(self, lessons: np.ndarray) -> np.ndarray:
        """For each feature, how many articles of these lessons have it."""
        table = self.state.corpus.table[np.unique(self.state.history.rows[lessons])]
        return np.bincount(table.ravel(), minlength=len(self.state.corpus.counts))
