"""An A/B test between two kinds of reason."""

from datetime import date, datetime
from typing import Self
from zoneinfo import ZoneInfo

from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models
from django.utils import timezone

from reader.models.articles import Article
from reader.models.users import User


class ReasonKind(models.TextChoices):
    LISTEN = "listen", "LISTEN"
    QLISTEN = "qlisten", "Q-LISTEN"
    HEURISTIC = "heuristic", "Heuristic"


class Experiment(models.Model):
    first = models.CharField(
        "first kind of reason", max_length=10, choices=ReasonKind, default=ReasonKind.HEURISTIC
    )
    second = models.CharField(
        "second kind of reason", max_length=10, choices=ReasonKind, default=ReasonKind.LISTEN
    )
    days = models.IntegerField(
        default=28,
        validators=[MinValueValidator(2), MaxValueValidator(365)],
        help_text="It starts when you save, tells its readers so, and stops by itself after this many days.",
    )
    started = models.DateTimeField(editable=False)
    ends = models.DateTimeField(editable=False)
    time_zone = models.CharField(max_length=64, editable=False)  # in which its days are counted

    def __str__(self) -> str:
        return f"{self.get_first_display()} against {self.get_second_display()}"

    @property
    def running(self) -> bool:
        return timezone.now() < self.ends

    def date_of(self, moment: datetime) -> date:
        return moment.astimezone(ZoneInfo(self.time_zone)).date()


class UnitQuerySet(models.QuerySet["Unit"]):
    def at(self, moment: datetime) -> Self:
        return self.filter(since__lte=moment, until__gt=moment)


class Unit(models.Model):
    """What is given one kind of reason at random: a reader or, if there are few, one reader's day."""

    experiment = models.ForeignKey(Experiment, models.CASCADE, related_name="units")
    user = models.ForeignKey(User, models.CASCADE, related_name="+")
    since = models.DateTimeField()
    until = models.DateTimeField()
    kind = models.CharField(max_length=10, choices=ReasonKind)
    stratum = models.IntegerField()

    objects = UnitQuerySet.as_manager()

    def __str__(self) -> str:
        return f"Unit {self.pk}"


class Sighting(models.Model):
    """The first time that a unit opened “Why?” on an article."""

    unit = models.ForeignKey(Unit, models.CASCADE, related_name="sightings", db_index=False)
    article = models.ForeignKey(Article, models.SET_NULL, null=True, related_name="+")
    reason = models.TextField()  # its sort, such as "kw", and never its subject
    at = models.DateTimeField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["unit", "article"], name="one_sighting_an_article")]

    def __str__(self) -> str:
        return self.reason
