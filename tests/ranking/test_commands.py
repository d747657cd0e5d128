import json
from io import StringIO

import pytest
from django.core.management import call_command

from rig.installation import Installation
from tests.reading import follow


def run(*args):
    call_command(*map(str, args), stdout=(output := StringIO()), stderr=StringIO())
    return output.getvalue()


def test_mark_and_teach_change_the_shelf(feeds):
    first, second, *_ = json.loads(run("shelf", "--json"))
    run("mark", first["id"], "saved")
    run("teach", "kw:telescope", "less")
    cards = {card["id"]: card for card in json.loads(run("shelf", "--json", "--limit", 500))}
    assert first["id"] not in cards
    assert cards[second["id"]]["rank"] > 5
    run("mark", first["id"], "saved", "--undo")
    assert len(json.loads(run("shelf", "--json", "--limit", 500))) == 64


def test_a_title_cannot_steer_the_terminal(user):
    follow(user, "alder", ["Red\x9b31m alert\u202e"])
    assert run("shelf").replace("\n", "").isprintable()


@pytest.fixture(scope="module")
def installation(tmp_path_factory):
    return Installation(tmp_path_factory.mktemp("commands")).with_owner()


@pytest.mark.parametrize(
    "command",
    [
        "mark 7 saved",
        "mark x saved",
        "mark 99999999999999999999 read",
        "mark 7 eaten",
        "teach nonsense less",
        "teach freshness harder",
        "shelf --limit 0",
        "shelf --user nobody",
        "serve --port 70000",
    ],
)
def test_bad_input_gets_one_line_and_a_failing_status(installation, command):
    done = installation.attempt(*command.split())
    assert (done.returncode != 0, done.stdout, len(done.stderr.splitlines())) == (True, "", 1)


def test_a_command_before_the_first_start_says_what_to_do(tmp_path):
    assert "Run `whyshelf serve`" in Installation(tmp_path).attempt("shelf").stderr
