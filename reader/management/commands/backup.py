from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser

from reader.management import base
from reader.portability.backup import back_up


class Command(base.Command):
    help = "Copy the SQLite database, with every account, to a new file. This is safe while serving."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", type=Path)

    def handle(self, *args: Any, file: Path, **options: Any) -> None:
        back_up(file)
        self.note(f"Backed up to {file}.")
