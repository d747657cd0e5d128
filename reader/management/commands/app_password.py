from typing import Any

from django.core.management.base import CommandParser

from reader.management.base import UserCommand
from reader.models import User
from reader.sync import clients


class Command(UserCommand):
    help = "Print a new password for one sync client. It can be revoked on the settings page."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("name", help="what to call the client, such as “phone”")

    def run(self, user: User, options: dict[str, Any]) -> None:
        self.stdout.write(clients.create(user, options["name"]))
