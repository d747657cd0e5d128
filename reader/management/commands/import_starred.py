from typing import Any

from django.core.management.base import CommandParser

from reader.management.base import UserCommand
from reader.models import User
from reader.portability.starred import MAX_BYTES, import_starred


class Command(UserCommand):
    help = "Save the starred items in a JSON export from FreshRSS, Inoreader or the like."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file")

    def run(self, user: User, options: dict[str, Any]) -> None:
        with open(options["file"], "rb") as file:
            self.stdout.write(import_starred(user, file.read(MAX_BYTES + 1)))
