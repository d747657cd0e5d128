"""The calls about feeds and folders."""

from django.db import transaction
from django.http import HttpResponse

from reader.errors import Refusal
from reader.ingest.visit import find_feeds
from reader.models import Subscription
from reader.parse import opml
from reader.subscriptions import following
from reader.sync import picks
from reader.sync.greader import names
from reader.sync.greader.calls import Call, Json, endpoint


@endpoint
def tags(call: Call) -> Json:
    folders = following.folders_of(call.user)
    return {
        "tags": [
            {"id": names.STARRED},
            *({"id": names.LABEL + name, "type": "folder"} for name in folders),
        ]
    }


@endpoint
def rename_tag(call: Call) -> None:
    following.rename_folder(call.user, _folder(call.one("s")), _folder(call.one("dest")))


@endpoint
def disable_tag(call: Call) -> None:
    for folder in [_folder(name) for name in call.all("s")]:
        following.rename_folder(call.user, folder, "")


@endpoint
def listing(call: Call) -> Json:
    followed = call.user.subscriptions.select_related("feed").order_by("pk")
    feeds = [
        _entry(
            f"feed/{each.feed_id}", str(each), each.feed.address, each.feed.site, each.feed.icon, each.folder
        )
        for each in followed
    ]
    if call.client.wants_picks:
        home = call.request.build_absolute_uri("/")
        feeds.insert(0, _entry(names.PICKS, picks.TITLE, home, home, "", ""))
    return {"subscriptions": feeds}


@endpoint
def quick_add(call: Call) -> Json:
    address = call.one("quickadd").removeprefix("feed/")
    try:
        added = following.subscribe(call.user, find_feeds(address)[0].url)
    except Refusal as refusal:
        return {"numResults": 0, "error": str(refusal)}
    return {
        "numResults": 1,
        "query": added.feed.address,
        "streamId": f"feed/{added.feed_id}",
        "streamName": str(added),
    }


@endpoint
def edit(call: Call) -> None:
    action, titles = call.one("ac"), iter(call.all("t"))
    if action not in ("subscribe", "unsubscribe", "edit"):
        raise Refusal("ac must be subscribe, unsubscribe or edit.")
    with transaction.atomic():
        for stream in call.all("s"):
            title = next(titles, "")
            if stream == names.PICKS:
                call.client.wants_picks = action != "unsubscribe"
                call.client.save(update_fields=["wants_picks"])
            elif action == "subscribe":
                _edit(call, following.subscribe(call.user, stream.removeprefix("feed/")), title)
            elif not (found := names.subscription(call.user, stream)):
                raise Refusal("You do not follow that feed.")
            elif action == "edit":
                _edit(call, found, title)
            else:
                following.unsubscribe(found)


@endpoint
def import_opml(call: Call) -> None:
    following.import_opml(call.user, call.request.read(opml.MAX_BYTES + 1))


@endpoint
def export_opml(call: Call) -> HttpResponse:
    return HttpResponse(following.export_opml(call.user), content_type="text/x-opml; charset=utf-8")


def _entry(stream: str, title: str, url: str, site: str, icon: str, folder: str) -> Json:
    categories = [{"id": names.LABEL + folder, "label": folder}] if folder else []
    return {
        "id": stream,
        "title": title,
        "url": url,
        "htmlUrl": site,
        "iconUrl": icon,
        "categories": categories,
    }


def _edit(call: Call, subscription: Subscription, title: str) -> None:
    """A feed is in one folder, so adding it to another moves it."""
    left = subscription.folder in map(names.folder, call.all("r"))
    folder = names.folder(call.one("a")) or ("" if left else subscription.folder)
    following.edit(subscription, title=title or subscription.title, folder=folder)


def _folder(name: str) -> str:
    if not (folder := names.folder(name)):
        raise Refusal(f"A folder is written as {names.LABEL} and its name.")
    return folder
