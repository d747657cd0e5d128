"""One article as each reader exports it."""

import json
from io import BytesIO
from zipfile import ZIP_DEFLATED, ZipFile

from reader.portability.moving import files
from reader.portability.moving.belongings import Belongings
from reader.portability.moving.bringing import bring

STATE = "user/-/state/com.google/"
TEXT = "<p>Every word of it, café and all</p>"


def import_file(user, data, name="export"):
    with Belongings() as things:
        files.read(BytesIO(data), name, things)
        return bring(user, things).summary


def encoded(value):
    return json.dumps(value, indent=1, ensure_ascii=False).encode()


def zipped(members, method=ZIP_DEFLATED):
    with ZipFile(data := BytesIO(), "w", method) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return data.getvalue()


def opml(url):
    return f'<opml><body><outline text="Sea"><outline xmlUrl="{url}"/></outline></body></opml>'


def _seconds(report):
    return int(report["pubDate"].timestamp())


def _google(report, url, *marks):
    return {
        "title": report["title"],
        "published": _seconds(report),
        "canonical": [{"href": report["link"]}],
        "content": {"content": TEXT},
        "origin": {"streamId": f"feed/{url}"},
        "categories": [STATE + "reading-list", *marks],
    }


# Each takes a feed's address and three of its reports: one starred and labelled, one read and one unread.


def freshrss(url, star, read, unread):
    def item(report, *marks):
        origin = {"streamId": "feed/7", "feedUrl": url}
        return _google(report, url, *marks) | {"guid": report["guid"], "origin": origin}

    starred = item(star, STATE + "read", STATE + "starred", "user/-/label/Sky")
    items = [starred, item(read, STATE + "read"), item(unread, STATE + "unread")]
    return zipped(
        {
            "feeds_2024-01-01.opml.xml": opml(url),
            "starred_2024-01-01.json": encoded(
                {"id": "user/a/state/org.freshrss/starred", "items": [starred]}
            ),
            "feed_2024-01-01_1_7.json": encoded({"id": "user/a/state/org.freshrss/feed/7", "items": items}),
        }
    )


def inoreader(url, star, read, unread):
    was_read, labels = "user/1005/state/com.google/read", ["user/1005/label/Sky", "user/1005/label/Sea"]
    starred = _google(star, url, was_read, *labels) | {"starred": 1700000000}
    items = [starred, _google(read, url, was_read), _google(unread, url)]
    return zipped({"subscriptions.xml": opml(url), "starred.json": encoded({"items": items})})


def feedbin(url, star, read, unread):
    date = star["pubDate"].strftime("%Y-%m-%dT%H:%M:%S.000000Z")
    row = {"id": 1, "title": star["title"], "author": None, "content": TEXT, "url": star["link"]}
    return encoded([row | {"published": date, "created_at": date}])


def bookmarks(report):
    link = f'<DT><A HREF="{report["link"]}?utm_source=feedly" ADD_DATE="1700000000">{report["title"]}</A>'
    return f"<!DOCTYPE NETSCAPE-Bookmark-file-1>\n<DL><p>\n{link}\n</DL>"


def feedly(url, star, read, unread):
    return zipped(
        {
            "feedly.opml": opml(url),
            "my boards/board-Sky-bookmarks.html": bookmarks(star),
            "read/november.html": bookmarks(read) + bookmarks(star),
        }
    )


def tiny_tiny_rss(url, star, read, unread):
    def item(report, **marks):
        return {
            "guid": "SHA1:" + report["guid"],
            "title": report["title"],
            "content": TEXT,
            "link": report["link"],
            "updated": report["pubDate"].strftime("%Y-%m-%d %H:%M:%S"),
            "feed_url": url,
            "label_cache": '{"no-labels":1}',
            "note": None,
            **{"marked": 0, "published": 1, "unread": 0} | marks,
        }

    starred = item(star, marked=1, feed_url=None, label_cache='[[-1026,"Sky","",""]]', note="Mine")
    articles = [starred, item(read), item(unread, unread=1)]
    return zipped({"00000000.json": encoded({"version": 1, "articles": articles})})


def newsblur(url, star, read, unread):
    story = {
        "story_title": star["title"],
        "story_permalink": star["link"],
        "story_content": TEXT,
        "story_timestamp": str(_seconds(star)),
        "starred_timestamp": "1700000000",
        "story_feed_id": 7,
        "user_tags": ["Sky"],
    }
    return encoded({"stories": [story], "feeds": {"7": {"id": 7, "feed_address": url}}})


def miniflux(url, star, read, unread):
    def entry(report, status, starred=False):
        row = {"title": report["title"], "url": report["link"], "content": TEXT, "tags": None}
        marks = {"status": status, "starred": starred, "enclosures": None, "feed": {"feed_url": url}}
        return row | marks | {"published_at": report["pubDate"].isoformat()}

    entries = [entry(star, "read", True), entry(read, "read"), entry(unread, "unread")]
    return encoded({"total": 3, "entries": entries})
