from typing import Any

from django.core.management.base import CommandParser

from reader.management.base import UserCommand
from reader.models import User
from reader.portability.restore import restore


class Command(UserCommand):
    help = "Add everything in a file from `export` to an account."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file")

    def run(self, user: User, options: dict[str, Any]) -> None:
        with open(options["file"], "rb") as file:
            self.stdout.write(restore(user, file))
