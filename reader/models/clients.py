from django.db import models
from django.utils import timezone

from reader.models.articles import Article
from reader.models.users import User


class ClientPassword(models.Model):
    """Lets one sync client in, until it is deleted."""

    user = models.ForeignKey(User, models.CASCADE, related_name="client_passwords")
    name = models.TextField()
    digest = models.CharField(max_length=64, unique=True)  # SHA-256 of the password
    # SHA-256 of Fever's `api_key`. Empty for a password of 0.1, as the key cannot be had from `digest`.
    fever_digest = models.CharField(max_length=64, blank=True, db_index=True)
    id_offset = models.BigIntegerField(default=0)  # added to Google Reader item ids; 0 for a password of 0.1
    created = models.DateTimeField(default=timezone.now)
    last_used = models.DateTimeField(null=True, blank=True)
    wants_picks = models.BooleanField(default=True)  # until the client unsubscribes from Top picks
    listed = models.BigIntegerField(default=0)  # when it last asked what is new, as in Arrival.at

    def __str__(self) -> str:
        return self.name


class AtomFeed(models.Model):
    """Lets whoever has its address read one of a reader's lists, until it is deleted."""

    LISTS = {"saved": "Saved", "picks": "Top picks", "tag": "Tagged"}

    user = models.ForeignKey(User, models.CASCADE, related_name="atom_feeds")
    kind = models.CharField(max_length=10, choices=LISTS)
    tag = models.TextField(blank=True)
    digest = models.CharField(max_length=64, unique=True)  # SHA-256 of the token
    created = models.DateTimeField(default=timezone.now)
    last_used = models.DateTimeField(null=True, blank=True)

    def __str__(self) -> str:
        return self.LISTS[self.kind] + (f" “{self.tag}”" if self.tag else "")


class Pick(models.Model):
    """An article that sync clients have been offered as a top pick."""

    user = models.ForeignKey(User, models.CASCADE, related_name="picks", db_index=False)
    article = models.ForeignKey(Article, models.CASCADE, related_name="+")
    offered = models.DateTimeField()
    rank = models.IntegerField()
    reasons = models.TextField()  # HTML
    dropped = models.DateTimeField(null=True, blank=True)  # when it left the top of the shelf
    returned = models.BooleanField(default=False)  # whether it has left and come back

    class Meta:
        constraints = [models.UniqueConstraint(fields=["user", "article"], name="one_pick_an_article")]

    def __str__(self) -> str:
        return f"Pick {self.article_id}"


class Arrival(models.Model):
    """An item's place in the order in which a reader's apps were offered them. See reader.sync.arrivals."""

    user = models.ForeignKey(User, models.CASCADE, related_name="arrivals", db_index=False)
    item = models.BigIntegerField()  # an article's id, or a pick's
    at = models.BigIntegerField()  # in microseconds

    class Meta:
        constraints = [models.UniqueConstraint(fields=["user", "item"], name="one_arrival_an_item")]
        indexes = [models.Index(fields=["user", "id"], name="arrivals_in_order")]

    def __str__(self) -> str:
        return f"Arrival of item {self.item}"
