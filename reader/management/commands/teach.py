from typing import Any

from django.core.management.base import CommandParser

from reader.management.base import UserCommand
from reader.models import User
from reader.ranking.teaching import ACTIONS, teach


class Command(UserCommand):
    help = "Press one of a reason's buttons."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("key", help="a term's key, such as kw:telescope or freshness")
        parser.add_argument("action", metavar="|".join(ACTIONS))

    def run(self, user: User, options: dict[str, Any]) -> None:
        self.note(teach(user, options["key"], options["action"]).message)
