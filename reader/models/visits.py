"""Which cards a reader has had on screen, and when. See reader.articles.visits."""

from django.db import models

from reader.models.articles import Article
from reader.models.users import User


class Visit(models.Model):
    user = models.ForeignKey(User, models.CASCADE, related_name="visits", db_index=False)
    began = models.DateTimeField()
    last = models.DateTimeField()  # when a card last came on screen
    newest = models.BigIntegerField(null=True)  # the highest id of any article when it began, unless restored

    class Meta:
        indexes = [models.Index(fields=["user", "began"], name="visits_in_order")]

    def __str__(self) -> str:
        return f"Visit {self.pk}"


class Showing(models.Model):
    user = models.ForeignKey(User, models.CASCADE, related_name="+")
    visit = models.ForeignKey(Visit, models.CASCADE, related_name="showings", db_index=False)
    article = models.ForeignKey(Article, models.CASCADE, related_name="+")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["visit", "article"], name="one_showing_a_visit")]

    def __str__(self) -> str:
        return f"Article {self.article_id} in visit {self.visit_id}"
