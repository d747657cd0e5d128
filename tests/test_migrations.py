"""A database as the first release left it opens whole, on both kinds of server."""

import json
from contextlib import ExitStack

import pytest

from rig.installation import Installation
from rig.servers import PostgreSQL

FILL = """
from django.db import connection
from django.db.migrations.executor import MigrationExecutor
from django.utils.timezone import now

apps = MigrationExecutor(connection).loader.project_state(("reader", "0002_search")).apps
def make(model, **columns):
    return apps.get_model("reader", model).objects.create(**columns)

feed = make("Feed", url="https://news.example/f", digest=7, revision=1)
users = [make("User", username=name) for name in ("ada", "bob")]
for user in users:
    make("Shelf", user=user)
    make("Subscription", user=user, feed=feed, paused=user.username == "bob")
WHOLE = "<p>The whole kestrel</p>"
for title, story, page in ("Tides", 1, WHOLE), ("Comets", 1, ""), ("Old", 0, None), ("New", None, ""):
    article = make("Article", feed=feed, revision=1, title=title, features="", story=story,
                   purged=page is None, published=now(), first_seen=now())
    if page is not None:
        text = "The whole kestrel" if page else "A teaser"
        make("Body", article=article, title=title, text=text, content="<p>A teaser</p>", full_content=page)
make("Event", user=users[0], article=article, kind="saved")
feed.listed = [article.pk - 1, article.pk]
feed.save()
"""
ASK = """
import json
from reader.articles.search import search
from reader.ranking.shelf import CurrentShelf
ada = CurrentShelf(User.objects.get(username="ada")).snapshot
print(json.dumps([len(search(ada, "kestrel")), len(search(ada, "teaser")), Feed.objects.get().digest]))
"""


@pytest.mark.parametrize("postgresql", [False, True])
def test_texts_stories_and_events_reach_each_of_their_readers(tmp_path, postgresql):
    with ExitStack() as stack:
        whyshelf = Installation(
            tmp_path, DATABASE_URL=stack.enter_context(PostgreSQL()).url if postgresql else ""
        )
        whyshelf.run("migrate", "reader", "0002")
        whyshelf.run("shell", "-c", FILL)
        whyshelf.run("migrate")
        assert json.loads(whyshelf.run("shell", "-v0", "-c", ASK)) == [1, 3, 0]
        for name, events in ("ada", 1), ("bob", 0):
            found = [json.loads(line) for line in whyshelf.run("export", "--user", name).splitlines()]
            assert sum(record["type"] == "event" for record in found) == events
            assert [
                (each["title"], each["story"], each["listed"], each.get("content"), each.get("full_content"))
                for each in found
                if "link" in each
            ] == [
                ("Tides", 1, False, "<p>A teaser</p>", "<p>The whole kestrel</p>"),
                ("Comets", 1, False, "<p>A teaser</p>", ""),
                ("Old", 0, True, None, None),
                ("New", None, True, "<p>A teaser</p>", ""),
            ]
