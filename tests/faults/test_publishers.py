"""Publishers that hang, drip or loop. tests/fetch/test_fetch.py holds each to its deadline."""

import threading
import time
from contextlib import suppress

from reader.ingest.backlog import PER_HOST
from reader.ingest.refresh import refresh
from reader.models import Article, Feed, TextRequest
from reader.subscriptions.following import subscribe
from rig.installation import eventually
from tests.faults.checks import assert_no_errors, assert_stored_once, settled
from tests.site import Site
from tests.visitor import Visitor


def test_they_hold_up_neither_other_feeds_nor_reasons(whyshelf, user, papers):
    over = threading.Event()

    def hang(handler):
        over.wait(120)

    def drip(handler):
        handler.send_response(200)
        handler.end_headers()
        with suppress(OSError):
            while not over.wait(0.2):
                handler.wfile.write(b" ")

    with Site("127.0.0.2") as slow, Site("127.0.0.3") as looping:
        for name, page in (("/hang", hang), ("/drip", drip)):
            subscribe(user, slow.publish(name, page))
        loop = subscribe(
            user, looping.publish("/?token=swordfish", status=302, headers={"Location": ""})
        ).feed
        with whyshelf.serving() as server:
            ada = Visitor(server)
            eventually(lambda: Article.objects.count() == len(papers.titles))
            eventually(lambda: "loop" in Feed.objects.get(pk=loop.pk).error)

            # Each press wakes a task that would wait on the publisher, and there are more than threads.
            Article.objects.update(link=slow.base + "/hang")
            for number, article in enumerate(ada.cards()[:14]):
                subscribe(user, slow.publish(f"/{number}", hang))
                assert ada.press("/feeds/refresh/", feed=Feed.objects.latest("pk").pk).ok
                assert ada.press(f"/articles/{article}/full-text/").ok
                time.sleep(0.1)
            assert ada.less("freshness").ok
            ada.await_reasons()
            waited_for = Feed.objects.filter(url__startswith=slow.base)
            assert not waited_for.exclude(error="").exists()

            over.set()  # and what had to wait is not forgotten
            eventually(lambda: not Feed.objects.filter(fetched_at=None).exists() and settled())
            eventually(lambda: not TextRequest.objects.filter(error="").exists())
    assert_no_errors(server)
    log = server.log.read_text()
    assert f"Feed {loop.pk} at 127.0.0.3 failed: The address redirects in a loop" in log
    assert "40 new articles" in log and "swordfish" not in log


def test_a_refresh_out_of_time_leaves_the_rest_due(papers):
    assert refresh(seconds=0).left == len(papers.urls) - PER_HOST
    assert refresh().checked == len(papers.urls) - PER_HOST
    assert_stored_once(papers)
