"""Running the A/B test of the paper's section 4.4."""

import secrets
from collections import Counter
from datetime import datetime, time, timedelta
from itertools import pairwise
from zoneinfo import ZoneInfo

from django.conf import settings
from django.db import transaction
from django.db.models import Count, Q, QuerySet
from django.utils import timezone

from explain.experiment import assign
from reader.errors import Refusal
from reader.experiments.report import FEWEST_UNITS
from reader.models import Event, Subscription, User
from reader.models.experiments import Experiment, ReasonKind, Sighting, Unit
from reader.models.outdating import outdate
from reader.ranking.card_text import sort_of_reason
from reader.ranking.shelf import CurrentShelf
from reader.ranking.standing import standing

BEFORE = timedelta(days=28)  # how far back reading counts towards the strata


def check(first: str, second: str) -> None:
    if first == second:
        raise Refusal("Choose two different kinds of reason.")
    if ReasonKind.QLISTEN in (first, second) and settings.EXPLAINER != ReasonKind.QLISTEN:
        raise Refusal("Q-LISTEN is only kept trained with WHYSHELF_EXPLAINER=qlisten, so set that first.")
    if Experiment.objects.filter(ends__gt=timezone.now()).exists():
        raise Refusal("Stop the experiment that is running first.")
    if not _readers().exists():
        raise Refusal("Nobody follows a feed yet, so there is nobody to compare.")


@transaction.atomic
def start(experiment: Experiment) -> None:
    """Save the experiment, and give every reader or, if they are few, each of their days a kind of reason."""
    outdate(Q())  # first, so that of two admins who start one at once, one waits
    check(experiment.first, experiment.second)
    readers = list(_readers())
    experiment.started, experiment.time_zone = timezone.now(), readers[0].time_zone or settings.TIME_ZONE
    today = datetime.combine(experiment.date_of(experiment.started), time(), ZoneInfo(experiment.time_zone))
    midnights = [today + timedelta(days=day) for day in range(1, experiment.days + 1)]
    experiment.ends = midnights[-1]
    reads = Event.objects.filter(kind="read", at__gte=experiment.started - BEFORE)
    experiment.save()
    if len(readers) >= FEWEST_UNITS:
        units = [Unit(user=user, since=experiment.started, until=experiment.ends) for user in readers]
        by_user = dict(reads.values_list("user").annotate(Count("pk")))
        _assign(experiment, units, [by_user.get(user.pk, 0) for user in readers], first_stratum=0)
        return
    # No stratum has two readers' days, so that the test compares each reader only with themselves.
    for number, user in enumerate(readers):
        spans = pairwise([experiment.started, *midnights])
        units = [Unit(user=user, since=since, until=until) for since, until in spans]
        # A day is expected to be as busy as that day of the week has been.
        times = reads.filter(user=user).values_list("at", flat=True)
        by_weekday = Counter(experiment.date_of(at).weekday() for at in times)
        activity = [by_weekday[experiment.date_of(unit.since).weekday()] for unit in units]
        _assign(experiment, units, activity, first_stratum=number * experiment.days)


def _assign(experiment: Experiment, units: list[Unit], activity: list[int], first_stratum: int) -> None:
    for unit, group, stratum in zip(units, *assign(activity, secrets.randbits(64)), strict=True):
        unit.experiment, unit.stratum = experiment, first_stratum + int(stratum)
        unit.kind = experiment.second if group else experiment.first
    Unit.objects.bulk_create(units)


@transaction.atomic
def stop(experiment: Experiment) -> None:
    now = timezone.now()
    if Experiment.objects.filter(pk=experiment.pk, ends__gt=now).update(ends=now):
        experiment.units.filter(since__gt=now).delete()
        experiment.units.at(now).update(until=now)
        outdate(Q())


def note_sighting(user: User, article_id: int) -> None:
    """The reader opened “Why?”. Outside an experiment, nothing is kept."""
    current, now = CurrentShelf.including(user, [article_id]), timezone.now()
    # A shelf outlasts a midnight by up to 15 minutes, and its reasons are those of the day it was ranked.
    if unit := Unit.objects.at(current.snapshot.now).filter(user=user, experiment__ends__gt=now).first():
        card = standing(current.ranking, article_id).card
        if "experiment" in card.why:
            sighting = Sighting(unit=unit, article_id=article_id, reason=sort_of_reason(card), at=now)
            Sighting.objects.bulk_create([sighting], ignore_conflicts=True)


def _readers() -> QuerySet[User]:
    return User.objects.filter(is_active=True, pk__in=Subscription.objects.values("user")).order_by("pk")
