"""Joining stories by the similarity model's vectors, and sorting near repeats into loose groups.

Two groups join only if every article of one is near every article of the other, so nothing is chained.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from itertools import product

import numpy as np

from reader.text.headlines import (
    ALONE,
    WINDOW,
    Headline,
    figures_differ,
    keywords,
    names_differ,
    one_template,
    phrases,
)
from reader.text.language import language_of

Group = list[Headline]

# Mean cosines over the pairs of two groups.
STORY = 0.56
KIN = 0.5
KIN_IN_ONE_FEED = 0.7  # a feed's articles share its style and its boilerplate
LEAST = 0.45  # the cosine of any two members
ONE_PHRASE = 0.72  # below this cosine, two headlines must share more than one word or name
KEYWORDS_IN_ONE_FEED = 3
HABIT, HABIT_SHARE = 4, 0.05  # a word in this many of a feed's titles, and this share, says nothing
NAMES = 0.5  # two stories stay apart if the names differ in this share of their pairs
CONFLICTS = 1 / 3  # or if this share have differing figures or are one template
FEWEST_TERMS = 3  # the vectors of shorter titles are all alike
NEAREST = 20  # the pairs tried for each new article
LARGEST = 50  # articles a group
BLOCK = 256  # rows of cosines at a time


def regroup_by_vectors(
    headlines: Sequence[Headline], vectors: Mapping[int, bytes], new: Collection[int]
) -> dict[int, tuple[int, int]]:
    """Compare the `new` ids with the rest. Returns each changed story and loose group by headline id.

    `headlines` must hold all the members of any story or loose group that it touches. Stories only grow.
    """
    judge = _Judge(headlines, vectors)
    pairs = judge.near_pairs(new)
    stories = _Groups(headlines, lambda headline: headline.story)
    kin = _Groups(headlines, lambda headline: headline.kin)
    for headline in headlines:
        kin.join(headline, stories.of[headline][0])
    for cosine, a, b in pairs:
        if cosine >= STORY and stories.can_join(a, b) and judge.same_story(stories.of[a], stories.of[b]):
            if kin.of[a] is not kin.of[b] and not judge.much_the_same(kin.of[a], kin.of[b]):
                # The story would bridge two loose groups, so it leaves both and is placed again below.
                kin.take_out(stories.of[a].copy())
                kin.take_out(stories.of[b].copy())
            stories.join(a, b)
            kin.join(a, b)
    for _, a, b in pairs:
        if kin.can_join(a, b) and judge.much_the_same(kin.of[a], kin.of[b]):
            kin.join(a, b)
    found = {}
    for headline in headlines:
        story, loose = stories.of[headline], kin.of[headline]
        values = _id(story), _id(loose) if len(loose) > len(story) else ALONE
        if values != (headline.story or ALONE, headline.kin):
            found[headline.id] = values
    return found


def in_english(declared: str, title: str, summary: str) -> bool:
    """The model is English, and its vectors for any other language are all alike."""
    return language_of(declared, title) == language_of(declared, f"{title} {summary}") == "en"


def _id(group: Group) -> int:
    return min(headline.id for headline in group) if len(group) > 1 else ALONE


class _Groups:
    def __init__(self, headlines: Sequence[Headline], value: Callable[[Headline], int | None]) -> None:
        groups: dict[int, Group] = defaultdict(list)
        for headline in headlines:
            groups[value(headline) or -headline.id].append(headline)
        self.of = {headline: group for group in groups.values() for headline in group}

    def can_join(self, a: Headline, b: Headline) -> bool:
        return self.of[a] is not self.of[b] and len(self.of[a]) + len(self.of[b]) <= LARGEST

    def join(self, a: Headline, b: Headline) -> None:
        if self.of[a] is not self.of[b]:
            joined = self.of[a] + self.of[b]
            self.of.update(dict.fromkeys(joined, joined))

    def take_out(self, members: Group) -> None:
        """Make a group of some members of one group."""
        left = self.of[members[0]]
        left[:] = [headline for headline in left if headline not in members]
        self.of.update(dict.fromkeys(members, members))


class _Judge:
    def __init__(self, headlines: Sequence[Headline], vectors: Mapping[int, bytes]) -> None:
        usable = [h for h in headlines if h.id in vectors and len(h.terms) >= FEWEST_TERMS]
        self.ordered = sorted(usable, key=lambda headline: headline.published)
        self.rows = {headline: row for row, headline in enumerate(self.ordered)}
        signed = [np.frombuffer(vectors[headline.id], np.int8) for headline in self.ordered]
        self.points = np.array(signed, np.float32, ndmin=2)
        self.points /= np.linalg.norm(self.points, axis=1, keepdims=True).clip(min=1e-9)
        self.titles = Counter(headline.feed for headline in headlines)
        self.uses = Counter((headline.feed, term) for headline in headlines for term in headline.terms)

    def near_pairs(self, new: Collection[int]) -> list[tuple[float, Headline, Headline]]:
        """Those that are alike and share keywords, the most alike first."""
        pairs = {(-cosine, min(rows), max(rows)) for cosine, *rows in self._nearest(new)}
        found = [(-cosine, self.ordered[a], self.ordered[b]) for cosine, a, b in sorted(pairs)]
        return [(cosine, a, b) for cosine, a, b in found if self._share_enough(cosine, a, b)]

    def _share_enough(self, cosine: float, a: Headline, b: Headline) -> bool:
        shared = self._shared(a, b)
        return bool(shared & keywords(a)) and (cosine >= ONE_PHRASE or phrases(a, b, shared) > 1)

    def _nearest(self, new: Collection[int]) -> Iterator[tuple[float, int, int]]:
        times = np.array([headline.published for headline in self.ordered])
        wanted = [row for row, headline in enumerate(self.ordered) if headline.id in new]
        for start in range(0, len(wanted), BLOCK):
            block = wanted[start : start + BLOCK]
            first = int(np.searchsorted(times, times[block[0]] - WINDOW))
            last = int(np.searchsorted(times, times[block[-1]] + WINDOW, "right"))
            for row, cosines in zip(block, self.points[block] @ self.points[first:last].T, strict=True):
                cosines[row - first] = 0
                near = np.flatnonzero(cosines >= KIN)
                near = near[np.abs(times[first + near] - times[row]) <= WINDOW]
                for column in near[np.argsort(-cosines[near], kind="stable")[:NEAREST]].tolist():
                    yield round(float(cosines[column]), 4), row, first + column

    def same_story(self, first: Group, second: Group) -> bool:
        pairs = list(product(first, second))
        return (
            self._alike(first, second, STORY)
            and not any(a.feed == b.feed for a, b in pairs)
            and sum(figures_differ(a, b) or one_template(a, b) for a, b in pairs) < CONFLICTS * len(pairs)
            and sum(names_differ(a, b) for a, b in pairs) < NAMES * len(pairs)
        )

    def much_the_same(self, first: Group, second: Group) -> bool:
        return self._alike(first, second, KIN) and all(
            not one_template(a, b) and (a.feed != b.feed or self._repeats_itself(a, b))
            for a, b in product(first, second)
        )

    def _repeats_itself(self, a: Headline, b: Headline) -> bool:
        """Of two articles of one feed."""
        return (
            self._alike([a], [b], KIN_IN_ONE_FEED)
            and len(self._shared(a, b) & keywords(a)) >= KEYWORDS_IN_ONE_FEED
            and not figures_differ(a, b)
        )

    def _shared(self, a: Headline, b: Headline) -> frozenset[str]:
        """Their common terms, without those that either feed keeps using, such as its name."""
        limits = {feed: max(HABIT, HABIT_SHARE * self.titles[feed]) for feed in (a.feed, b.feed)}
        return frozenset(
            term for term in a.terms & b.terms if all(self.uses[feed, term] < limits[feed] for feed in limits)
        )

    def _alike(self, first: Group, second: Group, mean: float) -> bool:
        """A member without a usable vector was joined by its words or its link, and has no say."""
        a, b = ([self.rows[each] for each in group if each in self.rows] for group in (first, second))
        if not a or not b:
            return False
        span = self.ordered[max(a + b)].published - self.ordered[min(a + b)].published
        cosines = self.points[a] @ self.points[b].T
        return bool(span <= WINDOW and cosines.min() >= LEAST and cosines.mean() >= mean)
