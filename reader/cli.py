"""The `whyshelf` command."""

import atexit
import gc
import os
import sys


def main() -> None:
    # Imports and ingest make many objects and few cycles. Looking for them less often, and not at all
    # on the way out, takes an eighth off a short command.
    gc.set_threshold(20_000)
    atexit.register(gc.freeze)
    from django.core.management import execute_from_command_line

    os.environ["DJANGO_SETTINGS_MODULE"] = "reader.settings"
    if sys.argv[1:2] == ["serve"] and "--demo" in sys.argv:  # the settings load before arguments are parsed
        os.environ["WHYSHELF_DEMO"] = "1"
    execute_from_command_line(["whyshelf", *sys.argv[1:]])
