"""What the listwise explainers have learned about each reader's shelves."""

from django.db import models

from reader.models.users import User


class Points(models.Model):
    """LISTEN's points of interest."""

    user = models.OneToOneField(User, models.CASCADE, primary_key=True)
    by_column = models.JSONField()  # {"kw 2": [0.0, 0.31, …], …}
    version = models.BigIntegerField()  # of the shelf that they were found on

    class Meta:
        verbose_name_plural = "points of interest"

    def __str__(self) -> str:
        return f"Points of interest {self.pk}"
