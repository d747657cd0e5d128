"""Saving any address. One that is not yet an article becomes one, in a feed of the reader's own."""

import re
from collections.abc import Sequence
from itertools import product
from urllib.parse import unquote, urlsplit, urlunsplit

from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils import timezone

from reader.articles import events, saved, tags
from reader.errors import Refusal
from reader.fetch.address import origin, tidy, without_credentials
from reader.ingest.prepare import Rows
from reader.models import Article, Body, Event, Feed, TextRequest, User
from reader.models.feeds import SAVED_ADDRESSES
from reader.models.outdating import changing, revise_for
from reader.parse.links import absolute
from reader.text import plain

LONGEST_TITLE = 500
_IN_TEXT = re.compile(r"""https?://[^\s<>"“”«»。，、（）「」]+""", re.I)
_CLOSERS = {")": "(", "]": "["}


def address_in(text: str) -> str:
    """The first address in a shared text, without the punctuation after it, or ""."""
    found = match[0][:8000] if (match := _IN_TEXT.search(text)) else ""
    while found and (
        (last := found[-1]) in ".,;:!?'’…"
        or (last in _CLOSERS and found.count(last) > found.count(_CLOSERS[last]))
    ):
        found = found[:-1]
    return found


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


def fill(user: int, article: Article, rows: Rows) -> None:
    """Store what its page says, in a transaction that holds its feed's lock."""
    columns = {name: value for name, value in rows.article.items() if name not in ("guid", "published")}
    columns["published"] = min(rows.article["published"] or article.first_seen, article.first_seen)
    revise_for(user, [article.feed_id], [article.pk])
    Article.objects.filter(pk=article.pk).update(**columns)
    Body.objects.filter(pk=article.pk).update(**rows.body)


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


def _known(user: User, link: str) -> int | None:
    """The reader's article at this address: one that is saved already, or else the newest."""
    page, _, fragment = link.partition("#")
    is_route = fragment.startswith(("/", "!"))  # which names another page, and not a place in this one
    for spellings in map(_spellings, dict.fromkeys([link, link if is_route else page])):
        given = Q(link__in=spellings) | Q(feed__url=SAVED_ADDRESSES, guid__in=spellings)
        found = Article.objects.visible_to(user).filter(given)
        best = found.order_by(events.having(user, "saved", "pk").desc(), "-pk")
        if pk := best.values_list("pk", flat=True).first():
            return pk
    return None


def _spellings(link: str) -> list[str]:
    """With either scheme, and with or without "www." and a closing slash."""
    parts = urlsplit(link)
    host, path = parts.netloc.lower().removeprefix("www."), parts.path.removesuffix("/")
    return [link] + [
        urlunsplit((scheme, www + host, path + slash, parts.query, parts.fragment))
        for scheme, www, slash in product(("http", "https"), ("", "www."), ("", "/"))
    ]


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
    title, now = title or plain.line(unquote(link.partition("://")[2]), 100), timezone.now()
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
