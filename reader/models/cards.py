"""Derived from events and adjustments, and rebuilt at will."""

from django.db import models

from reader.models.articles import Article
from reader.models.users import Shelf, User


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
