"""What an experiment found: the paper's Figure 2, Table 3 and Figure 3."""

from collections import Counter, defaultdict
from datetime import date
from functools import cached_property
from typing import NamedTuple

import numpy as np

from explain.experiment import randomisation_test
from reader.listwise.conduct import conducts_of
from reader.models.experiments import Experiment

SIGNIFICANT, FEWEST_UNITS = 0.05, 10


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
        self.too_small = len(self.conducts) < FEWEST_UNITS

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
