"""Fever's hot links: the stories that most of the reader's feeds tell."""

from collections import defaultdict
from typing import NamedTuple

import numpy as np
from django.utils import timezone

from reader.articles.corpus import taken
from reader.sync.catalogue import Catalogue

DAY = 86400


class Story(NamedTuple):
    feeds: int  # how many tell it
    rows: list[int]  # of the catalogue, the first to be published first


def hot_stories(catalogue: Catalogue, wanted: np.ndarray, days_ago: int, days: int) -> list[Story]:
    """Those told by two feeds or more in the `days` that ended `days_ago`. Of equals, the newer is first."""
    articles = taken(catalogue.holdings.corpus.articles, catalogue.rows)
    age = (timezone.now().timestamp() - articles["published"]).clip(0) / DAY
    grouped = (articles["story"] > 0) & ~catalogue.is_pick & ~catalogue.marked("separated")
    rows = np.flatnonzero(wanted & grouped & catalogue.followed & (age >= days_ago) & (age - days_ago < days))
    members = defaultdict(list)
    for row in rows[np.argsort(-age[rows], kind="stable")].tolist():
        members[articles["story"][row]].append(row)
    stories = [Story(len(set(articles["feed"][each])), each) for each in members.values()]
    return sorted((each for each in stories if each.feeds > 1), key=lambda s: (-s.feeds, age[s.rows[-1]]))
