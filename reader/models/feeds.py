from django.db import models
from django.db.models import F, Q
from django.utils import timezone

from reader.models.users import Shelf, User


class Feed(models.Model):
    """One address, stored and fetched once however many readers follow it."""

    url = models.TextField()  # with any credentials: show `address` instead
    # Articles that came from someone's upload must not reach other readers, so their feed is theirs alone.
    owner = models.ForeignKey(User, models.CASCADE, null=True, blank=True, related_name="+")
    title = models.TextField(blank=True)
    site = models.TextField(blank=True)
    icon = models.TextField(blank=True)
    language = models.CharField(max_length=35, blank=True)
    revision = models.BigIntegerField(default=0)

    etag = models.TextField(blank=True)
    last_modified = models.TextField(blank=True)
    fetched_at = models.DateTimeField(null=True, blank=True)
    next_fetch_at = models.DateTimeField(null=True, blank=True, default=timezone.now)  # null: gone for good
    leased_until = models.DateTimeField(null=True, blank=True)
    failures = models.IntegerField(default=0)
    error = models.TextField(blank=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["url"], condition=Q(owner=None), name="one_shared_feed_an_address"),
            models.UniqueConstraint(fields=["url", "owner"], name="one_own_feed_an_address"),
        ]

    def __str__(self) -> str:
        return self.title or self.address

    @property
    def address(self) -> str:
        scheme, _, rest = self.url.partition("://")
        host, slash, path = rest.partition("/")
        return f"{scheme}://{host.rpartition('@')[2]}{slash}{path}"

    def revise(self) -> int:
        """The revision to stamp on the articles that this transaction adds or changes."""
        Feed.objects.filter(pk=self.pk).update(revision=F("revision") + 1)
        self.refresh_from_db(fields=["revision"])
        Shelf.objects.filter(user__subscriptions__feed=self).outdate()
        return self.revision


class Subscription(models.Model):
    user = models.ForeignKey(User, models.CASCADE, related_name="subscriptions")
    feed = models.ForeignKey(Feed, models.CASCADE, related_name="subscriptions")
    title = models.TextField(blank=True)  # the reader's own name for the feed
    folder = models.TextField(blank=True)
    paused = models.BooleanField(default=False)
    full_text = models.BooleanField(default=False)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["user", "feed"], name="one_subscription_a_feed")]

    def __str__(self) -> str:
        return self.title or str(self.feed)
