"""Everything a reader has, as JSON Lines. docs/moving.md describes the records."""

from collections.abc import Iterator
from typing import Any

import orjson
from django.db.models import F

from reader.models import Article, User

Record = dict[str, Any]


def records(user: User) -> Iterator[bytes]:
    count = 0
    for record in _records(user):
        yield _line(record)
        count += 1
    yield _line({"type": "end", "records": count})


def _line(record: Record) -> bytes:
    line = orjson.dumps(record, option=orjson.OPT_APPEND_NEWLINE)
    # JSON allows these as they are, but many programs end a line at them.
    for separator in "\x85\u2028\u2029":
        line = line.replace(separator.encode(), b"\\u%04x" % ord(separator))
    return line


def _records(user: User) -> Iterator[Record]:
    yield {"type": "whyshelf", "version": 1}
    for each in user.subscriptions.select_related("feed").order_by("pk"):
        yield {"type": "feed", "url": each.feed.url, "title": str(each), "folder": each.folder}
    for row in (
        Article.objects.visible_to(user)
        .order_by("pk")
        .values("id", "title", "link", "published", content=F("body__content"), url=F("feed__url"))
    ):
        yield {"type": "article", "feed": row.pop("url")} | row
