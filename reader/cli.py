"""The `whyshelf` command."""

import os
import sys

from django.core.management import execute_from_command_line


def main() -> None:
    os.environ["DJANGO_SETTINGS_MODULE"] = "reader.settings"
    if sys.argv[1:2] == ["serve"] and "--demo" in sys.argv:  # the settings load before arguments are parsed
        os.environ["WHYSHELF_DEMO"] = "1"
    execute_from_command_line(["whyshelf", *sys.argv[1:]])
