from typing import Any

from django.core.management.base import CommandParser

from reader.fetch.address import without_credentials
from reader.ingest.refresh import refresh
from reader.ingest.visit import find_feeds
from reader.management.base import UserCommand, printable
from reader.models import Feed, User
from reader.subscriptions.following import add


class Command(UserCommand):
    help = "Subscribe to a feed, or to the first feed that a page links to, and fetch it."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("url")
        parser.add_argument("--folder", default="")

    def run(self, user: User, options: dict[str, Any]) -> None:
        first, *others = find_feeds(options["url"])
        subscription, said = add(user, first.url, first.title, options["folder"])
        outcome = refresh(Feed.objects.filter(pk=subscription.feed_id))
        self.stdout.write(printable(f"{said} New articles: {outcome.new}."))
        for error in outcome.failed.values():
            self.note(f"It could not be fetched, and will be tried again: {error}")
        if others:
            self.note("The page also offers these, which you can add by their addresses:")
        for choice in others:
            self.note(f"  {without_credentials(choice.url)}  {choice.title}")
