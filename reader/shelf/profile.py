"""Everything learned about a reader, with its evidence."""

from dataclasses import dataclass

import numpy as np

from explain.features import NAMESPACES
from reader.models import Article
from reader.shelf.keys import is_feature
from reader.shelf.labels import VERBS, Labels
from reader.shelf.state import KINDS, State


@dataclass(frozen=True)
class Line:
    key: str
    name: str
    label: str
    value: float  # for a term that varies by card, its factor
    adjusted: bool = False


def learned(
    state: State, *, query: str = "", kind: str = "", against: bool = False, start: int = 0, size: int
) -> tuple[list[Line], int]:
    """Some of the learned weights, those most in favour (or most against) first, and how many there are."""
    weights, vocabulary, labels = state.profile.weights, state.corpus.vocabulary, Labels(state)
    features = np.flatnonzero(weights)
    if kind in NAMESPACES:
        features = features[vocabulary.namespaces()[features] == NAMESPACES.index(kind)]
    if query := query.strip().lower():
        feeds = {state.corpus.feature(f"source:{pk}"): feed.title for pk, feed in state.feeds.items()}
        subjects = (feeds.get(f) or vocabulary.names[f].partition(":")[2] for f in features.tolist())
        features = features[np.fromiter((query in subject.lower() for subject in subjects), bool)]
    lines = []
    order = np.argsort(weights[features] if against else -weights[features], kind="stable")
    for feature in features[order[start : start + size]]:
        name = vocabulary.names[feature]
        adjusted = name.lower() in state.adjustments
        lines.append(
            Line(name.lower(), labels.chip(name), labels.evidence(name), float(weights[feature]), adjusted)
        )
    return lines, len(features)


def adjusted(state: State) -> list[Line]:
    labels = Labels(state, state.adjustments)

    def label(key: str, value: float) -> str:
        if is_feature(key) or (key.startswith("pin:") and value == 1):
            return labels.label(key)
        return f"Counts {value:.3g} times as much as usual" if value else "Does not count"

    return [
        Line(key, labels.chip(key), label(key, value), value, True)
        for key, value in state.adjustments.items()
    ]


def evidence(state: State, keys: list[str], most: int) -> dict[str, list[tuple[str, int, str]]]:
    """For each feature, the verb, id and title of its weightiest lessons."""
    history, verbs = state.history, {KINDS[kind]: verb for kind, verb in VERBS.items()}
    weightiest = np.argsort(np.abs(history.weights), kind="stable")[::-1]
    table, lessons = state.corpus.table[history.rows[weightiest]], state.lessons[weightiest]
    found: dict[str, dict[int, str]] = {key: {} for key in keys}
    for key in filter(state.corpus.feature, keys):
        for lesson in lessons[np.flatnonzero(table == state.corpus.feature(key)) // table.shape[1]]:
            if len(found[key]) < most:
                found[key].setdefault(int(lesson["article"]), verbs[lesson["kind"]])
    ids = {article for articles in found.values() for article in articles}
    titles = dict(Article.objects.filter(pk__in=ids).values_list("pk", "title"))
    return {key: [(verb, pk, titles[pk]) for pk, verb in articles.items()] for key, articles in found.items()}
