"""The folder or feed that a list is narrowed to."""

from dataclasses import dataclass

from django.http import Http404, QueryDict

from reader.models import Subscription, User
from reader.web.request import number, text


@dataclass(frozen=True)
class Scope:
    folder: str = ""
    feed: int | None = None

    @classmethod
    def of(cls, fields: QueryDict) -> "Scope":
        return cls(text(fields, "folder"), number(fields, "feed"))

    def title(self, user: User) -> str:
        if not self.feed:
            return self.folder
        for subscription in Subscription.objects.filter(user=user, feed=self.feed).select_related("feed"):
            return str(subscription)
        raise Http404


def folders_of(user: User) -> list[str]:
    folders = Subscription.objects.filter(user=user).exclude(folder="").values_list("folder", flat=True)
    return sorted(folders.distinct(), key=str.casefold)
