"""What each unit of an experiment did."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from dataclasses import dataclass, field
from datetime import date, datetime, timedelta
from functools import cached_property

from django.utils import timezone

from reader.models import Event
from reader.models.experiments import Experiment, Sighting, Unit

OPENED_WITHIN, SEEN_WITHIN = timedelta(minutes=2), timedelta(minutes=20)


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
    reads = Event.objects.filter(
        kind=Event.Kind.READ, user__in=list(by_user), at__gte=experiment.started, at__lt=now
    )
    for user, article, at in reads.order_by("at").values_list("user", "article", "at"):
        unit = by_user[user][bisect_right(by_user[user], at, key=lambda unit: unit.since) - 1]
        conducts[unit.pk].reads[article] = at
    for sighting in Sighting.objects.filter(unit__experiment=experiment, unit__since__lte=now):
        conducts[sighting.unit_id].sightings.append(sighting)
    return list(conducts.values())


def _dates(experiment: Experiment, since: datetime, until: datetime) -> list[date]:
    first, last = experiment.date_of(since), experiment.date_of(max(since, until - timedelta.resolution))
    return [first + timedelta(days=day) for day in range((last - first).days + 1)]
