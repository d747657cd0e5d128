import threading
from datetime import timedelta

import pytest
from django.db import connection
from django.utils import timezone

from reader.articles import events
from reader.articles.previews import previews_of
from reader.ingest.fulltext import fetch_due_texts
from reader.ingest.retention import purge
from reader.ingest.store import ingest
from reader.models import Article, Copy, User
from reader.ranking.teaching import teach
from reader.subscriptions.following import edit, subscribe
from rig.installation import eventually
from tests.reading import search, shelf
from tests.site import rss

STORY = "".join(
    f"<p>On night {n} the tide rose over the harbour wall, and the pilots watched.</p>" for n in range(60)
)
PAGE = f"""<html><body><nav><a href="/">Site menu</a></nav><article><h1>Tides</h1>
<p>The pilots drew up <a href="/table">a table</a> of the <em>highest</em> tides.</p><img src="wall.jpg">
{STORY}<script>alert(1)</script></article></body></html>""".encode()


PAYWALL = b"<html><body><article><p>Please subscribe to go on reading.</p></article></body></html>"


@pytest.fixture
def tides(user, site):
    """Returns the article's path."""
    item = {"guid": "1", "title": "Tides", "link": site.publish("/tides", PAGE, "text/html")}
    text = "The cormorants left early. " * 10
    ingest(subscribe(user, site.base + "/f").feed, rss(item | {"description": text}))
    return f"/articles/{Article.objects.get().pk}/"


def fetched(client, path):
    client.post(path + "full-text/")
    fetch_due_texts()
    return client.get(path).text


def test_a_full_text_subscriber_gets_each_new_articles_page_and_an_edit_keeps_it(user, signed_in, site):
    subscription = subscribe(user, site.base + "/f")
    edit(subscription, full_text=True)
    item = {"guid": "1", "title": "Tides", "link": site.publish("/tides", PAGE, "text/html")}
    ingest(subscription.feed, rss(item))
    assert site.requests == []
    assert (fetch_due_texts(), fetch_due_texts()) == (1, 0)
    ingest(subscription.feed, rss(item | {"description": "A teaser"}))
    [hit], content = search(user, '"night 59"'), Copy.objects.get().fetched[0]
    assert (
        previews_of(user, [hit.id])[0].minutes > 1
        and "On night 59" in signed_in.get(f"/articles/{hit.id}/").text
    )
    assert f'href="{site.base}/table"' in content and f'src="{site.base}/wall.jpg"' in content
    assert "alert" not in content and "Site menu" not in content


def test_a_page_that_fails_says_why_and_is_not_tried_again(signed_in, site, tides):
    site.publish("/tides", status=404)
    assert (fetch_due_texts(), site.requests) == (0, [])
    assert "404" in fetched(signed_in, tides)
    assert (fetch_due_texts(), len(site.requests)) == (0, 1)


def test_a_paywall_takes_nothing_away_and_can_be_fetched_again(user, signed_in, site, tides):
    teach(user, "phrase:cormorants left", "mute")
    site.publish("/tides", PAYWALL, "text/html")
    page = fetched(signed_in, tides)
    assert "cormorants" in page and "Please subscribe" not in page
    assert "Please subscribe" in signed_in.get(tides + "?version=fetched").text
    assert search(user, "cormorants") and not shelf(user)
    site.publish("/tides", PAGE, "text/html")
    assert "On night 59" in fetched(signed_in, tides) and search(user, "cormorants pilots")
    site.publish("/tides", PAYWALL, "text/html")
    page = fetched(signed_in, tides)
    assert "On night 59" in page and "Please subscribe" not in page
    site.publish("/tides", PAYWALL.replace(b"Please subscribe", b"We use cookies. " * 2000), "text/html")
    fetched(signed_in, tides)
    assert search(user, "pilots cookies") and "On night 59" in signed_in.get(tides + "?version=fetched1").text


def test_fetched_text_can_be_dropped_from_the_page_from_search_and_from_mutes(user, signed_in, tides):
    teach(user, "phrase:harbour wall", "mute")
    assert shelf(user)
    fetched(signed_in, tides)
    assert not shelf(user)
    signed_in.post(tides + "full-text/", {"drop": 1})
    assert shelf(user) and not search(user, "pilots") and "cormorants" in signed_in.get(tides).text


def test_saving_a_purged_article_fetches_its_text(user, signed_in, tides):
    for _ in range(2):
        ingest(user.subscriptions.get().feed, rss())
    assert purge(timezone.now() + timedelta(days=91)) == 1
    assert "Fetch the full text" in signed_in.get(tides).text
    events.record(user, Article.objects.get().pk, "saved")
    assert fetch_due_texts() == 1
    assert "On night 59" in signed_in.get(tides).text and search(user, "pilots", saved=True)


def test_another_readers_hanging_queue_holds_up_nobody(transactional_db, signed_in, site, tides):
    over = threading.Event()
    subscription = subscribe(User.objects.create_user("bob"), site.base + "/slow")
    edit(subscription, full_text=True)
    hang = site.publish("/hang", lambda handler: over.wait())
    ingest(subscription.feed, rss(*({"title": f"Slow {n}", "guid": f"{n}", "link": hang} for n in range(20))))
    worker = threading.Thread(target=lambda: (fetch_due_texts(), connection.close()))
    worker.start()
    try:
        eventually(lambda: site.requests)
        signed_in.post(tides + "full-text/")
        eventually(lambda: "On night 59" in signed_in.get(tides).text)
        assert [path for path, _ in site.requests] == ["/hang", "/tides"]
    finally:
        over.set()
        worker.join()


def test_a_feeds_selector_says_where_the_text_is(user, signed_in, tides):
    settings = f"/feeds/{user.subscriptions.get().feed_id}/"
    assert "not a CSS selector" in signed_in.post(settings, {"selector": "p["}).text
    signed_in.post(settings, {"selector": ".gone"})
    assert "Nothing on the page matches" in fetched(signed_in, tides)
    signed_in.post(settings, {"selector": "article em"})
    fetched(signed_in, tides)
    assert Copy.objects.get().fetched == ["<em>highest</em>"]
