import subprocess
import sys

import pytest
from django.core.management import CommandError, call_command

from reader.models import Article, Card
from tests.site import rss


def test_add_feed_stores_a_pages_first_feed_and_lists_the_others(user, site, capsys):
    site.publish("/talk", rss())
    site.publish("/posts", rss({"title": "Tides"}))
    links = (
        f'<link rel="alternate" type="application/rss+xml" href="/{name}">' for name in ("posts", "talk")
    )
    call_command("add_feed", site.publish("/", "".join(links).encode(), "text/html"))
    assert Article.objects.followed_by(user).get().title == "Tides"
    assert f"{site.base}/talk" in capsys.readouterr().err


def test_an_import_fetches_nothing_and_a_refresh_ranks_and_reports_without_passwords(
    user, site, tmp_path, capsys
):
    urls = [site.publish("/f", rss({"title": "Tides"})), site.base.replace("//", "//ada:secret@") + "/lost"]
    (tmp_path / "feeds").write_text("".join(f'<outline xmlUrl="{url}"/>' for url in urls))
    call_command("import_opml", tmp_path / "feeds")
    assert site.requests == []
    call_command("refresh")
    out, err = capsys.readouterr()
    assert "Added 2" in out
    assert f"{site.base}/lost: There is nothing" in err
    assert Card.objects.get().article.title == "Tides"
    call_command("export_opml")
    assert urls[0] in capsys.readouterr().out


@pytest.mark.parametrize("command", ["add_feed", "import_opml"])
def test_bad_input_gets_one_line(user, command):
    with pytest.raises(CommandError, match=r"not a web address|No such file"):
        call_command(command, "no such thing")


def test_a_refresh_loads_no_parser_word_list_or_array_until_it_needs_them():
    script = (
        "import sys, django; django.setup(); import reader.management.commands.refresh; print(*sys.modules)"
    )
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert not {"celery", "feedparser", "lxml", "numpy", "regex", "simplemma", "stopwordsiso"} & {*loaded}
