"""Writes an archive's articles in its order, which breaks ties on the shelf."""

from collections import defaultdict

from django.db import connection

from reader.feeds.sanitise import text_of
from reader.models import Article, Body, Feed
from reader.portability.archive import Archive
from reader.portability.placing import Placed
from reader.portability.records import PurgedArticle, WholeArticle

_COPIED = ("guid", "digest", "fingerprint", "link", "title", "author", "minutes", "published", "first_seen")


def add_articles(archive: Archive, feeds: dict[int, Placed]) -> dict[int, int]:
    """Returns the new articles' ids, by the archive's."""
    added: dict[int, int] = {}
    stories: dict[int, list[int | None]] = defaultdict(list)
    listed: dict[Feed, list[int]] = defaultdict(list)
    for batch in archive.articles():
        new = [each for each in batch if each.id not in feeds[each.feed_id].here]
        rows = Article.objects.bulk_create(_article(each, feeds[each.feed_id].feed) for each in new)
        added |= {record.id: row.pk for record, row in zip(new, rows, strict=True)}
        Body.objects.bulk_create(
            _body(each, added[each.id]) for each in new if isinstance(each, WholeArticle)
        )
        for record in batch:
            feed, here, revived = feeds[record.feed_id]
            if record.story:
                stories[record.story].append(added.get(record.id))
            if record.listed and record.id in added:
                listed[feed].append(added[record.id])
            if record.id in revived and isinstance(record, WholeArticle):
                _revive(record, here[record.id], feed)

    # Where part of a story was here already, the new part is left to be grouped afresh.
    named = [(ids[0] if all(ids) else None, ids) for ids in stories.values()]
    grouped = [(story, pk) for story, ids in named for pk in ids if pk]
    with connection.cursor() as cursor:  # as each row has its own value
        cursor.executemany(f"UPDATE {Article._meta.db_table} SET story = %s WHERE id = %s", grouped)
    for feed, ids in listed.items():
        Feed.objects.filter(pk=feed.pk).update(listed=feed.listed + ids)
    return added


def _article(record: PurgedArticle, feed: Feed) -> Article:
    whole = isinstance(record, WholeArticle)
    return Article(
        feed_id=feed.pk,
        revision=feed.revision,
        features="\n".join(record.features),
        story=None if record.story is None else 0,
        purged=not whole,
        **{name: getattr(record, name) for name in _COPIED + ("summary", "image") * whole},
    )


def _body(record: WholeArticle, pk: int) -> Body:
    return Body(
        article_id=pk,
        title=record.title,
        text=text_of(record.full_content or record.content),
        content=record.content,
        full_content=record.full_content,
        enclosures=record.enclosures,
    )


def _revive(record: WholeArticle, pk: int, feed: Feed) -> None:
    Article.objects.filter(pk=pk).update(
        purged=False, summary=record.summary, image=record.image, revision=feed.revision
    )
    _body(record, pk).save()
