"""What a publisher writes cannot steer a terminal, or break out of OPML or an export."""

import json
from xml.etree import ElementTree

import pytest
from django.core.management import call_command

from reader.models import Feed

TEXT = 'Violin \x1b[2J \x9b31m \x1b]0;owned\x07 "/><outline xmlUrl="x"/> {"type": "end"}\r\nsecond line'


@pytest.fixture
def run(user, site, capsys, transactional_db):
    """Runs a command for a reader of a hostile feed. JSON can carry control characters that XML cannot."""
    item = {"title": TEXT, "url": site.base + TEXT, "tags": [TEXT], "authors": [{"name": TEXT}]}
    feed = {"version": "https://jsonfeed.org/version/1.1", "title": TEXT}
    feed["items"] = [item | {"id": str(n), "title": f"{n} {TEXT}", "content_text": TEXT} for n in range(2)]

    def run(*args):
        call_command(*args)
        printed = capsys.readouterr()
        assert (printed.out + printed.err).replace("\n", "").isprintable()
        return printed.out + printed.err

    url = site.publish("/feed", json.dumps(feed).encode(), "application/feed+json")
    assert "Violin" in run("add_feed", url, "--folder", TEXT)
    return run


def test_commands_print_no_control_character(run, site):
    [card, *_] = json.loads(run("shelf", "--json"))
    run("mark", card["id"], "liked")
    assert "Violin" in run("teach", f"source:{Feed.objects.get().pk}", "more")
    assert "Violin" in run("shelf")
    site.publish("/feed", status=302, headers={"Location": "nowhere:\x1b[2J"})
    assert "failed: 1" in run("refresh", "--all")


def test_exports_keep_their_shape(run):
    outlines = list(ElementTree.fromstring(run("export_opml")).iter("outline"))
    assert len(outlines) == 2 and all('{"type": "end"}' in each.get("text") for each in outlines)
    kinds = [json.loads(line)["type"] for line in run("export").splitlines()]
    assert kinds == ["whyshelf", "feed", "article", "article", "end"]
