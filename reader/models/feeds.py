from django.db import models
from django.db.models import Q
from django.utils import timezone

from reader.fetch.address import without_credentials
from reader.models.users import User

NOT_ON_THE_WEB = Q(next_fetch_at=None, error="")  # as in the demo. A feed that is gone has an error.
# A reader's articles that came from no feed are held in one of their own, at one of these addresses.
SAVED_ADDRESSES, STARRED_ELSEWHERE = HOLDERS = "https://saved.invalid/", "https://starred.invalid/"


def feed_name(own_title: str, title: str, url: str) -> str:
    """What a reader sees a feed called."""
    return own_title or title or without_credentials(url)


class Feed(models.Model):
    """One address, stored and fetched once however many readers follow it."""

    url = models.TextField()  # with any credentials: show `address` instead
    # A feed that someone's upload brought into being is theirs alone, with all its articles.
    owner = models.ForeignKey(User, models.CASCADE, null=True, blank=True, related_name="+")
    title = models.TextField(blank=True)
    site = models.TextField(blank=True)
    icon = models.TextField(blank=True)
    language = models.CharField(max_length=35, blank=True)
    revision = models.BigIntegerField(default=0)  # see reader.models.outdating
    # Set when a redirect changes `url`. The old articles are for those who know the old address.
    moved_from = models.TextField(blank=True, default="")
    ttl = models.IntegerField(default=0)  # minutes for which the feed asks to be cached
    recent_since = models.DateTimeField(null=True, blank=True)  # see reader.fetch.schedule

    etag = models.TextField(blank=True)
    last_modified = models.TextField(blank=True)
    digest = models.BigIntegerField(default=0)  # of the file last stored
    downloaded_at = models.DateTimeField(null=True, blank=True)  # the last answer that was not a 304
    fetched_at = models.DateTimeField(null=True, blank=True)
    next_fetch_at = models.DateTimeField(null=True, blank=True, default=timezone.now)  # null: gone for good
    leased_until = models.DateTimeField(null=True, blank=True)
    lease = models.BigIntegerField(default=0)  # which refresh holds it
    failures = models.IntegerField(default=0)
    error = models.TextField(blank=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["url", "moved_from"], condition=Q(owner=None), name="one_shared_feed_an_address"
            ),
            models.UniqueConstraint(fields=["url", "owner"], name="one_own_feed_an_address"),
        ]

    def __str__(self) -> str:
        return feed_name("", self.title, self.url)

    @property
    def address(self) -> str:
        return without_credentials(self.url)


class Subscription(models.Model):
    user = models.ForeignKey(User, models.CASCADE, related_name="subscriptions")
    feed = models.ForeignKey(Feed, models.CASCADE, related_name="subscriptions")
    title = models.TextField(blank=True)  # the reader's own name for the feed
    folder = models.TextField(blank=True)
    paused = models.BooleanField(default=False)
    # Others may keep a paused feed going. Articles with higher ids than this wait until it is resumed.
    cut_off = models.BigIntegerField(null=True, blank=True)
    full_text = models.BooleanField(default=False)
    selector = models.TextField(blank=True, default="")  # CSS, for where the full text is on its pages
    grouped = models.BigIntegerField(default=0)  # its articles up to this id have been sorted into stories

    class Meta:
        constraints = [models.UniqueConstraint(fields=["user", "feed"], name="one_subscription_a_feed")]

    def __str__(self) -> str:
        return feed_name(self.title, self.feed.title, self.feed.url)
