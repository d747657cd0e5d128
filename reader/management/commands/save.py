from typing import Any

from django.core.management.base import CommandParser

from reader.ingest.addresses import led_to, save_address
from reader.ingest.fulltext import fetch_due_texts
from reader.management.base import UserCommand
from reader.models import TextRequest, User


class Command(UserCommand):
    help = "Save a web page by its address, and print its article's id."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("url")
        parser.add_argument("--tag", action="append", default=[], help="may be given more than once")

    def run(self, user: User, options: dict[str, Any]) -> None:
        pk = save_address(user, options["url"], names=options["tag"])
        fetch_due_texts()
        pk = led_to(user, pk)
        for failed in TextRequest.objects.filter(user=user, article=pk).exclude(error=""):
            self.note(f"It is saved without its text. {failed.error}")
        self.stdout.write(str(pk))
