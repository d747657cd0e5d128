from typing import Self

from django.db import models
from django.db.models import Exists, OuterRef, Q

from reader.models.feeds import Feed, Subscription
from reader.models.profile import Event
from reader.models.users import User


class ArticleQuerySet(models.QuerySet["Article"]):
    def followed_by(self, user: User) -> Self:
        return self.filter(feed__in=Subscription.objects.filter(user=user).values("feed"), purged=False)

    def visible_to(self, user: User) -> Self:
        """The articles of the reader's feeds, and those that they acted on before leaving a feed."""
        followed = Q(feed__in=Subscription.objects.filter(user=user).values("feed"))
        acted = Event.objects.filter(user=user, article=OuterRef("pk")).exclude(kind=Event.Kind.SKIPPED)
        return self.filter(followed | Exists(acted))

    def unread_by(self, user: User) -> Self:
        return self.filter(
            ~Exists(Event.objects.filter(user=user, article=OuterRef("pk"), kind__in=Event.READ))
        )


class Article(models.Model):
    """What lists and ranking need. The row outlives a purge, to be recognised and to keep what it taught."""

    feed = models.ForeignKey(Feed, models.CASCADE, related_name="articles", db_index=False)
    revision = models.BigIntegerField()  # see Feed.revise
    guid = models.TextField(blank=True)
    digest = models.BigIntegerField(default=0)  # see reader.feeds.identity
    fingerprint = models.BigIntegerField(default=0)
    link = models.TextField(blank=True)
    title = models.TextField()
    summary = models.TextField(blank=True)
    author = models.TextField(blank=True)
    image = models.TextField(blank=True)
    minutes = models.IntegerField(default=0)
    features = models.TextField()  # one a line, as in reader.text.features
    story = models.BigIntegerField(
        null=True, blank=True
    )  # shared within a story; 0: alone; null: not grouped yet
    published = models.DateTimeField()
    first_seen = models.DateTimeField()
    purged = models.BooleanField(default=False)

    objects = ArticleQuerySet.as_manager()

    class Meta:
        indexes = [
            models.Index(fields=["feed", "revision"], name="article_changes"),
            models.Index(fields=["published", "id"], name="article_by_date"),
            models.Index(fields=["story"], name="article_by_story"),
        ]

    def __str__(self) -> str:
        return self.title


class Body(models.Model):
    """The bulk of an article, which a purge deletes. The database indexes `title` and `text` for search."""

    article = models.OneToOneField(Article, models.CASCADE, primary_key=True)
    title = models.TextField()
    text = models.TextField(blank=True)
    content = models.TextField(blank=True)  # clean HTML
    enclosures = models.JSONField(default=list, blank=True)  # [{"url", "type"}]
    full_content = models.TextField(blank=True)  # clean HTML from the article's own page
    full_text_due = models.BooleanField(default=False)
    full_text_error = models.TextField(blank=True)
    leased_until = models.DateTimeField(null=True, blank=True)  # while the full text is being fetched

    class Meta:
        indexes = [
            models.Index(fields=["article"], condition=Q(full_text_due=True), name="body_full_text_due")
        ]

    def __str__(self) -> str:
        return self.title
