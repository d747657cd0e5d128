"""A reader's shelf as it stood at past moments."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import UTC, datetime

import numpy as np

from reader.shelf.corpus import Corpus
from reader.shelf.ranking import Ranking
from reader.shelf.state import State

LESSONS = 200  # the latest; earlier shelves say little about the next ones


def past_rankings(state: State, count: int) -> Iterator[Ranking]:
    """At `count` moments when the reader acted, oldest first, or none if there were fewer.

    Subscriptions, adjustments and mutes keep no history, so they are today's.
    """
    moments = np.unique(state.lessons["at"])[-LESSONS:]
    if len(moments) < count:
        return
    # Similar articles are cached by vocabulary, so with its own the replay leaves the live shelf's alone.
    corpus = Corpus(state.user).updated(state.corpus.extents, state.corpus.ids[state.history.rows])
    for moment in moments[np.linspace(0, len(moments) - 1, count).astype(int)].tolist():
        events = state.events[state.events["at"] <= moment]
        known = (corpus.articles["published"] <= moment) | np.isin(corpus.ids, events["article"])
        then = replace(corpus, articles=corpus.articles[known], table=corpus.table[known])
        yield Ranking(replace(state, now=datetime.fromtimestamp(moment, UTC), corpus=then, events=events))
