"""The words for each term. Sentences quote real counts, never the weighted evidence."""

from collections.abc import Iterable

import numpy as np
from django.utils.functional import cached_property

from explain.features import OUTLET, SOURCE
from explain.learn import EVENT_WEIGHTS
from explain.terms import kind_of
from reader.models import Article, Event, Feed
from reader.shelf.ranking import Ranking
from reader.shelf.state import KINDS, State
from reader.shelf.wording import count, place, shortened, span

VERBS = {"saved": "saved", "liked": "liked", "shared": "shared", "read": "opened", "disliked": "disliked"}
_PREPOSITIONS = {"outlet": "from", "source": "in", "author": "by", "topic": "filed under", "phrase": "with"}
_PLAIN = {
    "freshness": "freshness",
    "age": "age",
    "variety": "variety",
    "rare": "feeds that rarely post",
    "different": "something different",
}
_NEAR = ("similar", "unlike")
_CHIPS = {
    "source": "via {}",
    "author": "by {}",
    "topic": "#{}",
    "pin": "must-read: {}",
    "related": "related: {}",
}
_CHIPS |= dict.fromkeys(_NEAR, "like “{}”") | {"rare": "rarely posts"}
FAINT = 0.6  # with a short history, even the nearest article may be far


class Labels:
    """Speaks of terms by name ("kw:Berlin") or key. `names` are looked up together, to save queries."""

    def __init__(self, state: State, names: Iterable[str] = ()) -> None:
        self.state = state
        near = {int(name.partition(":")[2]) for name in names if kind_of(name) in _NEAR}
        taught = near & set(state.events["article"].tolist()) if near else near
        self._titles = (
            dict(Article.objects.filter(pk__in=taught).values_list("pk", "title")) if taught else {}
        )
        self._labels: dict[str, str] = {}

    def subject(self, name: str) -> str:
        """What a term is about, in a word or a few."""
        kind, _, rest = name.partition(":")
        if kind in ("pin", "related"):
            return self.subject(rest)
        if kind == "source":
            followed = self.state.feeds.get(int(rest))
            return followed.title if followed else self._former_feeds.get(int(rest)) or "a former feed"
        if kind in _NEAR:
            return shortened(self._titles.get(int(rest), "an earlier article"), 70)
        feature = self.state.corpus.feature(name.lower())
        return (
            self.state.corpus.vocabulary.names[feature].partition(":")[2] if feature else rest or _PLAIN[kind]
        )

    def chip(self, name: str) -> str:
        subject = shortened(self.subject(name), 24 if name.startswith(_NEAR) else 32)
        return _CHIPS.get(kind_of(name), "{}").format(subject)

    def articles(self, name: str) -> str:
        """Completes "articles …": about “telescope”, from example.org."""
        kind, subject = kind_of(name), self.subject(name)
        quoted = subject if kind in ("outlet", "source", "author") else f"“{subject}”"
        return f"{'like' if kind in _NEAR else _PREPOSITIONS.get(kind, 'about')} {quoted}"

    def label(self, name: str) -> str:
        """The sentence for a term that is the same on every card."""
        if name not in self._labels:
            self._labels[name] = self._label(name)
        return self._labels[name]

    def label_on(self, ranking: Ranking, row: int, name: str, value: float) -> str:
        """The sentence for any term of one card."""
        if name == "freshness":
            verb = "Published" if self.state.corpus.articles["dated"][row] else "First seen"
            return f"{verb} {span(ranking.articles.hours[row] * 3600)} ago"
        if name == "age":
            return f"No longer news, after {span(ranking.articles.hours[row] * 3600)}"
        if name == "rare":
            feed = self.subject(f"source:{self.state.corpus.articles['feed'][row]}")
            days = round(ranking.articles.pauses[row])
            return f"{feed} rarely posts ({'at most' if days >= 90 else 'about'} once in {days} days)"
        if name == "variety":
            namespace = SOURCE if ranking.stronger[SOURCE, row] >= ranking.stronger[OUTLET, row] else OUTLET
            crowded = self.state.corpus.vocabulary.names[self.state.corpus.table[row, namespace]]
            best = place(int(ranking.stronger[namespace, row]) + 1)
            return f"Lowered for variety: the {best} strongest article {self.articles(crowded)}"
        if name == "different":
            return "Something different, from a feed that you seldom open"
        if name.startswith(_NEAR) and abs(value) < FAINT and name not in self.state.adjustments:
            return f"{self.label(name)} (a faint likeness)"
        return self.label(name)

    def evidence(self, name: str) -> str:
        """The weightiest thing that the reader did, on the side that a learned weight comes down on."""
        feature, articles = self.state.corpus.feature(name.lower()), self.articles(name)
        done = {kind: int(counts[feature]) for kind, counts in self._events_by_feature.items() if feature}
        disliked, total = done.pop("disliked", 0), int(self.state.corpus.counts[feature])
        against = self.state.profile.weights[feature] < 0
        if disliked and against:
            return f"You disliked {count(disliked, 'article')} {articles}"
        if not any(done.values()):
            several = f"any of the {total:,} articles" if total > 1 else "the one article"
            if self._has_untaught:  # the reader may well have opened some
                return f"Nothing learned speaks for {several} {articles}"
            return f"You have not opened {several} {articles}"
        kind = max(done, key=lambda kind: done[kind] * (1 if against else EVENT_WEIGHTS[kind]))
        if against:
            return f"You {VERBS[kind]} only {done[kind]:,} of the {total:,} articles {articles}"
        return f"You {VERBS[kind]} {count(done[kind], 'article')} {articles}"

    def _label(self, name: str) -> str:
        kind, _, rest = name.partition(":")
        if kind == "pin":
            return f"You made articles {self.articles(rest)} must-reads"
        if kind == "related":
            return f"“{self.subject(name)}” appears alongside subjects that you read"
        if kind in _NEAR:
            lessons = self.state.lessons
            done = set(lessons["kind"][lessons["article"] == int(rest)].tolist())
            verbs = (verb for event, verb in VERBS.items() if KINDS[Event.Kind(event)] in done)
            verb = "disliked" if kind == "unlike" else next(verbs, "opened")
            return f"Like “{self.subject(name)}”, which you {verb}"
        if (value := self.state.adjustments.get(name.lower())) is not None:
            return f"You asked for {'more' if value > 0 else 'fewer'} articles {self.articles(name)}"
        return self.evidence(name)

    @cached_property
    def _events_by_feature(self) -> dict[str, np.ndarray]:
        state, kinds = self.state, self.state.lessons["kind"]
        tables = {kind: state.corpus.table[state.history.rows[kinds == KINDS[kind]]] for kind in VERBS}
        size = len(state.corpus.counts)
        return {
            kind: np.bincount(table.ravel(), minlength=size) for kind, table in tables.items() if table.size
        }

    @cached_property
    def _has_untaught(self) -> bool:
        return not self.state.events["teaches"].all()

    @cached_property
    def _former_feeds(self) -> dict[int, str]:
        left = set(np.unique(self.state.corpus.articles["feed"]).tolist()) - set(self.state.feeds)
        return dict(Feed.objects.filter(pk__in=left).values_list("pk", "title"))
