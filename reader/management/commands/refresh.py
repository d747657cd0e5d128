from typing import Any

from django.core.management.base import CommandParser
from django.db.models import F

from reader.articles.presence import present
from reader.errors import Refusal
from reader.ingest import due
from reader.ingest.refresh import refresh
from reader.management import base
from reader.models import Feed, Subscription, User


class Command(base.Command):
    help = "Fetch the feeds that are due, then rank and explain the shelves of present readers."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--all", action="store_true", help="fetch every feed, whether it is due or not")
        parser.add_argument("--user", metavar="NAME", help="only this reader's feeds and shelf")

    def handle(self, *args: Any, **options: Any) -> None:
        users = User.objects.filter(username=options["user"]) if options["user"] else User.objects.all()
        if options["user"] and not users:
            raise Refusal(f"There is no user called {options['user']}.")
        due.correct_for_clock()  # before asking what is due
        feeds = Feed.objects.all() if options["all"] else due.due()
        outcome = refresh(
            feeds.filter(pk__in=Subscription.objects.filter(user__in=users).values("feed")), self.progress
        )
        for feed, error in outcome.failed.items():
            self.note(f"{feed.address}: {error}")
        if outcome.offline:
            self.note("The network seems to be down. Feeds that gave no answer are due again in two minutes.")
        for user in present().filter(pk__in=users, shelf__explained_version__lt=F("shelf__version")):
            from reader.ranking.shelf import bring_up_to_date  # which loads numpy

            bring_up_to_date(user)
        self.stdout.write(
            f"Feeds checked: {outcome.checked}, failed: {len(outcome.failed)}. New articles: {outcome.new}."
        )

    def progress(self, done: int, total: int) -> None:
        if self.stderr.isatty():
            bar = f"[{'#' * (30 * done // total):30}] {done}/{total}"
            self.stderr.write(bar, style_func=str, ending="\r" if done < total else "\n")
