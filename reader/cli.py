"""The `whyshelf` command."""

import atexit
import gc
import os
import secrets
import sys


def main() -> None:
    try:
        _run()
    except KeyboardInterrupt:  # while starting, or in one of Django's own commands
        sys.exit(130)


def _run() -> None:
    if sys.argv[1:] in (["--version"], ["version"]):  # for which Django would give its own
        from importlib.metadata import version

        print(version("whyshelf"))
        return
    # Imports and ingest make many objects and few cycles. Looking for them less often, and not at all
    # on the way out, takes an eighth off a short command. A server looks sooner, to stay small.
    gc.set_threshold(20_000 if sys.argv[1:2] == ["serve"] else 200_000)
    atexit.register(gc.freeze)
    from django.core.management import execute_from_command_line

    os.environ["DJANGO_SETTINGS_MODULE"] = "reader.settings"
    if sys.argv[1:2] == ["serve"] and "--demo" in sys.argv:  # the settings load before arguments are parsed
        os.environ["WHYSHELF_DEMO"] = "1"
    if sys.argv[1:2] in (["backup"], ["export"], ["export_opml"]):
        # They sign nothing, and the real key may be missing from a folder where it cannot be made.
        os.environ["WHYSHELF_SECRET_KEY"] = secrets.token_urlsafe()
    execute_from_command_line(["whyshelf", *sys.argv[1:]])
