"""Each page's queries are pinned, and the same for few articles as for many."""

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from reader.models import Card
from reader.shelf import events
from reader.tasks.shelf import catch_up
from tests.reading import article, newsstand

QUERIES = {
    "/": 3,
    "/?folder=Trees": 3,
    "/latest/": 6,
    "/saved/": 5,
    "/history/": 5,
    "/search/?q=violin": 5 if connection.vendor == "sqlite" else 4,  # SQLite's index is a table of its own
    "/feeds/": 5,
    "/profile/": 3,
    "/hidden/": 3,
    "/insight/": 4,
    "/settings/": 3,
    "/articles/{article}/": 6,
    "/articles/{article}/why/": 8,
    "/admin/reader/feed/": 5,
    "/admin/reader/article/": 5,
    "/admin/reader/event/": 5,
    "/admin/reader/weight/": 5,
    "/admin/reader/card/": 5,
    "/admin/reader/card/{card}/change/": 5,
}


@pytest.mark.parametrize("each", [8, 30])
def test_no_page_queries_row_by_row(signed_in, user, each):
    user.is_staff = user.is_superuser = True
    user.save()
    for feed in newsstand(user, each):
        for pk in feed.articles.order_by("pk").values_list("pk", flat=True)[: each // 5]:
            events.record(user, pk, "read")
            events.record(user, pk, "saved")
    events.record(user, article("The violin of birch2"), "saved")
    catch_up(user.pk)
    found = {}
    for path in QUERIES:
        address = path.format(article=article("The violin of coast2"), card=Card.objects.earliest("rank").pk)
        assert signed_in.get(address).status_code == 200
        with CaptureQueriesContext(connection) as queries:
            signed_in.get(address)
        found[path] = len(queries)
    assert found == QUERIES
