from typing import Any

from django.contrib import admin
from django.db.models import Count, QuerySet
from django.http import HttpRequest

from reader.admin.base import Viewer
from reader.models import Article, Feed
from reader.runtime.worker import wake
from reader.subscriptions.following import make_due
from reader.tasks import refresh_due


class HealthFilter(admin.SimpleListFilter):
    title = parameter_name = "health"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, str]]:
        return [("working", "Working"), ("failing", "Failing")]

    def queryset(self, request: HttpRequest, queryset: QuerySet[Feed]) -> QuerySet[Feed]:
        choices = {"working": queryset.filter(error=""), "failing": queryset.exclude(error="")}
        return choices.get(self.value() or "", queryset)


@admin.register(Feed)
class FeedAdmin(Viewer):
    # `address`, never `url`, which may hold a password.
    list_display = ["__str__", "address", "working", "error", "fetched_at", "next_fetch_at", "readers"]
    fields = [
        "title",
        "address",
        "site",
        "language",
        "owner",
        "error",
        "failures",
        "fetched_at",
        "next_fetch_at",
    ]
    list_filter = [HealthFilter, "language"]
    search_fields = ["title", "site", "error"]
    ordering = ["-failures", "title"]
    actions = ["refresh_now"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Feed]:
        return Feed.objects.annotate(followers=Count("subscriptions"))

    def lookup_allowed(self, lookup: str, value: str, request: HttpRequest | None = None) -> bool:
        """Django allows any column, and ?url__contains= would spell out a password."""
        return lookup.partition("__")[0] in ("health", "language")

    @admin.display(boolean=True, ordering="failures")
    def working(self, feed: Feed) -> bool:
        return not feed.error

    @admin.display(ordering="followers")
    def readers(self, feed: Any) -> int:
        return feed.followers

    @admin.action(description="Refresh now")
    def refresh_now(self, request: HttpRequest, feeds: QuerySet[Feed]) -> None:
        make_due(feeds.values("pk"))  # type: ignore[arg-type]
        wake(refresh_due)
        self.message_user(request, "They are being fetched. Reload in a moment to see how it went.")


@admin.register(Article)
class ArticleAdmin(Viewer):
    list_display = ["title", "feed", "published", "purged"]
    fields = [
        "title",
        "feed",
        "link",
        "author",
        "published",
        "first_seen",
        "summary",
        "features",
        "owner",
        "purged",
    ]
    list_filter = ["published", "purged", "feed"]
    list_select_related = ["feed"]
    search_fields = ["title", "link"]
    ordering = ["-published", "-id"]
