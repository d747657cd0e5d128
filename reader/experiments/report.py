"""What an experiment found: the paper's Figure 2, Table 3 and Figure 3."""

from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from datetime import date, datetime, timedelta
from functools import cached_property
from math import comb, prod
from typing import NamedTuple

import numpy as np
from django.utils import timezone

from explain.experiment import randomisation_test
from reader.models import Event
from reader.models.experiments import Experiment, Sighting, Unit

OPENED_WITHIN, SEEN_WITHIN = timedelta(minutes=2), timedelta(minutes=20)

SIGNIFICANT, FEWEST_UNITS = 0.05, 10


@dataclass
class Conduct:
    unit: Unit
    dates: list[date]  # on which it has taken part so far
    reads: dict[int | None, datetime] = field(default_factory=dict)  # by article, oldest first
    sightings: list[Sighting] = field(default_factory=list)

    @cached_property
    def then_opened(self) -> list[Sighting]:
        return [
            seen
            for seen in self.sightings
            if seen.article_id in self.reads
            and seen.at <= self.reads[seen.article_id] <= seen.at + OPENED_WITHIN
        ]

    @cached_property
    def after_opening(self) -> list[Sighting]:
        """After any article: the one just read has left the shelf, and its reason with it."""
        times = list(self.reads.values())
        return [
            seen
            for seen in self.sightings
            if bisect_left(times, seen.at - SEEN_WITHIN) < bisect_right(times, seen.at)
        ]


def conducts_of(experiment: Experiment) -> list[Conduct]:
    now, conducts, by_user = min(timezone.now(), experiment.ends), {}, defaultdict(list)
    for unit in experiment.units.filter(since__lte=now).order_by("since", "pk"):
        conducts[unit.pk] = Conduct(unit, _dates(experiment, unit.since, min(unit.until, now)))
        by_user[unit.user_id].append(unit)
    reads = Event.objects.filter(kind="read", user__in=list(by_user), at__gte=experiment.started, at__lt=now)
    for user, article, at in reads.order_by("at").values_list("user", "article", "at"):
        unit = by_user[user][bisect_right(by_user[user], at, key=lambda unit: unit.since) - 1]
        conducts[unit.pk].reads[article] = at
    for sighting in Sighting.objects.filter(unit__experiment=experiment, unit__since__lte=now):
        conducts[sighting.unit_id].sightings.append(sighting)
    return list(conducts.values())


def _dates(experiment: Experiment, since: datetime, until: datetime) -> list[date]:
    first, last = experiment.date_of(since), experiment.date_of(max(since, until - timedelta.resolution))
    return [first + timedelta(days=day) for day in range((last - first).days + 1)]


class Measure(NamedTuple):
    name: str
    values: list[str]  # for each group
    p_value: float


class Report:
    def __init__(self, experiment: Experiment) -> None:
        self.experiment, self.conducts = experiment, conducts_of(experiment)
        self.sides = np.array([each.unit.kind == experiment.second for each in self.conducts], int)
        self.groups = [
            [each for each in self.conducts if each.unit.kind == kind]
            for kind in (experiment.first, experiment.second)
        ]
        self.names = [experiment.get_first_display(), experiment.get_second_display()]

    @property
    def too_small(self) -> bool:
        """Also if the groups could have been drawn in so few ways that no result would be significant."""
        sizes, firsts = (
            Counter(each.unit.stratum for each in part) for part in (self.conducts, self.groups[0])
        )
        ways = prod(comb(size, firsts[stratum]) for stratum, size in sizes.items())
        return len(self.conducts) < FEWEST_UNITS or 2 / ways > SIGNIFICANT

    @cached_property
    def reading(self) -> Measure:
        """The one measure that the verdict rests on: among six, one would too often look significant."""
        reads, days = [len(each.reads) for each in self.conducts], [len(each.dates) for each in self.conducts]
        return self._ratio("Reads per day", reads, days, "{:.2f}")

    @property
    def significant(self) -> bool:
        return self.reading.p_value <= SIGNIFICANT

    def measures(self) -> list[Measure]:
        def sizes(part: str) -> list[int]:
            return [len(getattr(each, part)) for each in self.conducts]

        seen = sizes("sightings")
        totals = [[len(each.sightings) for each in group if each.sightings] for group in self.groups]
        return [
            self.reading,
            self._ratio("Reasons seen, as a share of reads", seen, sizes("reads")),
            Measure(
                "Reasons seen, as a share of both groups’",
                [f"{sum(group) / sum(seen):.1%}" if any(seen) else "–" for group in totals],
                self._test(seen, [1] * len(seen)),
            ),
            Measure(
                "Reasons seen per reader or day, among those with any",
                [f"{np.mean(group):.2f} ± {np.std(group):.2f}" if group else "–" for group in totals],
                self._test(seen, [min(count, 1) for count in seen]),
            ),
            self._ratio("Article opened within two minutes of seeing its reason", sizes("then_opened"), seen),
            self._ratio(
                "Reason seen within twenty minutes of opening an article", sizes("after_opening"), seen
            ),
        ]

    @cached_property
    def days(self) -> list[tuple[date, list[float | None]]]:
        """Each date's reads per reader, for each group that had a reader then."""
        means: dict[date, list[float | None]] = defaultdict(lambda: [None, None])
        for side, group in enumerate(self.groups):
            reads = Counter(self.experiment.date_of(at) for each in group for at in each.reads.values())
            readers = Counter(day for each in group for day in each.dates)
            for day, count in readers.items():
                means[day][side] = reads[day] / count
        return sorted(means.items())

    @cached_property
    def busiest(self) -> float:
        return max((mean or 0 for _, means in self.days for mean in means), default=0)

    def reasons(self) -> list[tuple[str, list[tuple[str, int, int]]]]:
        """For each group, how often each sort of reason was seen, and its article then opened."""
        tables = []
        for name, group in zip(self.names, self.groups, strict=True):
            seen = Counter(sighting.reason for each in group for sighting in each.sightings)
            opened = Counter(sighting.reason for each in group for sighting in each.then_opened)
            tables.append((name, [(reason, count, opened[reason]) for reason, count in seen.most_common()]))
        return tables

    def _ratio(self, name: str, parts: list[int], wholes: list[int], form: str = "{:.1%}") -> Measure:
        sums = zip(*(np.bincount(self.sides, counts, 2) for counts in (parts, wholes)), strict=True)
        values = [form.format(part / whole) if whole else "–" for part, whole in sums]
        return Measure(name, values, self._test(parts, wholes))

    def _test(self, parts: list[int], wholes: list[int]) -> float:
        """Over each unit's own ratio, among the units that have one."""
        has = np.flatnonzero(wholes)
        strata = [self.conducts[index].unit.stratum for index in has]
        return randomisation_test(np.take(parts, has) / np.take(wholes, has), self.sides[has], strata).p_value
