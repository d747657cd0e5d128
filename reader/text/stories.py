"""Sorting headlines into stories.

Every two articles of a story share a link or match each other, so no article can bridge two stories.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import combinations

from reader.text.headlines import SHARED_TERMS, Headline, Likeness

ALONE = 0
KEY_TERMS = 5  # candidates are found by the pairs among this many of a headline's rarest terms
CANDIDATES = 20  # the latest for each pair, which keeps the time linear

Story = list[Headline]


def regroup(headlines: Sequence[Headline]) -> dict[int, int]:
    """Place the headlines that have no story yet. Returns each changed story value by headline id.

    `headlines` must hold all the members of any story that it touches.
    """
    units = list(_units(headlines))
    moving = {headline for unit in units for headline in unit}
    settled: dict[int, Story] = defaultdict(list)
    stories = _Stories(Likeness(headlines))
    for headline in headlines:
        if headline not in moving:
            settled[headline.story or -headline.id].append(headline)
    for story in settled.values():
        stories.add(story, [])
    for unit in sorted(units, key=lambda unit: (unit[0].published, unit[0].id)):
        stories.add(unit, stories.best_for(unit))
    values = {h: min(m.id for m in story) if len(story) > 1 else ALONE for h, story in stories.of.items()}
    return {headline.id: value for headline, value in values.items() if value != headline.story}


def _units(headlines: Sequence[Headline]) -> Iterator[Story]:
    """What has to be placed: each new headline, together with the others that have its link."""
    by_link: dict[str, Story] = defaultdict(list)
    for headline in headlines:
        by_link[headline.link.partition("://")[2].removeprefix("www.").rstrip("/")].append(headline)
    for link, twins in by_link.items():
        if all(twin.story is not None for twin in twins):
            continue
        if link and len({twin.feed for twin in twins}) == len(twins):
            yield twins
        else:  # the link proves nothing, so whatever it has joined is placed afresh
            yield from ([twin] for twin in twins if twin.story is None or (link and twin.story != ALONE))


class _Stories:
    def __init__(self, likeness: Likeness) -> None:
        self.of: dict[Headline, Story] = {}
        self._likeness = likeness
        self._index: dict[tuple[str, str], list[Headline]] = defaultdict(list)

    def add(self, unit: Story, story: Story) -> None:
        story.extend(unit)
        for headline in unit:
            self.of[headline] = story
            for pair in self._pairs(headline):
                self._index[pair].append(headline)

    def best_for(self, unit: Story) -> Story:
        """The story that all of the unit matches in full and most closely, or a new one."""
        first, index = unit[0], self._index
        near = {other for pair in self._pairs(first) if pair in index for other in index[pair][-CANDIDATES:]}
        close = [other for other in near if len(first.terms & other.terms) >= SHARED_TERMS]
        for other in sorted(close, key=lambda other: (-len(first.terms & other.terms), other.id)):
            if all(self._likeness.same_story(a, b) for a in unit for b in self.of[other]):
                return self.of[other]
        return []

    def _pairs(self, headline: Headline) -> Iterator[tuple[str, str]]:
        counts = self._likeness.counts
        rarest = sorted([(counts[term], term) for term in headline.terms if counts[term] > 1])
        return combinations([term for _, term in rarest[:KEY_TERMS]], 2)
