"""Derived from events and adjustments, and rebuilt at will."""

from django.db import models

from reader.models.articles import Article
from reader.models.users import Shelf, User

GOOD_ENOUGH = 0.95
FEWEST_CARDS = 100  # an agreement measured on fewer says too little


class Card(models.Model):
    """One of the best places on a shelf, with every term of its score."""

    user = models.ForeignKey(User, models.CASCADE, related_name="cards", db_index=False)
    article = models.ForeignKey(Article, models.CASCADE, related_name="cards", db_index=False)
    rank = models.IntegerField()
    score = models.FloatField()
    why = models.JSONField()
    others = models.JSONField(default=list)  # ids of the story's other articles

    class Meta:
        constraints = [models.UniqueConstraint(fields=["user", "rank"], name="one_card_a_place")]

    def __str__(self) -> str:
        return f"Card {self.rank}"


class ProfileWeights(Shelf):
    """Gives the admin a row for every reader. The weights are worked out when they are asked for."""

    class Meta:
        proxy = True
        verbose_name = verbose_name_plural = "profile weights"


class Points(models.Model):
    """LISTEN's points of interest."""

    user = models.OneToOneField(User, models.CASCADE, primary_key=True)
    by_column = models.JSONField()  # {"about": [0.0, 0.31, …], …}
    version = models.BigIntegerField()  # of the shelf that they were found on

    class Meta:
        verbose_name_plural = "points of interest"

    def __str__(self) -> str:
        return f"Points of interest {self.pk}"

    def store(self) -> None:
        """Unlike `save`, this is safe while another process stores the reader's first points."""
        fields = ["by_column", "version"]
        Points.objects.bulk_create(
            [self], update_conflicts=True, unique_fields=["user"], update_fields=fields
        )

    def of(self, headings: list[str]) -> list[list[float]]:
        """A column that has no points yet is only tried at zero."""
        return [self.by_column.get(heading, [0]) for heading in headings]


class Estimator(models.Model):
    """The outcome of training Q-LISTEN, which has no model if there was too little history."""

    user = models.OneToOneField(User, models.CASCADE, primary_key=True)
    headings = models.JSONField()  # of the columns that the model takes
    model = models.BinaryField(default=b"")  # see QListen.to_bytes
    cards = models.IntegerField(default=0)  # that it was tested on
    agreement = models.FloatField(null=True)  # the share of them with exact LISTEN's top reason
    version = models.BigIntegerField()  # of the points of interest that it was trained with
    trained_at = models.DateTimeField(auto_now=True)

    def __str__(self) -> str:
        return f"Q-LISTEN {self.pk}"

    @property
    def trusted(self) -> bool:
        return self.cards >= FEWEST_CARDS and (self.agreement or 0) >= GOOD_ENOUGH

    def imitates(self, points: Points) -> bool:
        """New points change what LISTEN says, so the agreement holds only for those it was measured with."""
        return self.trusted and self.version == points.version


class Explainer(Shelf):
    """Gives the admin a row for every reader, trained or not."""

    class Meta:
        proxy = True
