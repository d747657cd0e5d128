from typing import Any

from django.core.management.base import CommandParser

from reader.management.moving import ImportCommand
from reader.models import User
from reader.parse.opml import MAX_BYTES
from reader.subscriptions.following import import_opml


class Command(ImportCommand):
    help = "Subscribe to the feeds in an OPML file, without fetching them."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file")

    def run(self, user: User, options: dict[str, Any]) -> None:
        with open(options["file"], "rb") as file:
            self.report("", import_opml(user, file.read(MAX_BYTES + 1)))
