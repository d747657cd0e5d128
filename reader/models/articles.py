from collections.abc import Collection, Iterator
from typing import Any, Self

from django.db import models
from django.db.models import Count, Exists, OuterRef, Q, Subquery
from django.db.models.functions import Coalesce, Length

from reader.kinds import KEEPING_ARTICLE, KEEPING_TEXT
from reader.models.events import Event
from reader.models.feeds import Feed, Subscription
from reader.models.prepared import Prepared
from reader.models.users import User
from reader.models.writing import portions


class Start(models.Func):
    """As much of a link as is indexed, since PostgreSQL refuses a long key."""

    LENGTH = 300
    template = f"substr(%(expressions)s, 1, {LENGTH})"  # SQLite matches no parameter with an index's number


class ArticleQuerySet(models.QuerySet["Article"]):
    def open_to(self, user: User) -> Self:
        """Without other readers' uploads, and without those for which an upload of the reader's stands."""
        return self.filter(_open_to(user))

    def delivered_to(self, user: User) -> Self:
        """What the reader's feeds have brought them, purged or not."""
        return self.filter(_delivered_to(user))

    def followed_by(self, user: User) -> Self:
        return self.delivered_to(user).exclude(purged_for(user))

    def visible_to(self, user: User) -> Self:
        """What was delivered, and whatever the reader has ever acted on."""
        acted = Event.ever.filter(user=user, article=OuterRef("pk"), kind__in=KEEPING_ARTICLE)
        return self.filter(_delivered_to(user) | Exists(acted))

    def linking_to(self, links: Collection[str]) -> Self:
        starts = {link[: Start.LENGTH] for link in links}
        return self.alias(start=Start("link")).filter(start__in=starts, link__in=links)

    def titles_for(self, user: User) -> dict[int, str]:
        """Of the version that the reader is shown."""
        own = Subquery(Copy.objects.filter(user=user, article=OuterRef("pk")).values("title"))
        return dict(self.values_list("pk", Coalesce(own, "title")))

    def sizes(self) -> dict[int, int]:
        """The characters that an edit or a purge of each may write: its body, and a copy for each keeper."""
        keepers = Count("events__user", distinct=True, filter=Q(events__kind__in=KEEPING_TEXT))
        copies = dict(self.values_list("pk").annotate(keepers=keepers).filter(keepers__gt=0).order_by())
        lengths = self.values_list("pk", Length("body__content"))
        return {pk: (length or 0) * (1 + 2 * copies.get(pk, 0)) for pk, length in lengths}

    def in_portions(self) -> Iterator[list[int]]:
        """Their ids, in lists that can each be purged in one `writing.turn`."""
        sizes = self.sizes()
        return portions(sizes, sizes.__getitem__)


def visible_article(user: User, pk: int) -> "Article | None":
    """With only its feed, its addresses and `stands_for` loaded."""
    return next(iter(_visible(user.pk, pk)), None) if 0 <= pk < 2**63 else None


@Prepared
def _visible(user: User, pk: int) -> "models.QuerySet[Article]":
    return Article.objects.visible_to(user).filter(pk=pk).only("feed", "link", "comments", "stands_for")


def purged_for(user: User) -> Q:
    return Q(purged=True) & ~Q(Exists(Copy.objects.filter(user=user, article=OuterRef("pk"))))


def story_for(user: User) -> Subquery:
    """Null for an article that stands alone."""
    return Subquery(StoryMember.objects.filter(user=user, article=OuterRef("pk")).values("story"))


def kin_for(user: User) -> Subquery:
    """Null or 0 for an article that is in no loose group."""
    return Subquery(Kinship.objects.filter(user=user, article=OuterRef("pk")).values("kin"))


def compared_for(user: User) -> Exists:
    return Exists(Kinship.objects.filter(user=user, article=OuterRef("pk"), compared=True))


def _open_to(user: User) -> Q:
    replaced = Exists(Article.objects.filter(owner=user, stands_for=OuterRef("pk")))
    return Q(owner=user) | (Q(owner=None) & ~Q(replaced))


def _delivered_to(user: User) -> Q:
    followed = Subscription.objects.filter(user=user)
    while_paused = Exists(followed.filter(feed=OuterRef("feed"), cut_off__lt=OuterRef("pk")))
    return Q(feed__in=followed.values("feed")) & _open_to(user) & (Q(owner=user) | ~Q(while_paused))


class Article(models.Model):
    """What lists and ranking need. The row outlives a purge, to be recognised and to keep what it taught."""

    feed = models.ForeignKey(Feed, models.CASCADE, related_name="articles", db_index=False)
    # An article that was uploaded into a shared feed belongs to its uploader, and nobody else sees it.
    owner = models.ForeignKey(User, models.CASCADE, null=True, blank=True, related_name="+", db_index=False)
    stands_for = models.BigIntegerField(null=True, blank=True)  # the same article, if the feed lists it later
    revision = models.BigIntegerField()  # its feed's, when it last changed
    guid = models.TextField(blank=True)
    digest = models.BigIntegerField(default=0)  # see reader.parse.identity
    fingerprint = models.BigIntegerField(default=0)
    link = models.TextField(blank=True)
    title = models.TextField()
    summary = models.TextField(blank=True)
    author = models.TextField(blank=True)
    image = models.TextField(blank=True)
    minutes = models.IntegerField(default=0)
    duration = models.IntegerField(default=0)  # of its sound or video, in seconds
    comments = models.TextField(blank=True, default="")  # the address of its discussion
    features = models.TextField()  # one a line, as in reader.text.features
    subject = models.TextField(blank=True)  # its name, once the similarity model is sure of one
    published = models.DateTimeField()
    first_seen = models.DateTimeField()
    unlisted_at = models.DateTimeField(null=True, blank=True)  # since when the feed's file has left it out
    purged = models.BooleanField(default=False)

    objects = ArticleQuerySet.as_manager()

    class Meta:
        indexes = [
            models.Index(fields=["feed", "revision"], name="article_changes"),
            models.Index(fields=["published", "id"], name="article_by_date"),
            models.Index(fields=["feed", "id"], name="article_arrivals"),
            models.Index(Start("link"), name="article_links"),
            models.Index(fields=["feed"], condition=Q(purged=False), name="article_retained"),
            models.Index(
                fields=["owner", "stands_for"], condition=Q(owner__isnull=False), name="article_uploads"
            ),
        ]

    def __str__(self) -> str:
        return self.title


class Body(models.Model):
    """The bulk of an article, which a purge deletes. The database indexes `title` and `text` for search."""

    article = models.OneToOneField(Article, models.CASCADE, primary_key=True)
    title = models.TextField()
    text = models.TextField(blank=True)
    content = models.TextField(blank=True)  # clean HTML
    enclosures = models.JSONField(default=list, blank=True)  # as in reader.parse.entries.Entry

    def __str__(self) -> str:
        return self.title


class Copy(models.Model):
    """The text that one reader has of an article, beyond what its body says. It is indexed like a body."""

    user = models.ForeignKey(User, models.CASCADE, related_name="copies", db_index=False)
    article = models.ForeignKey(Article, models.CASCADE, related_name="copies")
    # What the feed gave and has since lost, as in reader.articles.copies.Version. Oldest first.
    versions = models.JSONField(default=list, blank=True)
    later = models.JSONField(null=True, blank=True)  # the longest that came and went since the last mark
    last_event = models.BigIntegerField(default=-1)  # that mark's `Event.version`
    fetched = models.JSONField(default=list, blank=True)  # clean HTML from the article's page, oldest first
    # The rest is derived from those and the body: `text` from all, and the others from the one that is shown.
    title = models.TextField()
    summary = models.TextField(blank=True)
    image = models.TextField(blank=True)
    minutes = models.IntegerField(default=0)
    text = models.TextField(blank=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["user", "article"], name="one_copy_an_article")]

    def __str__(self) -> str:
        return self.title


class TextRequest(models.Model):
    """A reader's wish for an article's full text. It is deleted when it is met."""

    user = models.ForeignKey(User, models.CASCADE, related_name="+", db_index=False)
    article = models.ForeignKey(Article, models.CASCADE, related_name="+")
    by_hand = models.BooleanField(default=False)  # these go before those that a feed's setting makes
    leased_until = models.DateTimeField(null=True, blank=True)
    error = models.TextField(blank=True)  # empty while it is due

    class Meta:
        constraints = [models.UniqueConstraint(fields=["user", "article"], name="one_request_an_article")]

    def __str__(self) -> str:
        return f"Request for article {self.article_id}"


class Playback(models.Model):
    """Where a reader stopped in an article's sound or video. It teaches nothing, and outdates no shelf."""

    SLOWEST, FASTEST, LONGEST = 0.25, 4, 10**7

    user = models.ForeignKey(User, models.CASCADE, related_name="playbacks", db_index=False)
    article = models.ForeignKey(Article, models.CASCADE, related_name="+")
    file = models.CharField(max_length=16)  # which of the article's, as in reader.parse.files.key
    seconds = models.IntegerField()
    speed = models.FloatField()
    at = models.DateTimeField()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["user", "article", "file"], name="one_playback_a_file")
        ]

    def __str__(self) -> str:
        return f"Article {self.article_id} at {self.seconds} seconds"


class StoryMember(models.Model):
    """An article that tells the same story as another. Each reader's are grouped among their own feeds."""

    user = models.ForeignKey(User, models.CASCADE, related_name="+", db_index=False)
    article = models.ForeignKey(Article, models.CASCADE, related_name="+")
    story = models.BigIntegerField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["user", "article"], name="one_story_an_article")]
        indexes = [models.Index(fields=["user", "story"], name="story_members")]

    def __str__(self) -> str:
        return f"Article {self.article_id} in story {self.story}"


class Kinship(models.Model):
    """What the vectors have shown of one reader's article. Old rows without a loose group are deleted."""

    user = models.ForeignKey(User, models.CASCADE, related_name="+", db_index=False)
    article = models.ForeignKey(Article, models.CASCADE, related_name="+")
    kin = models.BigIntegerField()  # its loose group of near repeats, or 0
    compared = models.BooleanField()  # false if it joined the group before its own turn to be compared

    class Meta:
        constraints = [models.UniqueConstraint(fields=["user", "article"], name="one_kinship_an_article")]
        indexes = [models.Index(fields=["user", "kin"], name="kin_members")]

    def __str__(self) -> str:
        return f"Article {self.article_id} in loose group {self.kin}"


class Epoch(models.Func):
    """A time as whole seconds: arrays want numbers, and building 100,000 datetimes takes half a second."""

    template = "FLOOR(EXTRACT(EPOCH FROM %(expressions)s))::bigint"
    output_field = models.Field()  # no converter to run on each row

    def as_sqlite(self, compiler: Any, connection: Any, **extra: Any) -> Any:
        return self.as_sql(
            compiler, connection, template="CAST(strftime('%%%%s', %(expressions)s) AS INTEGER)"
        )
