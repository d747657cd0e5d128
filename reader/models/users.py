from typing import Any

from django.contrib.auth.models import AbstractUser
from django.db import models, transaction
from django.db.models import F


class User(AbstractUser):
    """A reader and their preferences."""

    time_zone = models.CharField(max_length=64, blank=True)
    show_counts = models.BooleanField(default=True)
    learning = models.BooleanField(default=True)

    @transaction.atomic
    def save(self, *args: Any, **kwargs: Any) -> None:
        adding = self._state.adding
        super().save(*args, **kwargs)
        if adding:
            Shelf.objects.create(user=self)


class ShelfQuerySet(models.QuerySet["Shelf"]):
    @transaction.atomic(savepoint=False)
    def outdate(self, *, events: bool = False, articles: bool = False) -> None:
        """Call this in the transaction that changes anything a shelf is ranked or drawn from.

        `events` has every process read the reader's events anew. Without it they only look for higher ids,
        which is enough for events added after this call: it locks the shelf, so those commit in id order.
        `articles` says that only those have changed, which can wait for the end of a refresh.
        """
        # Locked in one order, so that two feeds with the same readers cannot deadlock.
        locked = self.order_by("pk").select_for_update(of=["self"], no_key=True).values("pk")
        Shelf.objects.filter(pk__in=locked).update(
            version=F("version") + 1,
            events_version=F("events_version") + int(events),
            **({} if articles else {"urgent_version": F("version") + 1}),
        )


class Shelf(models.Model):
    """How far one reader's cards lag behind the truth. Work is due wherever the versions differ."""

    user = models.OneToOneField(User, models.CASCADE, primary_key=True)
    version = models.BigIntegerField(default=1)
    urgent_version = models.BigIntegerField(default=1)  # the last that cannot wait
    events_version = models.BigIntegerField(default=1)
    explained_version = models.BigIntegerField(default=0)
    scored_at = models.DateTimeField(null=True)

    objects = ShelfQuerySet.as_manager()

    def __str__(self) -> str:
        return f"Shelf {self.pk}, version {self.version}"
