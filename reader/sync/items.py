"""Articles and picks in the protocol's form."""

from collections import defaultdict
from collections.abc import Iterator

from django.db.models import F

from reader.ingest.copies import Version, versions_for
from reader.models import Article, Event, User
from reader.models.clients import Pick
from reader.sync import names, picks
from reader.sync.calls import Json

BATCH = 1000
_TAGS = {kind: tag for tag, kinds in names.KINDS.items() for kind in kinds}
_COLUMNS = ("id", "feed", "title", "link", "author", "published", "first_seen")
_JOINED = {"feed_title": F("feed__title"), "site": F("feed__site")}


def items(user: User, ids: list[int]) -> Iterator[Json]:
    """Those of the items that the reader may see, in the order given."""
    for start in range(0, len(ids), BATCH):
        batch = ids[start : start + BATCH]
        articles = _articles(user, {number % names.PICK for number in batch})
        picked = [number - names.PICK for number in batch if number > names.PICK]
        for pick in user.picks.filter(article__in=picked):
            if article := articles.get(pick.article_id):
                articles[names.PICK + pick.article_id] = _as_pick(article, pick)
        yield from (articles[number] for number in batch if number in articles)


def _articles(user: User, ids: set[int]) -> dict[int, Json]:
    rows = list(Article.objects.visible_to(user).filter(pk__in=ids).values(*_COLUMNS, **_JOINED))
    followed = user.subscriptions.filter(feed__in={row["feed"] for row in rows})
    places = {feed: place for feed, *place in followed.values_list("feed", "title", "folder")}
    tags = defaultdict(set)
    for article, kind in Event.objects.filter(user=user, article__in=ids).values_list("article", "kind"):
        if kind in _TAGS:
            tags[article].add(_TAGS[kind])
    texts = versions_for(user, [row["id"] for row in rows])
    for row in rows:
        row["text"] = next(iter(texts[row["id"]].values()), Version(row["title"]))
    return {
        row["id"]: _item(row, sorted(tags[row["id"]]), *places.get(row["feed"], ("", ""))) for row in rows
    }


def _item(row: Json, tags: list[str], title: str, folder: str) -> Json:
    return _dated(row["id"], names.microseconds(row["first_seen"]), int(row["published"].timestamp())) | {
        "title": row["text"].title,
        "author": row["author"],
        "canonical": [{"href": row["link"]}],
        "alternate": [{"href": row["link"], "type": "text/html"}],
        "summary": {"content": row["text"].content},
        "enclosure": [{"href": each["url"], "type": each["type"]} for each in row["text"].enclosures],
        "categories": [names.EVERYTHING, *tags, *([names.LABEL + folder] if folder else [])],
        "origin": {
            "streamId": f"feed/{row['feed']}",
            "title": title or row["feed_title"],
            "htmlUrl": row["site"],
        },
    }


def _as_pick(article: Json, pick: Pick) -> Json:
    tags = [tag for tag in article["categories"] if not tag.startswith(names.LABEL)]
    # Clients sort by date, so the date carries the order.
    dates = _dated(
        names.PICK + pick.article_id,
        names.microseconds(pick.offered),
        int(pick.offered.timestamp()) - pick.rank,
    )
    return (
        article
        | dates
        | {
            "author": article["author"] or article["origin"]["title"],
            "summary": {"content": pick.reasons + article["summary"]["content"]},
            "categories": [*tags, names.READ] if pick.dropped and names.READ not in tags else tags,
            "origin": article["origin"] | {"streamId": names.PICKS, "title": picks.TITLE},
        }
    )


def _dated(number: int, arrived: int, published: int) -> Json:
    return {
        "id": f"{names.ITEM}{number:016x}",
        "crawlTimeMsec": str(arrived // 1000),
        "timestampUsec": str(arrived),
        "published": published,
        "updated": published,
    }
