import sys
from typing import Any

from reader.management.base import UserCommand
from reader.models import User
from reader.portability.backup import readable_database
from reader.portability.export import records


class Command(UserCommand):
    help = "Print everything you have, as JSON Lines that `restore` reads."

    def handle(self, *args: Any, **options: Any) -> None:
        with readable_database():
            super().handle(*args, **options)

    def run(self, user: User, options: dict[str, Any]) -> None:
        sys.stdout.buffer.writelines(records(user))  # as bytes, so it is UTF-8 whatever the locale
