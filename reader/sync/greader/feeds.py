"""The calls about feeds, folders and tags."""

from django.db import transaction
from django.http import HttpResponse

from reader.articles import tags
from reader.errors import Refusal
from reader.ingest.visit import find_feeds
from reader.models import Subscription
from reader.parse import opml
from reader.subscriptions import following
from reader.sync.catalogue import Source, sources
from reader.sync.greader import names
from reader.sync.greader.calls import endpoint
from reader.sync.items import inert
from reader.sync.requests import Call, Json, home


@endpoint
def list_tags(call: Call) -> Json:
    folders = following.folders_of(call.user)
    return {
        "tags": [
            {"id": names.STARRED},
            *({"id": names.label(name), "type": "folder"} for name in folders),
            *({"id": label, "type": "tag"} for label in names.tag_labels(call.user).values()),
        ]
    }


@endpoint
def rename_tag(call: Call) -> None:
    if tag := names.known_tag(call.user, call.one("s")):
        tags.rename(call.user, tag, names.tag(call.user, call.one("dest")))
    else:
        following.rename_folder(call.user, _folder(call, call.one("s")), _folder(call, call.one("dest")))


@endpoint
def disable_tag(call: Call) -> None:
    # All are looked up first, as deleting a folder changes the stream of a tag with its name.
    named = {names.known_tag(call.user, name) for name in call.all("s")}
    folders = [_folder(call, name) for name in call.all("s") if not names.known_tag(call.user, name)]
    for tag in filter(None, named):
        tags.delete(call.user, tag)
    for folder in folders:
        following.rename_folder(call.user, folder, "")


@endpoint
def listing(call: Call) -> Json:
    return {"subscriptions": [_entry(each) for each in sources(call.client, home(call.request))]}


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
        "streamName": inert(str(added)),
    }


@endpoint
def edit(call: Call) -> None:
    action, titles = call.one("ac"), iter(call.all("t"))
    if action not in ("subscribe", "unsubscribe", "edit"):
        raise Refusal("ac must be subscribe, unsubscribe or edit.")
    own = home(call.request)
    with transaction.atomic():
        for stream in call.all("s"):
            title = next(titles, "")
            if stream in (names.PICKS, f"feed/{own}"):  # Readrops names a feed by its address
                call.client.wants_picks = action != "unsubscribe"
                call.client.save(update_fields=["wants_picks"])
            elif stream in (names.KEPT, f"feed/{own}saved/"):
                raise Refusal("This feed cannot be changed. It goes when its last star does.")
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


def _entry(source: Source) -> Json:
    label = names.label(source.folder)
    return {
        "id": names.feed(source.id),
        "title": inert(source.title),
        "url": source.url,
        "htmlUrl": source.site,
        "iconUrl": source.icon,
        "categories": [{"id": label, "label": label.removeprefix(names.LABEL)}] if source.folder else [],
    }


def _edit(call: Call, subscription: Subscription, title: str) -> None:
    """A feed is in one folder, so adding it to another moves it."""
    left = subscription.folder in (names.folder(call.user, name) for name in call.all("r"))
    folder = names.folder(call.user, call.one("a")) or ("" if left else subscription.folder)
    if title in ("", inert(str(subscription))):  # some clients send back the title that they were given
        title = subscription.title
    following.edit(subscription, title=title, folder=folder)


def _folder(call: Call, name: str) -> str:
    if not (folder := names.folder(call.user, name)):
        raise Refusal(f"A folder is written as {names.LABEL} and its name.")
    return folder
