import sys
from typing import Any

from reader.management.base import UserCommand
from reader.models import User
from reader.portability.backup import readable_database
from reader.subscriptions.following import export_opml


class Command(UserCommand):
    help = "Print the subscriptions as OPML."

    def handle(self, *args: Any, **options: Any) -> None:
        with readable_database():
            super().handle(*args, **options)

    def run(self, user: User, options: dict[str, Any]) -> None:
        sys.stdout.buffer.write(export_opml(user).encode())  # UTF-8, as it declares, whatever the locale
