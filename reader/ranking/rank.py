"""One reader's articles in shelf order: who is a candidate, and the scorer applied to them."""

from collections.abc import Mapping

import numpy as np
from django.utils.functional import cached_property

from explain.scoring.terms import Articles, score
from explain.scoring.variety import arrange, best_first
from reader.articles.query import EVERYTHING, Scope
from reader.kinds import LEAVING, WEIGHTS, kind_of
from reader.ranking.snapshot import Snapshot

# Opening, saving or disliking one article hides its whole story. Marking it read does not count here.
MET = [kind for kind in LEAVING if kind in WEIGHTS]
PAUSE_WINDOW = 90 * 86400


class Ranking:
    def __init__(self, snapshot: Snapshot, trying: Mapping[str, float] = {}, also: int | None = None) -> None:
        """To ask what would happen, `trying` has other adjustments, and `also` a row to make a candidate."""
        self.snapshot, corpus = snapshot, snapshot.corpus
        self.adjustments = snapshot.adjustments | dict(trying)
        now, published = snapshot.now.timestamp(), corpus.articles["published"]
        self.articles = Articles(
            corpus.vocabulary,
            corpus.table,
            hours=(now - published) / 3600,
            pauses=_pauses(corpus.articles["feed"], now - published, corpus.background),
            likeness=snapshot.likeness,
            ids=corpus.ids,
            lowered=snapshot.marked("lowered"),
            kin=corpus.articles["kin"],
            passes=snapshot.passes,
        )
        named = {key: key.removeprefix("pin:") for key in sorted(self.adjustments)}
        corpus.look_for([*named.values(), *(mute.key for mute in snapshot.mutes)])
        matches = {key: snapshot.rows_with(name) for key, name in named.items() if kind_of(name).feature}
        terms = score(self.articles, snapshot.profile, self.adjustments, matches, snapshot.learned.slots)

        self.open = corpus.followed & ~snapshot.marked(*LEAVING) & ~snapshot.muted
        self.lead = self._leads(terms.scores)
        self.behind = self.open & (self.lead != np.arange(len(self.lead)))  # another article's card
        wanted = self.open & ~self.behind
        if also is not None:
            wanted[self.lead[also]], wanted[also] = False, True
        candidates = corpus.newest_first[wanted[corpus.newest_first]]
        # Drawn from dates rather than ids, so that a restored copy draws the same lot.
        lots = (published + snapshot.now.toordinal()) * 2654435761 % 2**32
        pinned = (
            rows for key, rows in matches.items() if key.startswith("pin:") and self.adjustments[key] >= 1
        )
        self.must_reads = np.concatenate([candidates[:0], *pinned])
        arranged = arrange(
            self.articles, terms, candidates, snapshot.profile, self.adjustments, lots, self.must_reads
        )
        self.terms, self.scores = arranged.terms, arranged.scores
        self.order, self.stronger = arranged.order, arranged.stronger

    @cached_property
    def ranks(self) -> np.ndarray:
        """Each article's place from 1, or 0 if it is no candidate."""
        ranks = np.zeros(len(self.scores), np.int32)
        ranks[self.order] = np.arange(1, len(self.order) + 1)
        return ranks

    @cached_property
    def _descending(self) -> np.ndarray:
        return -self.scores[self.order]

    def ranks_at(self, rows: np.ndarray, scores: np.ndarray) -> np.ndarray:
        """1 + the other candidates that score above `scores`, which has a row for each of `rows`."""
        itself = (self.ranks[rows, None] > 0) & (self.scores[rows, None] > scores)
        return 1 + np.searchsorted(self._descending, -scores) - itself

    def order_within(self, scope: Scope) -> np.ndarray:
        """The rows whose cards stand for an article of this folder or feed."""
        if scope == EVERYTHING:
            return self.order
        wanted = self.snapshot.corpus.mask(self.lead[self.open & self.snapshot.within(scope)])
        return self.order[wanted[self.order]]

    def closeness(self, row: int, key: str) -> int:
        """`Likeness.close`, for the article that a `similar:` or `unlike:` key names."""
        if not (likeness := self.snapshot.likeness) or kind_of(key).of != "article":
            return 0
        named = self.snapshot.corpus.ids[likeness.rows[row]] == int(key.partition(":")[2])
        return int(likeness.close[row][named & (likeness.rows[row] >= 0)].max(initial=0))

    def _leads(self, scores: np.ndarray) -> np.ndarray:
        """The row that stands for each article's story: one that the reader has met, else the best."""
        stories = self.snapshot.corpus.articles["story"]
        met = self.snapshot.marked(*MET)
        grouped = (stories != 0) & (self.open | met) & ~self.snapshot.marked("separated")
        newest_first = self.snapshot.corpus.newest_first
        rows = best_first(np.where(met, np.inf, scores), newest_first[grouped[newest_first]])
        _, first, story = np.unique(stories[rows], return_index=True, return_inverse=True)
        lead = np.arange(len(stories))
        lead[rows] = rows[first][story]
        return lead


def _pauses(feeds: np.ndarray, seconds: np.ndarray, offered: np.ndarray) -> np.ndarray:
    """The usual days between posts of each article's feed, lately."""
    size = feeds.max(initial=0) + 1
    watched = np.zeros(size)
    np.maximum.at(watched, feeds, seconds * offered)
    posts = np.bincount(feeds[offered & (seconds < PAUSE_WINDOW)], minlength=size)
    return (np.minimum(watched, PAUSE_WINDOW) / np.maximum(posts, 1) / 86400)[feeds]
