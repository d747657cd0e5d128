from typing import Any

from django.core.management.base import CommandParser

from reader.articles.events import record, take_back
from reader.errors import Refusal
from reader.kinds import WEIGHTS
from reader.management.base import UserCommand
from reader.models import User

KINDS = [*WEIGHTS, "done"]


class Command(UserCommand):
    help = "Record what you did with an article."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("id", type=int, help="a card's id, as `shelf` prints it")
        parser.add_argument("event", metavar="|".join(KINDS))
        parser.add_argument("--undo", action="store_true", help="take the event back")

    def run(self, user: User, options: dict[str, Any]) -> None:
        if options["event"] not in KINDS:
            raise Refusal(f"“{options['event']}” is not one of {', '.join(KINDS)}.")
        (take_back if options["undo"] else record)(user, options["id"], options["event"])
