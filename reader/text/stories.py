"""Sorting headlines into stories.

Every two articles of a story share a link or match each other, so no article can bridge two stories.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np

from reader.text.headlines import ALONE, WINDOW, Headline, Matcher

Story = list[Headline]

TERMS = 8  # the rarest of each headline
NEAREST = 20  # in time, among the headlines that have one pair of terms


def regroup(headlines: Sequence[Headline]) -> dict[int, int]:
    """Place the headlines that have no story yet. Returns each changed story value by headline id.

    `headlines` must hold all the members of any story that it touches.
    """
    matcher = Matcher(headlines)
    near = candidates(headlines, matcher)
    units = sorted(_units(headlines), key=lambda unit: unit[0].id)
    story_of = _settled(set(headlines).difference(*units))
    for unit in units:
        story: Story = []
        for other in near.get(unit[0], ()):
            if other in story_of and all(matcher.same_story(a, b) for a in unit for b in story_of[other]):
                story = story_of[other]
                break
        story += unit
        story_of.update(dict.fromkeys(unit, story))
    values = {h: min(m.id for m in story) if len(story) > 1 else ALONE for h, story in story_of.items()}
    return {headline.id: value for headline, value in values.items() if value != headline.story}


def _units(headlines: Sequence[Headline]) -> Iterator[Story]:
    """What has to be placed: each new headline, together with the others that have its link."""
    by_link: dict[str, Story] = defaultdict(list)
    for headline in headlines:
        by_link[_address(headline)].append(headline)
    for link in {_address(headline) for headline in headlines if headline.story is None}:
        twins = by_link[link]
        if link and len({twin.feed for twin in twins}) == len(twins):
            yield twins
        else:  # the link proves nothing, so whatever it has joined is placed afresh
            yield from ([twin] for twin in twins if twin.story is None or (link and twin.story != ALONE))


def _address(headline: Headline) -> str:
    return headline.link.partition("://")[2].removeprefix("www.").rstrip("/")


def _settled(headlines: set[Headline]) -> dict[Headline, Story]:
    stories: dict[int, Story] = defaultdict(list)
    for headline in headlines:
        stories[headline.story or -headline.id].append(headline)
    return {headline: story for story in stories.values() for headline in story}


def candidates(headlines: Sequence[Headline], matcher: Matcher) -> dict[Headline, list[Headline]]:
    """For each headline, those that share two telling pairs of terms with it, the most alike first."""
    ordered = sorted(headlines, key=lambda headline: headline.published)
    times = np.array([headline.published for headline in ordered])
    rows, pairs = _telling_pairs(ordered, matcher)
    meetings = []
    for gap in range(1, NEAREST + 1):
        same = pairs[:-gap] == pairs[gap:]
        earlier, later = rows[:-gap][same], rows[gap:][same]
        meetings.append((earlier * len(ordered) + later)[times[later] - times[earlier] <= WINDOW])
    couples, shared = np.unique(np.concatenate(meetings), return_counts=True)
    found = defaultdict(list)
    for couple in couples[np.argsort(-shared, kind="stable")[: np.count_nonzero(shared > 1)]].tolist():
        a, b = (ordered[row] for row in divmod(couple, len(ordered)))
        found[a].append(b)
        found[b].append(a)
    return found


def _telling_pairs(headlines: Sequence[Headline], matcher: Matcher) -> tuple[np.ndarray, np.ndarray]:
    """Rows and codes of the pairs of terms that carry half of the evidence for a match, ordered by code."""
    terms = sorted(sorted(matcher.weights), key=matcher.weights.__getitem__, reverse=True)
    number = {term: place for place, term in enumerate(terms)}.__getitem__
    weights = np.array([*map(matcher.weights.__getitem__, terms), -np.inf], np.float32)
    padding = [len(terms)] * TERMS
    table = np.array([(sorted(map(number, h.terms)) + padding)[:TERMS] for h in headlines]).reshape(-1, TERMS)
    first, second = (table[:, columns] for columns in np.triu_indices(TERMS, 1))
    telling = weights[first] + weights[second] >= matcher.evidence / 2
    pairs = first[telling] * len(terms) + second[telling]
    order = np.argsort(pairs * len(table) + (rows := np.nonzero(telling)[0]))
    return rows[order], pairs[order]
