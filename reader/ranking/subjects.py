"""The subjects in a reader's feeds, offered so that a few taps make a new shelf personal."""

from typing import NamedTuple

import numpy as np

from explain.scoring.features import SUBJECT
from reader.models import Article
from reader.ranking.snapshot import Snapshot
from reader.ranking.teaching import Change, adjust

CHOSEN = 3.0  # more than freshness and rarity can add
FEW_LESSONS = 5


class Offer(NamedTuple):
    key: str
    name: str
    articles: int
    sample: str  # a headline
    chosen: bool


def is_new(snapshot: Snapshot) -> bool:
    """Whether the reader has chosen no subject, and taught next to nothing."""
    chose = any(key.startswith("subject:") for key in snapshot.adjustments)
    return len(snapshot.lessons) < FEW_LESSONS and not chose


def on_offer(snapshot: Snapshot, most: int | None = None) -> list[Offer]:
    """Those with most articles first, each with its newest headline."""
    corpus = snapshot.corpus
    listed = corpus.followed & ~snapshot.muted & (corpus.table[:, SUBJECT] != 0)
    rows = corpus.newest_first[listed[corpus.newest_first]]
    features, newest, counts = np.unique(corpus.table[rows, SUBJECT], return_index=True, return_counts=True)
    order = np.argsort(-counts, kind="stable")[:most]
    samples = corpus.ids[rows[newest[order]]].tolist()
    titles = Article.objects.filter(pk__in=samples).titles_for(snapshot.user)
    names = [corpus.vocabulary.names[feature] for feature in features[order]]
    return [
        Offer(
            name.lower(),
            name.partition(":")[2],
            count,
            titles[pk],
            snapshot.adjustments.get(name.lower(), 0) >= CHOSEN,
        )
        for name, count, pk in zip(names, counts[order].tolist(), samples, strict=True)
    ]


def choose(snapshot: Snapshot, keys: list[str], offered: list[str]) -> list[Change]:
    """Of the `offered` subjects, one that was chosen and is not now goes back to what was learned."""
    changed = [
        each for each in on_offer(snapshot) if each.key in offered and each.chosen != (each.key in keys)
    ]
    return adjust(snapshot.user, {each.key: None if each.chosen else CHOSEN for each in changed})
