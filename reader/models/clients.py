from django.db import models
from django.utils import timezone

from reader.models.articles import Article
from reader.models.users import User


class ClientPassword(models.Model):
    """Lets one sync client in, until it is deleted."""

    user = models.ForeignKey(User, models.CASCADE, related_name="client_passwords")
    name = models.TextField()
    digest = models.CharField(max_length=64, unique=True)  # SHA-256 of the password
    created = models.DateTimeField(default=timezone.now)
    last_used = models.DateTimeField(null=True, blank=True)
    wants_picks = models.BooleanField(default=True)  # until the client unsubscribes from Top picks

    def __str__(self) -> str:
        return self.name


class Pick(models.Model):
    """An article that sync clients have been offered as a top pick."""

    user = models.ForeignKey(User, models.CASCADE, related_name="picks", db_index=False)
    article = models.ForeignKey(Article, models.CASCADE, related_name="+")
    offered = models.DateTimeField()
    rank = models.IntegerField()
    reasons = models.TextField()  # HTML
    dropped = models.DateTimeField(null=True, blank=True)  # when it left the top of the shelf

    class Meta:
        constraints = [models.UniqueConstraint(fields=["user", "article"], name="one_pick_an_article")]

    def __str__(self) -> str:
        return f"Pick {self.article_id}"
