from typing import Any

from django.core.management.base import CommandParser

from reader.management.moving import ImportCommand
from reader.models import User
from reader.portability.moving import files
from reader.portability.moving.belongings import Belongings
from reader.portability.moving.bringing import bring


class Command(ImportCommand):
    help = f"Import the stars, labels, read state and feeds in another reader's export. {files.ACCEPTED}"

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file")

    def run(self, user: User, options: dict[str, Any]) -> None:
        with open(options["file"], "rb") as file, Belongings() as things:
            files.read(file, str(options["file"]), things)
            self.report(*bring(user, things, self.progress))
