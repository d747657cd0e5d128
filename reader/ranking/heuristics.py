"""The baseline of the paper's Table 2: plausible reasons by rule of thumb, which never look at the score.

Only an experiment shows them. The paper's channels are topics and folders here, and its providers are
outlets and feeds. Must-reads stand in for its two reasons about editors.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from reader.kinds import WEIGHTS
from reader.models import Article, Card
from reader.ranking.snapshot import Snapshot
from reader.ranking.wording import Wording

OFTEN = 3  # articles
LONG_MINUTES = 10


class Heuristic(NamedTuple):
    rule: str
    key: str  # of the term that it points to, which the card need not have
    sentence: str


class Heuristics:
    def __init__(self, snapshot: Snapshot) -> None:
        self.snapshot, self.wording = snapshot, Wording(snapshot)
        self._read = snapshot.learned.liked
        self._valued = snapshot.learned.count_features(snapshot.history.weights > WEIGHTS["read"])
        long = Article.objects.followed_by(snapshot.user).filter(minutes__gte=LONG_MINUTES)
        self._long = set(long.values_list("pk", flat=True))
        self._reads_long = not self._long.isdisjoint(
            snapshot.lessons["article"][snapshot.history.weights > 0].tolist()
        )

    def of(self, card: Card) -> Heuristic:
        return next(self._that_apply(card))

    def _that_apply(self, card: Card) -> Iterator[Heuristic]:
        """The most specific first."""
        corpus = self.snapshot.corpus
        [row] = corpus.rows([card.article_id])
        for term in card.why["terms"]:
            if term["key"].startswith("pin:"):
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
        feed, key = self.snapshot.feeds[pk], f"source:{pk}"
        if feed.folder:
            yield Heuristic("follows folder", key, f"Because you keep up with “{feed.folder}”.")
        yield Heuristic("follows feed", key, f"Because you subscribe to {feed.title}.")

    def _about(
        self, features: np.ndarray, kind: str, counts: np.ndarray, fewest: int, rule: str, clause: str
    ) -> Iterator[Heuristic]:
        for feature in features[counts[features] >= fewest]:
            if (name := self.snapshot.corpus.vocabulary.names[feature]).startswith(f"{kind}:"):
                sentence = f"Because {clause.format(self.wording.name(name))}."
                yield Heuristic(f"{rule} {kind}", name.lower(), sentence)
