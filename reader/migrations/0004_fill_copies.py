"""Moves fetched texts and stories from the shared articles to each of their readers.

It stands alone because PostgreSQL cannot alter a table in the transaction that has changed its rows.
"""

import html
import re
from typing import Any

from django.db import migrations
from django.db.models import Exists, Max, Min, OuterRef, Q
from django.utils import timezone

BATCH = 500
INLINE = "a|abbr|b|bdi|bdo|cite|code|del|dfn|em|i|ins|kbd|mark|q|rp|rt|ruby|s|samp|small|span|strike|strong|sub|sup|time|tt|u|var|wbr"


def text_of(content: str) -> str:
    spaced = re.sub(r"<[^>]*>", " ", re.sub(rf"</?(?:{INLINE})(?: [^>]*)?>", "", content))
    return " ".join(html.unescape(spaced).split())


def readers_of(apps: Any, article: Any, **wish: bool) -> set[int]:
    following = apps.get_model("reader", "Subscription").objects.filter(feed=article.feed_id, **wish)
    acting = apps.get_model("reader", "Event").ever.filter(article=article).exclude(kind="skipped")
    return {*following.values_list("user", flat=True), *acting.values_list("user", flat=True)}


def move_full_texts(apps: Any, editor: Any) -> None:
    """Nothing says who asked for a text, so everyone who could read it keeps it."""
    bodies = apps.get_model("reader", "Body").objects.select_related("article")
    Copy, TextRequest = apps.get_model("reader", "Copy"), apps.get_model("reader", "TextRequest")
    for pk in list(bodies.exclude(full_content="").values_list("pk", flat=True)):
        body = bodies.get(pk=pk)
        article, fetched, body.text = body.article, body.text, text_of(body.content)
        page_minutes = article.minutes
        article.minutes = max(round(page_minutes * len(body.text) / max(len(fetched), 1)), bool(body.text))
        own = {name: getattr(article, name) for name in ("title", "summary", "image")}
        own |= {"fetched": [body.full_content], "text": f"{fetched} {body.text}"}
        Copy.objects.bulk_create(
            Copy(user_id=user, article=article, minutes=max(page_minutes, article.minutes), **own)
            for user in readers_of(apps, article)
        )
        body.save(update_fields=["text"])
        article.save(update_fields=["minutes"])
    for body in bodies.filter(full_text_due=True):
        users = readers_of(apps, body.article, full_text=True)
        TextRequest.objects.bulk_create(TextRequest(user_id=user, article=body.article) for user in users)


def move_stories(apps: Any, editor: Any) -> None:
    Article, Subscription, Event, StoryMember, User = (
        apps.get_model("reader", name) for name in ("Article", "Subscription", "Event", "StoryMember", "User")
    )
    for user in User.objects.all():
        followed = Q(feed__in=Subscription.objects.filter(user=user).values("feed"))
        acted = Exists(Event.ever.filter(user=user, article=OuterRef("pk")))
        members = Article.objects.filter(followed | acted, story__gt=0).values_list("pk", "story")
        StoryMember.objects.bulk_create(
            (StoryMember(user=user, article_id=pk, story=story) for pk, story in members), BATCH
        )


def describe_feeds(apps: Any, editor: Any) -> None:
    now = timezone.now()
    for feed in apps.get_model("reader", "Feed").objects.all():
        ends = feed.articles.aggregate(last=Max("pk", default=0), ungrouped=Min("pk", filter=Q(story=None)))
        feed.subscriptions.update(grouped=ends["ungrouped"] - 1 if ends["ungrouped"] else ends["last"])
        if not feed.owner_id:
            feed.subscriptions.filter(paused=True).update(cut_off=ends["last"])
        listed, purged = set(feed.listed), dict(feed.articles.values_list("pk", "purged"))
        unlisted = sorted(purged.keys() - listed)
        for start in range(0, len(unlisted), BATCH):
            feed.articles.filter(pk__in=unlisted[start : start + BATCH]).update(unlisted_at=now)
        if any(purged.get(pk) for pk in listed):  # read its file afresh, which gives those their text back
            feed.digest, feed.etag, feed.last_modified = 0, "", ""
            feed.save(update_fields=["digest", "etag", "last_modified"])


class Migration(migrations.Migration):
    dependencies = [("reader", "0003_copies")]
    operations = [migrations.RunPython(step) for step in (move_full_texts, move_stories, describe_feeds)]
