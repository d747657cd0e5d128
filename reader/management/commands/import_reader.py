import sys
from getpass import getpass
from typing import Any

from django.core.management.base import CommandParser

from reader.management.moving import ImportCommand
from reader.models import User
from reader.portability.moving.belongings import Belongings
from reader.portability.moving.bringing import bring
from reader.portability.moving.servers import sign_in


class Command(ImportCommand):
    help = (
        "Copy feeds, folders, stars, labels and read state from a running Miniflux or Google Reader API"
        " server. The password or key is read from standard input."
    )

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("url")
        parser.add_argument("--login", metavar="NAME", default="", help="your name there; a key needs none")

    def run(self, user: User, options: dict[str, Any]) -> None:
        password = getpass("Password or API key: ") if sys.stdin.isatty() else sys.stdin.readline()
        server = sign_in(options["url"], options["login"], password.rstrip("\r\n"))
        with Belongings() as things:
            server.read(things, self.progress)
            self.report(*bring(user, things, self.progress))
