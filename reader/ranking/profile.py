"""Everything learned about a reader, and the articles that taught it."""

from dataclasses import dataclass

import numpy as np

from explain.scoring.features import KEYWORDS, NAMESPACES, OUTLET, SOURCE, SUBJECT
from reader.kinds import EVENTS, kind_of
from reader.models import Article
from reader.ranking.causes import one_publication
from reader.ranking.snapshot import Snapshot
from reader.ranking.wording import Wording
from reader.text.keywords import is_telling

OFFERED_KEYWORDS = 3


@dataclass(frozen=True)
class Line:
    key: str
    name: str
    label: str
    value: float  # for a term that varies by card, its factor
    adjusted: bool = False


def learned(
    snapshot: Snapshot, *, query: str = "", kind: str = "", against: bool = False, start: int = 0, size: int
) -> tuple[list[Line], int]:
    """Some of the learned weights, those most in favour (or most against) first, and how many there are."""
    weights, vocabulary, wording = snapshot.profile.weights, snapshot.corpus.vocabulary, Wording(snapshot)
    features = np.flatnonzero(weights)
    if kind in NAMESPACES:
        features = features[vocabulary.namespaces()[features] == NAMESPACES.index(kind)]
    if query := query.strip().lower():
        feeds = {snapshot.corpus.feature(f"source:{pk}"): feed.title for pk, feed in snapshot.feeds.items()}
        names = (feeds.get(f) or vocabulary.names[f].partition(":")[2] for f in features.tolist())
        features = features[np.fromiter((query in name.lower() for name in names), bool)]
    lines = []
    order = np.argsort(weights[features] if against else -weights[features], kind="stable")
    for feature in features[order[start : start + size]]:
        name = vocabulary.names[feature]
        adjusted = name.lower() in snapshot.adjustments
        lines.append(
            Line(name.lower(), wording.chip(name), wording.learned(name), float(weights[feature]), adjusted)
        )
    return lines, len(features)


def adjusted(snapshot: Snapshot) -> list[Line]:
    wording = Wording(snapshot, snapshot.adjustments)

    def label(key: str, value: float) -> str:
        if kind_of(key).feature or (key.startswith("pin:") and value == 1):
            return wording.label(key)
        if value < 0:
            return "Counts against"
        return f"Counts {value:.3g} times as much as usual" if value else "Does not count"

    return [
        Line(key, wording.chip(key), label(key, value), value, True)
        for key, value in sorted(snapshot.adjustments.items())
    ]


def lessons_behind(snapshot: Snapshot, keys: list[str], most: int) -> dict[str, list[tuple[str, int, str]]]:
    """For each feature, the verb, id and title of its weightiest lessons."""
    history, verbs = snapshot.history, [kind.verb for kind in EVENTS.values()]
    weightiest = np.argsort(np.abs(history.weights), kind="stable")[::-1]
    table, lessons = snapshot.corpus.table[history.rows[weightiest]], snapshot.lessons[weightiest]
    found: dict[str, dict[int, str]] = {key: {} for key in keys}
    for key in filter(snapshot.corpus.feature, keys):
        for lesson in lessons[np.flatnonzero(table == snapshot.corpus.feature(key)) // table.shape[1]]:
            if len(found[key]) < most:
                found[key].setdefault(int(lesson["article"]), verbs[lesson["kind"]])
    ids = {article for articles in found.values() for article in articles}
    titles = Article.objects.filter(pk__in=ids).titles_for(snapshot.user)
    return {key: [(verb, pk, titles[pk]) for pk, verb in articles.items()] for key, articles in found.items()}


def own_features(snapshot: Snapshot, article_id: int) -> list[tuple[str, str]]:
    """The key and name of an article's subject, its most telling keywords, its feed and any other outlet."""
    corpus, wording = snapshot.corpus, Wording(snapshot)
    found = []
    for row in corpus.rows([article_id]):
        own = corpus.table[row]
        words = [feature for feature in own[KEYWORDS] if feature and corpus.counts[feature] > 1]
        words.sort(
            key=lambda feature: (
                not is_telling(wording.name(corpus.vocabulary.names[feature]), snapshot.languages)
            )
        )
        outlet = [] if one_publication(corpus, np.array([row]))[0] else [own[OUTLET]]
        found += [own[SUBJECT], *words[:OFFERED_KEYWORDS], own[SOURCE], *outlet]
    return [(name.lower(), wording.name(name)) for name in (corpus.vocabulary.names[f] for f in found if f)]
