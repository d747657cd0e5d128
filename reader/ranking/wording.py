"""The words for each term, from its row in `reader.kinds`. They quote real counts, not weighted evidence."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import compress

import numpy as np
from django.utils.functional import cached_property

from explain.scoring.features import OUTLET, SOURCE
from reader.articles.query import CODES
from reader.kinds import EVENTS, WEIGHTS, innermost, key_of, kind_of
from reader.models import Article, Feed
from reader.models.feeds import feed_name
from reader.ranking.rank import Ranking
from reader.ranking.snapshot import Snapshot
from reader.text.numbers import count, place, span
from reader.text.plain import shorten


class Wording:
    """Takes a key in any case, such as "kw:Berlin". The articles that `keys` name are read in one query."""

    def __init__(self, snapshot: Snapshot, keys: Iterable[str] = ()) -> None:
        self.snapshot = snapshot
        named = [int(key.partition(":")[2]) for key in keys if key and kind_of(key).of == "article"]
        self._articles = set(compress(named, np.isin(named, snapshot.events["article"]) if named else ()))
        self._said: dict[tuple[str, str], str] = {}

    def name(self, key: str) -> str:
        """What a term is about, in a word or a few."""
        kind, rest = kind_of(key := innermost(key)), key.partition(":")[2]
        if kind.of == "feed":
            followed = self.snapshot.feeds.get(int(rest))
            return followed.title if followed else self._former_feeds.get(int(rest)) or "a former feed"
        if kind.of == "article":
            return shorten(self._titles.get(int(rest), "an earlier article"), 140)
        feature = self.snapshot.corpus.feature(key.lower())
        return (
            self.snapshot.corpus.vocabulary.names[feature].partition(":")[2] if feature else rest or kind.name
        )

    def chip(self, key: str) -> str:
        return self._fill(kind_of(key).chip, key)

    def articles(self, key: str) -> str:
        """Completes "articles …": about “telescope”, from example.org."""
        fault = self.snapshot.fault(innermost(key))
        return self._fill(kind_of(innermost(key)).articles, key) + (f" ({fault})" if fault else "")

    def label(self, key: str) -> str:
        """The sentence for a term that is the same on every card."""
        return self._fill(kind_of(key).label, key)

    def label_on(self, ranking: Ranking, row: int, key: str) -> str:
        """The sentence for any term of one card."""
        if (kind := kind_of(key)).feature:
            return self.label(key)
        return kind.label.format(t=CardFacts(self, key, ranking, row))

    def learned(self, key: str) -> str:
        """The weightiest thing that the reader did, on the side that a learned weight comes down on."""
        feature, articles = self.snapshot.corpus.feature(key.lower()), self.articles(key)
        done = {
            kind: int(counts[feature]) for kind, counts in self.snapshot.learned.by_kind.items() if feature
        }
        against, total = self.snapshot.profile.weights[feature] < 0, int(self.snapshot.corpus.counts[feature])
        for kind, times in done.items():
            if times and against and WEIGHTS[kind] < 0:
                return f"You {EVENTS[kind].verb} {count(times, 'article')} {articles}"
        if not (favours := [kind for kind, times in done.items() if times and WEIGHTS[kind] > 0]):
            several = f"any of the {total:,} articles" if total > 1 else "the one article"
            if self._untaught[feature]:
                return f"Nothing learned speaks for {several} {articles}"
            return f"You have not opened {several} {articles}"
        kind = max(favours, key=lambda kind: done[kind] * (1 if against else WEIGHTS[kind]))
        if against:
            return f"You {EVENTS[kind].verb} only {done[kind]:,} of the {total:,} articles {articles}"
        return f"You {EVENTS[kind].verb} {count(done[kind], 'article')} {articles}"

    @cached_property
    def verbs(self) -> dict[int, str]:
        """For each article that a key names, the weightiest thing that the reader did in its favour."""
        lessons = self.snapshot.lessons[np.isin(self.snapshot.lessons["article"], list(self._articles))]
        favours = sorted((kind for kind in reversed(WEIGHTS) if WEIGHTS[kind] > 0), key=WEIGHTS.__getitem__)
        return {
            pk: EVENTS[kind].verb
            for kind in favours
            for pk in lessons["article"][lessons["kind"] == CODES[kind]].tolist()
        }

    def _fill(self, template: str, key: str) -> str:
        if (template, key) not in self._said:
            self._said[template, key] = template.format(t=Facts(self, key))
        return self._said[template, key]

    @cached_property
    def _titles(self) -> dict[int, str]:
        return Article.objects.filter(pk__in=self._articles).titles_for(self.snapshot.user)

    @cached_property
    def _untaught(self) -> np.ndarray:
        """For each feature, whether the reader acted on an article with it, and that taught nothing."""
        corpus, events = self.snapshot.corpus, self.snapshot.events
        untaught = corpus.rows(events["article"][~events["teaches"]])
        return corpus.count_features(corpus.mask(untaught)) > 0

    @cached_property
    def _former_feeds(self) -> dict[int, str]:
        left = self.snapshot.corpus.feeds - self.snapshot.feeds.keys()
        return {
            pk: feed_name("", *names)
            for pk, *names in Feed.objects.filter(pk__in=left).values_list("pk", "title", "url")
        }


@dataclass(slots=True)
class Facts:
    """What any of a term's templates can say."""

    wording: Wording
    key: str

    @property
    def name(self) -> str:
        return self.wording.name(self.key)

    @property
    def short_name(self) -> str:
        return shorten(self.name, 24 if kind_of(self.key).of == "article" else 32)

    @property
    def articles(self) -> str:
        return self.wording.articles(self.key)

    @property
    def basis(self) -> str:
        snapshot, key = self.wording.snapshot, key_of(self.key)
        value = snapshot.adjustments.get(key)
        # After "less", what is left above zero still comes from what was learned.
        if value is None or 0 < value <= snapshot.profile.weights[snapshot.corpus.feature(key)]:
            return self.wording.learned(self.key)
        return f"You asked for {'more' if value > 0 else 'fewer'} articles {self.articles}"

    @property
    def verb(self) -> str:
        return self.wording.verbs.get(int(self.key.partition(":")[2]), "opened")


@dataclass(slots=True)
class CardFacts(Facts):
    """What the label of a term that differs from card to card can say besides."""

    ranking: Ranking
    row: int

    @property
    def published(self) -> str:
        return "Published" if self.ranking.snapshot.corpus.articles["dated"][self.row] else "First seen"

    @property
    def age(self) -> str:
        return span(self.ranking.articles.hours[self.row] * 3600)

    @property
    def feed(self) -> str:
        return self.wording.name(f"source:{self.ranking.snapshot.corpus.articles['feed'][self.row]}")

    @property
    def pace(self) -> str:
        days = round(self.ranking.articles.pauses[self.row])
        return f"{'at most' if days >= 90 else 'about'} once in {days} days"

    @property
    def passes(self) -> str:
        times = int(self.ranking.snapshot.passes[self.row])
        return {1: "once", 2: "twice"}.get(times, f"{times} times")

    @property
    def crowding(self) -> str:
        corpus, stronger = self.ranking.snapshot.corpus, self.ranking.stronger[:, self.row]
        namespace = SOURCE if stronger[SOURCE] >= stronger[OUTLET] else OUTLET
        articles = self.wording.articles(corpus.vocabulary.names[corpus.table[self.row, namespace]])
        return f"the {place(int(stronger[namespace]) + 1)} strongest article {articles}"

    @property
    def like(self) -> str:
        return ("Faintly like", "A bit like", "Like")[self.ranking.closeness(self.row, self.key)]

    @property
    def since(self) -> str:
        return ", and then asked for fewer like it" if self.ranking.adjustments.get(self.key, 1) < 0 else ""
