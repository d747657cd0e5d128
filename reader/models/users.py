from typing import Any

from django.contrib.auth.models import AbstractUser
from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models, transaction

from reader.models.prepared import Prepared


class User(AbstractUser):
    """A reader and their preferences."""

    time_zone = models.CharField(max_length=64, blank=True)
    show_counts = models.BooleanField(default=True)
    learning = models.BooleanField(default=True)
    edition_size = models.IntegerField(default=25, validators=[MinValueValidator(5), MaxValueValidator(200)])
    layout = models.CharField(max_length=10, choices={"cards": "Cards", "list": "List"}, default="cards")
    open_beside = models.BooleanField(default=False)  # on a wide screen, an article opens beside its list
    read_on_scroll = models.BooleanField(default=False)
    mute_in_apps = models.BooleanField(default=False)

    @transaction.atomic
    def save(self, *args: Any, **kwargs: Any) -> None:
        adding = self._state.adding
        super().save(*args, **kwargs)
        if adding:
            Shelf.objects.create(user=self)


class Shelf(models.Model):
    """How far one reader's cards lag behind the truth. See reader.models.outdating."""

    user = models.OneToOneField(User, models.CASCADE, primary_key=True)
    version = models.BigIntegerField(default=1)
    urgent_version = models.BigIntegerField(default=1)  # the last that cannot wait for a refresh to end
    fetched_version = models.BigIntegerField(default=0)  # the last that changed articles or their texts
    explained_version = models.BigIntegerField(default=0)  # of the stored cards
    scored_at = models.DateTimeField(null=True)
    expires_at = models.DateTimeField(null=True)  # sooner than usual if a mute ends

    def __str__(self) -> str:
        return f"Shelf {self.pk}, version {self.version}"


def shelf_of(user: User) -> Shelf:
    """As it is now, unlike `user.shelf`."""
    return _shelf(user.pk)[0]


_shelf = Prepared(lambda user: Shelf.objects.filter(user=user))
