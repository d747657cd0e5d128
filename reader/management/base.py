"""What every command shares: the reader it acts for, errors as one line, and Ctrl-C."""

from typing import Any, NoReturn

from django.core.management.base import BaseCommand, CommandError, CommandParser
from django.db import DatabaseError

from reader.errors import Refusal
from reader.models import User
from reader.runtime import interrupt


def printable(text: str) -> str:
    """One line that cannot steer a terminal."""
    return "".join(letter if letter.isprintable() else " " for letter in text)


class Command(BaseCommand):
    requires_system_checks: list[str] = []  # they import every page, which triples the start-up time

    def run_from_argv(self, argv: list[str]) -> None:
        with interrupt.ending_on_ctrl_c():
            super().run_from_argv(argv)

    def execute(self, *args: Any, **options: Any) -> str | None:
        try:
            return super().execute(*args, **options)
        except (Refusal, OSError) as error:
            raise CommandError(printable(str(error))) from error
        except DatabaseError as error:
            cause = str(error).partition("\n")[0]
            unmigrated = "no such table" in cause or cause.startswith("relation")
            advice = "Run `whyshelf serve` or `whyshelf migrate` first." if unmigrated else ""
            raise CommandError(printable(f"The database says: {cause}. {advice}")) from error
        finally:
            interrupt.exit_if_pressed()  # before Django prints the error that it may have become

    def create_parser(self, *args: Any, **kwargs: Any) -> CommandParser:
        parser = super().create_parser(*args, **kwargs)

        def one_line(message: str) -> NoReturn:
            parser.exit(2, printable(f"{parser.prog}: {message}. See --help.") + "\n")

        if parser.called_from_command_line:
            parser.error = one_line  # type: ignore[method-assign]
        return parser

    def note(self, message: str) -> None:
        self.stderr.write(printable(message), style_func=str)


class UserCommand(Command):
    """Subclasses implement `run`."""

    def create_parser(self, *args: Any, **kwargs: Any) -> CommandParser:
        parser = super().create_parser(*args, **kwargs)
        parser.add_argument("--user", metavar="NAME", help="the reader to act for, if there are several")
        return parser

    def handle(self, *args: Any, user: str | None, **options: Any) -> None:
        found = list((User.objects.filter(username=user) if user else User.objects.all())[:2])
        if user and not found:
            raise Refusal(f"There is no user called {user}.")
        if not found:
            raise Refusal("There is no account yet. Run `whyshelf serve` and open the link that it prints.")
        if len(found) > 1:
            raise Refusal("There are several users. Choose one with --user NAME.")
        self.run(found[0], options)

    def run(self, user: User, options: dict[str, Any]) -> None:
        raise NotImplementedError
