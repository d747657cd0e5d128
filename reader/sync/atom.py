"""Atom feeds of Saved, of a tag and of the top picks, each behind a token that opens nothing else."""

import secrets
from datetime import datetime
from typing import Any, NamedTuple
from uuid import NAMESPACE_URL, uuid5

from django.db.models import OuterRef, Subquery
from django.utils.feedgenerator import Atom1Feed
from django.utils.html import escape

from reader.articles import saved, tags
from reader.articles.copies import Version, versions_for
from reader.articles.previews import previews_of
from reader.articles.query import PAGE
from reader.errors import Refusal
from reader.models import Event, User
from reader.models.clients import AtomFeed
from reader.sync import picks
from reader.sync.clients import digest_of, use


class Listed(NamedTuple):
    at: datetime
    reasons: str = ""  # HTML


def create(user: User, kind: str, tag: str = "") -> str:
    """Returns the token, which is stored only as a hash."""
    tag = tags.spelling(user, tag) if kind == "tag" else ""
    if kind not in AtomFeed.LISTS or (kind == "tag" and not tag):
        raise Refusal("Choose Saved, Top picks or one of your tags.")
    token = secrets.token_hex(16)
    user.atom_feeds.create(kind=kind, tag=tag, digest=digest_of(token))
    return token


def feed_with(token: str) -> AtomFeed | None:
    return use(AtomFeed.objects.filter(user__is_active=True, digest=digest_of(token)))


def document(feed: AtomFeed, home: str) -> str:
    """The same text for as long as the list stays the same. `home` is Whyshelf's own address."""
    user, listed = feed.user, _listed(feed)
    texts, tagged = versions_for(user, listed), tags.on(user, listed)
    written = _Document(
        f"Whyshelf: {feed}",
        home if feed.kind == "picks" else f"{home}saved/",
        "",
        author_name="Whyshelf",
        feed_guid=_id(user, f"feed {feed.pk}"),
        updated=max((each.at for each in listed.values()), default=feed.created),
    )
    for article in previews_of(user, list(listed)):
        at, reasons = listed[article.id]
        written.add_item(
            article.title,
            article.link or f"{home}articles/{article.id}/",
            reasons + escape(article.summary or article.title),
            author_name=article.author or article.outlet or article.feed,
            unique_id=_id(user, f"{feed.kind} {article.id}"),
            pubdate=at,
            updateddate=at,
            categories=tagged.get(article.id, []),
            content=reasons + next(iter(texts[article.id].values()), Version("")).content,
        )
    return written.writeString("utf-8")


def _listed(feed: AtomFeed) -> dict[int, Listed]:
    user = feed.user
    if feed.kind == "picks":
        picks.renew(user)
        current = user.picks.filter(dropped=None).order_by("rank")
        return {pick.article_id: Listed(pick.offered, pick.reasons) for pick in current}
    if feed.kind == "saved":
        return {pk: Listed(at) for pk, at in saved.page(user)[0].items()}
    # The latest to be tagged, as an article that was saved long ago must get into the feed too.
    saves = Event.objects.filter(user=user, article=OuterRef("article"), kind="saved")
    found = user.tags.filter(name=tags.spelling(user, feed.tag)).annotate(at=Subquery(saves.values("at")))
    latest = found.filter(at__isnull=False).order_by("-pk").values_list("article", "at")[:PAGE]
    return {pk: Listed(at) for pk, at in latest}


def _id(user: User, name: str) -> str:
    """It outlasts a new token and a new address for the server. The date tells installations apart."""
    return uuid5(NAMESPACE_URL, f"whyshelf:{user.pk} {user.date_joined.timestamp()} {name}").urn


class _Document(Atom1Feed):
    """Django's has no content, and dates an empty feed by the clock."""

    def latest_post_date(self) -> datetime:
        return self.feed["updated"]

    def add_item_elements(self, handler: Any, item: dict[str, Any]) -> None:
        super().add_item_elements(handler, item)
        if item["content"]:
            handler.addQuickElement("content", item["content"], {"type": "html"})
