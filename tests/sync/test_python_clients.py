"""PyPI's clients for the two protocols, against a real server."""

import pytest

from reader.ingest.store import ingest
from reader.models import Event
from reader.subscriptions.following import subscribe
from reader.sync import clients
from tests.reading import follow

AUDIO = "https://radio.example/1.mp3"


@pytest.fixture
def password(user):
    follow(user, "north", 60, folder="Science / Sky")
    item = f'<item><title>Episode</title><enclosure url="{AUDIO}" type="audio/mpeg"/></item>'
    ingest(
        subscribe(user, "https://radio.example/rss").feed, f"<rss><channel>{item}</channel></rss>".encode()
    )
    return clients.create(user, "script")


def marks():
    return sorted(Event.objects.values_list("article__title", "kind"))


def test_google_reader(live_server, user, password, api):
    library = pytest.importorskip("google_reader")
    client = library.Client(live_server.url)
    auth = client.login("ada", password)
    token = client.get_token(auth)
    assert client.get_user_info(auth).user_name == "ada"
    _, north, radio = client.list_subscriptions(auth)
    [ref] = client.get_stream_items_ids(auth, radio.id).item_refs
    [item] = client.get_stream_items_contents(auth, token, [ref.id]).items
    assert (item.id, item.enclosure[0].url) == (library.get_long_item_id(int(ref.id)), AUDIO)
    assert api.post("stream/items/contents", i=ref.id).json()["items"][0]["enclosure"][0]["href"] == AUDIO
    client.edit_tags(auth, token, [item.id], add_tags=[library.STREAM_STARRED])
    assert marks() == [("Episode", "saved")]
    client.mark_all_as_read(auth, token, north.categories[0].id)
    assert len(marks()) == 61
    client.rename_tag(auth, token, client.list_tags(auth)[1].id, "Space")
    assert user.subscriptions.filter(folder="Space").count() == 1


def test_freshrss_api(live_server, password):
    library = pytest.importorskip("freshrss_api")
    with pytest.raises(library.AuthenticationError):
        library.FreshRSSAPI(live_server.url, "ada", "wrong")
    client = library.FreshRSSAPI(live_server.url, "ada", password)
    assert len(client.get_feeds()["feeds"]) == 3
    assert [group["title"] for group in client.get_groups()["groups"]] == ["Feeds", "Science / Sky"]
    unread = client.get_unreads()
    episode = next(item for item in unread if item.title == "Episode")
    assert len(unread) == 81 and AUDIO in episode.html
    client.set_mark("saved", episode.id)
    client.set_mark("read", episode.id)
    assert marks() == [("Episode", "read"), ("Episode", "saved")]
    assert [(item.id, item.is_read) for item in client.get_saved()] == [(episode.id, True)]
