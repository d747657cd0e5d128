from typing import Any

from django.contrib import admin, messages
from django.db.models import Count, Q, QuerySet
from django.http import HttpRequest

from reader.admin.base import Viewer
from reader.fetch.address import trimmed, without_credentials
from reader.models import Article, Feed
from reader.models.feeds import NOT_ON_THE_WEB
from reader.runtime.worker import wake
from reader.subscriptions.following import make_due
from reader.tasks import refresh_due
from reader.text.numbers import count


class HealthFilter(admin.SimpleListFilter):
    title = parameter_name = "health"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, str]]:
        return [("working", "Working"), ("failing", "Failing")]

    def queryset(self, request: HttpRequest, queryset: QuerySet[Feed]) -> QuerySet[Feed]:
        working = queryset.filter(error="", fetched_at__isnull=False).exclude(Q(active=0))
        choices = {"working": working, "failing": queryset.exclude(error="")}
        return choices.get(self.value() or "", queryset)


@admin.register(Feed)
class FeedAdmin(Viewer):
    # `address`, never `url`, which may hold a password.
    list_display = ["__str__", "health", "address", "fetched_at", "next_fetch_at", "readers"]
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

    class Media:
        css = {"all": ["admin.css"]}

    def get_queryset(self, request: HttpRequest) -> QuerySet[Feed]:
        active = Count("subscriptions", filter=Q(subscriptions__paused=False))
        return Feed.objects.annotate(followers=Count("subscriptions"), active=active)

    def get_search_results(
        self, request: HttpRequest, feeds: QuerySet[Feed], words: str
    ) -> tuple[QuerySet[Feed], bool]:
        """Addresses are searched without their credentials, or a search could spell out a password."""
        found, _ = super().get_search_results(request, feeds, words)
        if not (part := trimmed(without_credentials(words.strip())).lower()):
            return found, False
        private = Feed.objects.filter(url__contains="@").only("url")
        by_address = Q(url__icontains=part) & ~Q(url__contains="@")
        by_address |= Q(pk__in=[feed.pk for feed in private if part in feed.address.lower()])
        return feeds.filter(by_address | Q(pk__in=found.values("pk"))), False

    def lookup_allowed(self, lookup: str, value: str, request: HttpRequest | None = None) -> bool:
        """Django allows any column, and ?url__contains= would spell out a password."""
        return lookup.partition("__")[0] in ("health", "language")

    @admin.display(ordering="failures")
    def health(self, feed: Any) -> str:
        if not feed.active:
            return f"{'Paused' if feed.followers else 'Not followed'}. {feed.error}".removesuffix(". ")
        if feed.error:
            return f"{'Failing' if feed.next_fetch_at else 'Stopped'}. {feed.error}"
        return "Working" if feed.fetched_at else "Not fetched yet"

    @admin.display(ordering="followers")
    def readers(self, feed: Any) -> int:
        return feed.followers

    @admin.action(description="Refresh now")
    def refresh_now(self, request: HttpRequest, feeds: QuerySet[Feed]) -> None:
        fetchable = feeds.exclude(Q(active=0)).exclude(NOT_ON_THE_WEB)
        due = fetchable.count()
        left_out = feeds.count() - due
        if due:
            make_due(fetchable.values("pk"))  # type: ignore[arg-type]
            wake(refresh_due)
            self.message_user(
                request, f"Fetching {count(due, 'feed')}. Reload in a moment to see how it went."
            )
        if left_out:
            why = "paused by every reader, followed by nobody, or not on the web"
            self.message_user(
                request, f"{count(left_out, 'feed')} will not be fetched: {why}.", messages.WARNING
            )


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
