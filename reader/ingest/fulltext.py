"""An article's full text, taken from its own page for one reader."""

from collections import Counter
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from datetime import timedelta

import filetype
from django.conf import settings
from django.db import transaction
from django.db.models import Q
from django.utils import timezone

from reader.articles import copies
from reader.errors import Refusal
from reader.fetch.client import fetch
from reader.fetch.schedule import CLOCK_SLACK
from reader.ingest import addresses
from reader.ingest.children import MAX_SECONDS, Children
from reader.ingest.pages import Page, read_page
from reader.models import Article, Copy, Feed, Subscription, TextRequest, User
from reader.models.outdating import outdate, revise_for
from reader.parse.extract import extract
from reader.parse.links import absolute

PAGE_BYTES = 10_000_000
PAGE_SECONDS = 20
AT_ONCE = 16  # readers, each with one page under way
LEASE = timedelta(seconds=PAGE_SECONDS + MAX_SECONDS + 10)


def request_full_text(user: User, article: Article) -> None:
    if not article.link:
        raise Refusal("This article has no link to fetch its text from.")
    TextRequest.objects.update_or_create(user=user, article=article, defaults={"by_hand": True, "error": ""})


@transaction.atomic
def drop_full_text(user: User, article: Article) -> None:
    copy = _locked_copy(user.pk, article)
    TextRequest.objects.filter(user=user, article=article).delete()
    copy.fetched = []
    _save(copy, article)
    outdate(Q(user=user))


def fetch_due_texts() -> int:
    """Each reader has a queue, so that one's slow sites hold up nobody else. Returns the number stored."""
    under_way: dict[Future[str | Page], TextRequest] = {}
    served: Counter[int] = Counter()
    stored = 0
    with Children() as children, ThreadPoolExecutor(AT_ONCE, "full-text") as threads:
        while True:
            waiting = set(TextRequest.objects.filter(_due()).values_list("user", flat=True).distinct())
            waiting -= {request.user_id for request in under_way.values()}
            for user in sorted(waiting, key=lambda user: served[user])[: AT_ONCE - len(under_way)]:
                if request := _claim(user):
                    served[user] += 1
                    whole = addresses.without_text().filter(pk=request.article_id).exists()
                    page = threads.submit(_read_page, request.article, _selector(request), whole, children)
                    under_way[page] = request
            if not under_way:
                return stored
            for done in wait(under_way, timeout=1, return_when=FIRST_COMPLETED).done:
                request = under_way.pop(done)
                try:
                    stored += _store(request, done.result())
                except Refusal as refusal:
                    TextRequest.objects.filter(pk=request.pk).update(error=str(refusal), leased_until=None)


def _due() -> Q:
    """A lease that ends later than any can was taken before the clock was set back."""
    now = timezone.now()
    return Q(error="") & ~Q(leased_until__range=(now, now + LEASE + CLOCK_SLACK))


def _claim(user: int) -> TextRequest | None:
    due = TextRequest.objects.filter(_due(), user=user)
    while request := due.select_related("article").order_by("-by_hand", "-pk").first():
        if due.filter(pk=request.pk).update(leased_until=timezone.now() + LEASE):
            return request
    return None


def _selector(request: TextRequest) -> str:
    followed = Subscription.objects.filter(user=request.user_id, feed=request.article.feed_id)
    return followed.values_list("selector", flat=True).first() or ""


def _read_page(article: Article, selector: str, whole: bool, children: Children) -> str | Page:
    """Its text or, if it is wanted `whole`, its title and features too."""
    headers = {"Accept": "text/html, */*;q=0.5"}
    page = fetch(
        article.link, settings.FETCH_NETWORKS, headers=headers, max_bytes=PAGE_BYTES, seconds=PAGE_SECONDS
    )
    if file := filetype.guess(page.body):
        raise Refusal(
            f"This is a file ({file.extension.upper()}), whose text Whyshelf cannot read. Open the original."
        )
    if whole:
        if addresses.is_dead_end(article.link, page.url):
            raise Refusal("The address now leads to the site’s front page, so the page may be gone.")
        link = article.link if page.home == article.link else absolute(page.home, "") or article.link
        return children.submit(
            read_page, page.body, page.content_type, page.url, link, addresses.given_title(article)
        ).result()
    return children.submit(extract, page.body, page.content_type, page.url, article.title, selector).result()


@transaction.atomic
def _store(request: TextRequest, content: str | Page) -> bool:
    copy = _locked_copy(request.user_id, request.article)
    if not TextRequest.objects.filter(pk=request.pk).delete()[0]:
        return False  # dropped or purged meanwhile
    if isinstance(content, Page):
        addresses.fill(request.user, request.article, content)
    else:
        copies.add_fetched(copy, [content])
        _save(copy, request.article)
    return True


def _locked_copy(user: int, article: Article) -> Copy:
    """Edits and purges write copies too, while they hold the feed's lock."""
    Feed.objects.select_for_update(no_key=True).filter(pk=article.feed_id).first()
    copy = Copy.objects.filter(user=user, article=article).first()
    return copy or Copy(user_id=user, article=article, title=article.title)


def _save(copy: Copy, article: Article) -> None:
    if copy.versions or copy.fetched:
        copies.indexed(copy, copies.listed_versions([article.pk]).get(article.pk)).save()
    elif copy.pk:
        copy.delete()
    revise_for(copy.user_id, [article.feed_id], [article.pk])
