"""No page asks the database more for many articles than for few."""

from django.core.cache import cache
from django.db import connection
from django.test.utils import CaptureQueriesContext

from reader.articles import events
from reader.models import Card, User
from reader.ranking.teaching import teach
from reader.tasks import explain_shelf
from tests.reading import newsstand

PAGES = """/ /?folder=Trees /latest/ /saved/ /history/ /search/?q=the /feeds/ /profile/ /hidden/ /insight/
/saved/archive/ /tags/
/settings/ /articles/{article}/ /articles/{article}/why/ /admin/reader/feed/ /admin/reader/article/
/admin/reader/event/ /admin/reader/profileweights/{user}/change/ /admin/reader/card/
/admin/reader/card/{card}/change/""".split()  # noqa: SIM905


def queries(client, name, each):
    """For each page: as it is first drawn after a press, and as it is drawn from stored cards."""
    user = User.objects.create_superuser(name)
    client.force_login(user)
    for feed in newsstand(user, each):
        for pk in feed.articles.order_by("pk").values_list("pk", flat=True)[: each // 5]:
            events.record(user, pk, "read")
            events.record(user, pk, "saved")
    found = {}
    for page in PAGES:
        for stored in False, True:
            explain_shelf(user.pk)
            if not stored:
                teach(user, "kw:violin", "more")
            card = Card.objects.filter(user=user).earliest("rank")
            address = page.format(article=card.article_id, card=card.pk, user=user.pk)
            cache.clear()
            with CaptureQueriesContext(connection) as made:
                assert client.get(address).status_code == 200
            found[page, stored] = len(made)
    return found


def test_no_page_queries_row_by_row(client, db):
    queries(client, "ada", 9)  # Django caches some lookups of its own on first use
    few, many = queries(client, "bob", 9), queries(client, "cy", 40)
    assert many == few and max(many.values()) <= 16
