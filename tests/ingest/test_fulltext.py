from reader.ingest.fulltext import fetch_due_texts, request_full_text
from reader.ingest.store import ingest
from reader.ingest.subscriptions import edit, subscribe
from reader.models import Article, Body
from tests.site import rss

STORY = "".join(
    f"<p>On night {n} the tide rose over the harbour wall, and the pilots watched.</p>" for n in range(60)
)
PAGE = f"""<html><body><nav><a href="/">Site menu</a></nav><article><h1>Tides</h1>
<p>The pilots drew up <a href="/table">a table</a> of the <em>highest</em> tides.</p><img src="wall.jpg">
{STORY}<script>alert(1)</script></article></body></html>""".encode()


def test_a_full_text_subscriber_gets_each_new_articles_page_and_an_edit_keeps_it(user, site):
    subscription = subscribe(user, site.base + "/f")
    edit(subscription, full_text=True)
    item = {"guid": "1", "title": "Tides", "link": site.publish("/tides", PAGE, "text/html")}
    ingest(subscription.feed, rss(item))
    assert site.requests == []
    assert (fetch_due_texts(), fetch_due_texts()) == (1, 0)
    ingest(subscription.feed, rss(item | {"description": "A teaser"}))
    body = Body.objects.get()
    assert "On night 59" in body.text
    assert body.article.minutes > 1
    for kept in (f'href="{site.base}/table"', f'src="{site.base}/wall.jpg"'):
        assert kept in body.full_content
    assert "alert" not in body.full_content
    assert "Site menu" not in body.full_content


def test_a_page_that_fails_says_why_and_is_not_tried_again(user, site):
    item = {"title": "Tides", "link": site.base + "/missing", "description": "A teaser"}
    ingest(subscribe(user, site.base + "/f").feed, rss(item))
    assert (fetch_due_texts(), site.requests) == (0, [])
    request_full_text(Article.objects.get())
    assert (fetch_due_texts(), fetch_due_texts(), len(site.requests)) == (0, 0, 1)
    assert "404" in Body.objects.get(text="A teaser").full_text_error
