"""A reader gives a feed a new address.

The feed becomes their own, since its old articles are not for whoever else follows the new address. The next
refresh compares the new file with those articles, as it does after any move.
"""

from typing import Any

from django.db import transaction
from django.db.models import Case, ManyToOneRel, Q, Value, When
from django.utils import timezone

from reader.errors import Refusal
from reader.kinds import innermost, kind_of
from reader.models import Article, Body, Event, Feed, Subscription, User
from reader.models.outdating import changing
from reader.subscriptions.following import followed_at

_FRESH_START = {
    **dict.fromkeys(("moved_from", "etag", "last_modified", "error"), ""),
    **dict.fromkeys(("digest", "failures", "lease"), 0),
    **dict.fromkeys(("downloaded_at", "fetched_at", "leased_until"), None),
}


@transaction.atomic
def change_address(subscription: Subscription, url: str) -> Subscription:
    """Fetches nothing. The subscription that is returned is to a copy, if others have a part in the feed."""
    user = subscription.user
    feed = Feed.objects.select_for_update().filter(pk=subscription.feed_id).first()
    with changing(user.pk) as version:
        if not (feed and (current := user.subscriptions.filter(feed=feed).first())):
            raise Refusal("You no longer follow that feed.")
        if (twin := followed_at(user, url)) and twin != current:
            raise Refusal(f"You already follow that address, as {twin}.")
        if Feed.objects.filter(owner=user, url=url).exclude(pk=feed.pk).exists():
            raise Refusal("You have articles from an earlier feed at that address. Add it as a feed instead.")
        # The new revision stops a refresh that is under way from storing the old address's answer.
        columns = {"url": url, "owner": user, "next_fetch_at": timezone.now(), "revision": feed.revision + 1}
        if _others_have_a_part(feed, user):
            described = {name: getattr(feed, name) for name in ("title", "site", "icon", "language")}
            _move(current, Feed.objects.create(**described, **columns), version)
        else:
            Feed.objects.filter(pk=feed.pk).update(**_FRESH_START, **columns)
    return user.subscriptions.get(pk=current.pk)


def _others_have_a_part(feed: Feed, user: User) -> bool:
    return (
        feed.subscriptions.exclude(user=user).exists()
        or Event.ever.filter(article__feed=feed).exclude(user=user).exists()
        or feed.articles.exclude(Q(owner=None) | Q(owner=user)).exists()
    )


def _move(subscription: Subscription, feed: Feed, version: int) -> None:
    """Copy the reader's articles into `feed`, and point all that is the reader's at the copies."""
    user, old = subscription.user, subscription.feed
    ids: dict[int, int] = {}
    for portion in old.articles.visible_to(user).order_by("pk").in_portions():
        copied = _copy(portion, feed)
        _repoint(user, copied)
        Event.ever.filter(article__in=copied.values()).update(version=version)
        ids |= copied
    old.articles.filter(owner=user).delete()
    renumbered = {"feed": {old.pk: feed.pk}, "article": ids}
    settings: list[Any] = [*user.adjustments.all(), *user.mutes.all()]
    for setting in settings:
        start, _, number = setting.key.rpartition(":")
        if (new := renumbered.get(kind_of(innermost(setting.key)).of)) and int(number) in new:
            setting.key = f"{start}:{new[int(number)]}"
            setting.save(update_fields=["key"])
    grouped = max((new for pk, new in ids.items() if pk <= subscription.grouped), default=0)
    Subscription.objects.filter(pk=subscription.pk).update(feed=feed, cut_off=None, grouped=grouped)


def _copy(ids: list[int], feed: Feed) -> dict[int, int]:
    """The id of each article's copy."""
    rows = {row["id"]: row for row in Article.objects.filter(pk__in=ids).order_by("pk").values()}
    stamp = {"id": None, "feed_id": feed.pk, "revision": feed.revision, "owner_id": None, "stands_for": None}
    made = Article.objects.bulk_create(Article(**{**row, **stamp}) for row in rows.values())
    copied = {pk: article.pk for pk, article in zip(rows, made, strict=True)}
    bodies = list(Body.objects.filter(pk__in=ids))
    for body in bodies:
        body.pk = copied[body.pk]
    Body.objects.bulk_create(bodies)
    return copied


def _repoint(user: User, copied: dict[int, int]) -> None:
    """In every table that has rows for a reader and an article, so that a new one is not forgotten."""
    for relation in Article._meta.get_fields(include_hidden=True):
        if not isinstance(relation, ManyToOneRel):
            continue
        model, column = relation.field.model, relation.field.name
        if any(field.name == "user" for field in model._meta.fields):
            rows = model._base_manager.filter(user=user, **{f"{column}__in": copied})
            cases = [
                When(**{column: pk}, then=Value(copied[pk])) for pk in {*rows.values_list(column, flat=True)}
            ]
            if cases:
                rows.update(**{column: Case(*cases)})
