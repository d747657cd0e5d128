from datetime import timedelta

from django.db import models
from django.utils import timezone

from reader.models.users import User

SILENCE = timedelta(seconds=45)  # longer than a write may wait for the database


class Import(models.Model):
    """How a reader's latest long import is going, for any process to show. It holds no password."""

    user = models.OneToOneField(User, models.CASCADE, related_name="+")
    step = models.TextField(default="Starting")
    done = models.IntegerField(default=0)
    total = models.IntegerField(default=0)
    alive_at = models.DateTimeField(default=timezone.now)
    report = models.JSONField(null=True, blank=True)
    error = models.TextField(blank=True)

    def __str__(self) -> str:
        return f"Import {self.pk}"

    @property
    def is_running(self) -> bool:
        return not (self.report or self.error) and abs(timezone.now() - self.alive_at) < SILENCE
