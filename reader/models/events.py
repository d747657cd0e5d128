"""What a reader did and asked for. Everything else about their shelf is derived from these."""

from django.db import models
from django.db.models.functions import Coalesce
from django.utils import timezone

from reader.models.users import User

LATEST = Coalesce("reopened", "at")  # what History is ordered by


class InForce(models.Manager["Event"]):
    def get_queryset(self) -> models.QuerySet["Event"]:
        return super().get_queryset().filter(withdrawn=None)


class Event(models.Model):
    user = models.ForeignKey(User, models.CASCADE, related_name="events", db_index=False)
    article = models.ForeignKey("Article", models.CASCADE, related_name="events")
    kind = models.CharField(max_length=30)  # see reader.kinds
    at = models.DateTimeField(default=timezone.now)
    reopened = models.DateTimeField(null=True, blank=True)  # when a read article was last opened again
    teaches = models.BooleanField(default=True)  # not for a glance, while paused, or once forgotten
    rank = models.IntegerField(null=True, blank=True)  # the place in which the reader saw its card
    # An event that is taken back stays on record, so that its article stays the reader's and Undo can work.
    withdrawn = models.DateTimeField(null=True, blank=True)
    version = models.BigIntegerField(default=0)  # of the shelf when this row was last written

    ever = models.Manager["Event"]()  # first, as dumpdata and `user.events` use the first
    objects = InForce()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["user", "article", "kind"], name="one_event_a_kind")]
        indexes = [
            models.Index("user", "kind", LATEST, name="event_history"),
            models.Index(fields=["user", "version"], name="event_changes"),
        ]

    def __str__(self) -> str:
        return f"{self.kind} {self.article_id}"


class Tag(models.Model):
    """A reader's own label on an article that they keep."""

    user = models.ForeignKey(User, models.CASCADE, related_name="tags", db_index=False)
    article = models.ForeignKey("Article", models.CASCADE, related_name="+")
    name = models.TextField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["user", "name", "article"], name="one_tag_a_name")]

    def __str__(self) -> str:
        return self.name


class Adjustment(models.Model):
    """A term that the reader has set: a feature's value, or the factor on a term that varies by card."""

    user = models.ForeignKey(User, models.CASCADE, related_name="adjustments", db_index=False)
    key = models.TextField()
    value = models.FloatField()
    press = models.CharField(max_length=64, blank=True)  # which click set it, so a double click counts once

    class Meta:
        constraints = [models.UniqueConstraint(fields=["user", "key"], name="one_adjustment_a_key")]

    def __str__(self) -> str:
        return self.key


class Mute(models.Model):
    user = models.ForeignKey(User, models.CASCADE, related_name="mutes", db_index=False)
    key = models.TextField()
    folder = models.TextField(blank=True)  # empty: everywhere
    until = models.DateTimeField(null=True, blank=True)  # null: for ever

    class Meta:
        constraints = [models.UniqueConstraint(fields=["user", "key", "folder"], name="one_mute_a_place")]

    def __str__(self) -> str:
        return self.key
