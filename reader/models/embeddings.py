"""What the similarity model has made of articles. It is derived, and made again when the model changes."""

from django.db import models
from django.utils import timezone

from reader.models.articles import Article


class Encoder(models.Model):
    """The only row says which model made the stored vectors, and how its work stands."""

    name = models.TextField()
    digest = models.TextField(blank=True)  # of its weights; empty until they are at hand
    width = models.IntegerField(default=0)  # bytes a vector
    since = models.DateTimeField(default=timezone.now)  # when the vectors were last thrown away
    revision = models.BigIntegerField(default=0)

    due_at = models.DateTimeField(default=timezone.now)  # a run's lease, or the wait after a failure
    failures = models.IntegerField(default=0)
    error = models.TextField(blank=True)
    settled = models.JSONField(default=dict)  # each feed's revision when nothing was pending
    subjects_version = models.BigIntegerField(default=0)  # of the list of subjects, at that time

    def __str__(self) -> str:
        return self.name


class Embedding(models.Model):
    article = models.OneToOneField(Article, models.CASCADE, primary_key=True)
    article_revision = models.BigIntegerField()  # the one that was read
    revision = models.BigIntegerField(db_index=True)  # the encoder's, when this vector was stored
    made = models.BigIntegerField()  # microseconds since 1970, when the article was first read
    vector = models.BinaryField()  # signed bytes
    subjects_version = models.BigIntegerField(default=0)  # of the list that its article was named from

    def __str__(self) -> str:
        return f"Vector of article {self.pk}"
