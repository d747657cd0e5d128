"""An article's full text, taken from its own page."""

import time
from datetime import timedelta

from django.conf import settings
from django.db import transaction
from django.db.models import Q
from django.utils import timezone

from reader.errors import Refusal
from reader.feeds.extract import extract
from reader.feeds.fetch import fetch
from reader.ingest.children import MAX_SECONDS, Children
from reader.models import Article, Body, Feed
from reader.text.reading import minutes

PAGE_BYTES = 10_000_000
PAGE_SECONDS = 20
RUN_SECONDS = 25  # then the task gives its thread back; the next run carries on
LEASE = timedelta(seconds=PAGE_SECONDS + MAX_SECONDS + 10)


def request_full_text(article: Article) -> None:
    if not article.link:
        raise Refusal("This article has no link to fetch its text from.")
    if not Body.objects.filter(pk=article.pk).update(full_text_due=True, full_text_error=""):
        raise Refusal("This article is no longer stored; open its link instead.")


def fetch_due_texts() -> int:
    """Returns the number of texts stored."""
    stop, stored = time.monotonic() + RUN_SECONDS, 0
    with Children() as children:
        while time.monotonic() < stop and (article := _claim()):
            try:
                page = fetch(
                    article.link,
                    settings.FETCH_NETWORKS,
                    headers={"Accept": "text/html, */*;q=0.5"},
                    max_bytes=PAGE_BYTES,
                    seconds=PAGE_SECONDS,
                )
                content, text = children.submit(extract, page.body, page.url).result()
            except Refusal as refusal:
                _finish(article, full_text_error=str(refusal))
            else:
                stored += _store(article, content, text)
    return stored


def _claim() -> Article | None:
    now = timezone.now()
    due = Body.objects.filter(Q(leased_until=None) | Q(leased_until__lt=now), full_text_due=True)
    while pk := due.order_by("-pk").values_list("pk", flat=True).first():
        if due.filter(pk=pk).update(leased_until=now + LEASE):
            return Article.objects.filter(pk=pk).first()
    return None


@transaction.atomic
def _store(article: Article, content: str, text: str) -> bool:
    feed = Feed.objects.select_for_update(no_key=True).filter(pk=article.feed_id).first()
    if not feed or not _finish(article, full_content=content, text=text, full_text_error=""):
        return False  # purged meanwhile
    Article.objects.filter(pk=article.pk).update(minutes=minutes(text), revision=feed.revise())
    return True


def _finish(article: Article, **columns: str) -> int:
    return Body.objects.filter(pk=article.pk).update(full_text_due=False, leased_until=None, **columns)
