"""Saving any address. One that is not yet an article becomes one, in a feed of the reader's own."""

import re
from collections.abc import Sequence
from itertools import product
from urllib.parse import unquote, urlsplit, urlunsplit

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone
from django.utils.encoding import iri_to_uri, uri_to_iri

from reader.articles import events, saved, tags
from reader.errors import Refusal
from reader.fetch.address import origin, tidy, without_credentials
from reader.ingest.pages import Page
from reader.models import Article, Body, Event, Feed, TextRequest, User
from reader.models.feeds import SAVED_ADDRESSES
from reader.models.outdating import changing, revise_for
from reader.parse.links import LONGEST, absolute, without_punctuation
from reader.text import plain

LONGEST_TITLE = 500
_IN_TEXT = re.compile(r"""https?://[^\s<>"“”«»。，、（）「」]+""", re.I)


def address_in(text: str) -> str:
    """The first address in a shared text, without the punctuation after it, or ""."""
    return without_punctuation(found[0][:LONGEST]) if (found := _IN_TEXT.search(text)) else ""


@transaction.atomic
def save_address(user: User, address: str, title: str = "", names: Sequence[str] = ()) -> int:
    """Returns the article's id. Its page is fetched later, by `fetch_due_texts`."""
    link = _link(address)
    described = {"title": "Saved from the web", "next_fetch_at": None}
    own = Feed.objects.select_for_update(no_key=True)  # so that a double click makes one article
    feed = own.get_or_create(url=SAVED_ADDRESSES, owner=user, defaults=described)[0]
    pk = _known(user, link) or _add(user, feed, link, plain.line(title, LONGEST_TITLE))
    events.record(user, pk, "saved")
    saved.bring_back(user, [pk])
    for name in names:
        tags.add(user, [pk], name)
    if without_text().filter(pk=pk).exists():
        TextRequest.objects.update_or_create(
            user=user, article_id=pk, defaults={"by_hand": True, "error": ""}
        )
    return pk


def without_text() -> QuerySet[Article]:
    """Saved addresses whose pages have not given any yet."""
    return Article.objects.filter(feed__url=SAVED_ADDRESSES, feed__owner__isnull=False, body__content="")


def given_title(article: Article) -> str:
    return "" if article.title == _title_from(article.guid) else article.title


def is_dead_end(link: str, reached: str) -> bool:
    """Many sites answer for a page that they have deleted by sending the reader to their front page."""
    asked, got = urlsplit(page_key(link)), urlsplit(page_key(reached))
    is_page = not re.fullmatch(r"(/(index|default|home)(\.\w+)?)?", asked.path, re.I)
    return asked.netloc == got.netloc and is_page and not (got.path or got.query or got.fragment)


def led_to(user: User, pk: int) -> int:
    """The article that took over the save from this short link, or else the same one."""
    emptied = without_text().filter(~events.having(user, "saved", "pk"), pk=pk, feed__owner=user)
    return emptied.values_list("stands_for", flat=True).first() or pk


def fill(user: User, article: Article, page: Page) -> None:
    """Store what its page says, in a transaction that holds its feed's lock."""
    rows = page.rows
    revise_for(user.pk, [article.feed_id], [article.pk])
    if _hand_over(user, article, page):
        return
    if page.problem:
        TextRequest.objects.create(user=user, article=article, error=page.problem)
    columns = {name: value for name, value in rows.article.items() if name not in ("guid", "published")}
    columns["published"] = min(rows.article["published"] or article.first_seen, article.first_seen)
    Article.objects.filter(pk=article.pk).update(**columns)
    Body.objects.filter(pk=article.pk).update(**rows.body)


def _hand_over(user: User, article: Article, page: Page) -> bool:
    """If it redirected to another of the reader's articles, that one gets its save and its tags."""
    had = dict(Event.objects.filter(user=user, article=article).values_list("kind", "at"))
    reached = [link for link in (absolute(page.url, ""), page.rows.article["link"]) if link != article.link]
    pk = next(filter(None, (_known(user, link, but=article.pk) for link in reached if link)), None)
    if not pk or "saved" not in had:
        return False
    events.record(user, pk, "saved", had["saved"])
    if "done" in had:
        events.record(user, pk, "done", had["done"])
    else:
        saved.bring_back(user, [pk])
    for name in tags.on(user, [article.pk]).get(article.pk, []):
        tags.add(user, [pk], name)
        tags.remove(user, [article.pk], name)
    for kind in "saved", "read":
        events.take_back_all(user, [article.pk], kind)
    # The row stays, for pages that are open on it, but without words for a search to find.
    Article.objects.filter(pk=article.pk).update(stands_for=pk, features="")
    Body.objects.filter(pk=article.pk).update(title="")
    return True


def _link(address: str) -> str:
    """Without a password, as links are shown to apps and in Atom feeds."""
    address = address.strip()
    if not address:
        raise Refusal("Give the address of the page to save.")
    if len(address.split()) > 1 and not _IN_TEXT.match(address):
        address = address_in(address) or address
    fragment = address.partition("#")[2].partition(":~:")[0]  # what follows that is a browser's highlight
    link = absolute(without_credentials(tidy(address)) + (f"#{fragment}" if fragment else ""), "")
    origin(link)
    return link


def _known(user: User, link: str, but: int = 0) -> int | None:
    """The reader's article at this address: one that is saved already, or else the newest."""
    page, _, fragment = link.partition("#")
    is_route = fragment.startswith(("/", "!"))  # which names another page, and not a place in this one
    for spellings in map(_spellings, dict.fromkeys([link, link if is_route else page])):
        typed = Article.objects.filter(feed__owner=user, feed__url=SAVED_ADDRESSES, guid__in=spellings)
        ids = Article.objects.linking_to(spellings).values_list("pk").union(typed.values_list("pk"))
        found = Article.objects.visible_to(user).filter(pk__in=ids).exclude(pk=but)
        best = found.order_by(events.having(user, "saved", "pk").desc(), "-pk")
        if pk := best.values_list("pk", flat=True).first():
            return pk
    return None


def _spellings(link: str) -> list[str]:
    """With either scheme, with or without "www." and a closing slash, and however its letters are escaped."""
    parts = urlsplit(page_key(link))
    escaped = iri_to_uri(parts.path)
    paths = {parts.path, escaped, re.sub("%..", lambda escape: escape[0].lower(), escaped)}
    paths.add(urlsplit(link).path.removesuffix("/"))
    return [link] + [
        urlunsplit((scheme, www + parts.netloc, path + slash, parts.query, parts.fragment))
        for scheme, www, path, slash in product(("http", "https"), ("", "www."), paths, ("", "/"))
    ]


def page_key(link: str) -> str:
    """The same for two links to one page: it is what all their `_spellings` share."""
    parts = urlsplit(link)
    host, path = parts.netloc.lower().removeprefix("www."), uri_to_iri(parts.path).removesuffix("/")
    return urlunsplit(("", host, path, parts.query, parts.fragment))


def _title_from(link: str) -> str:
    return plain.line(unquote(link.partition("://")[2]), 100)


def _add(user: User, feed: Feed, link: str, title: str) -> int:
    from reader.text.features import features
    from reader.text.language import language_of

    found = features(
        title=title,
        text="",
        link=link,
        author="",
        categories=[],
        language=language_of("", title),
        feed_title="",
    )
    title, now = title or _title_from(link), timezone.now()
    article = Article.objects.create(
        feed=feed,
        revision=feed.revision,
        guid=link,
        link=link,
        title=title,
        features="\n".join(found),
        published=now,
        first_seen=now,
    )
    Body.objects.create(article=article, title=title)
    revise_for(user.pk, [feed.pk], [article.pk])
    with changing(user.pk) as version:  # nothing but this event puts the article within the reader's reach
        Event.objects.create(user=user, article=article, kind="saved", teaches=user.learning, version=version)
    return article.pk
