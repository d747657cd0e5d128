from django.db import models

from reader.models.users import User


class Pack(models.Model):
    """A reader's corpus and events as a process once had them. See reader.articles.packs."""

    user = models.OneToOneField(User, models.CASCADE, primary_key=True)
    format = models.TextField()
    arrays = models.BinaryField()

    def __str__(self) -> str:
        return f"Pack {self.pk}"
