import re

import pytest

from reader.ingest.stories import group_stories
from reader.models import Event
from reader.subscriptions.following import unsubscribe
from reader.sync import clients
from reader.sync.greader import names
from tests.reading import article, follow, shelf


@pytest.fixture
def press(signed_in):
    """Returns what the Undo button of the resulting notice does."""

    def press(path, **form):
        page = signed_in.post(path, form, follow=True, headers={"HX-Request": "true"}).text
        token = re.search(r'name="undo" value="([^"]+)"', page)
        return token and (lambda: signed_in.post("/undo/", {"undo": token[1]}, follow=True).text)

    return press


def settings(user):
    return dict(user.adjustments.values_list("key", "value")), list(user.mutes.values_list("key", "folder"))


def test_undo_leaves_a_mute_that_another_tab_made(user, feeds, press):
    key = f"source:{feeds[0].pk}"
    undo = press("/teach/", key=key, action="less")
    press("/mute/", key=key)
    assert "Undone" in undo() and settings(user) == ({}, [(key, "")])


def test_undo_leaves_an_adjustment_and_a_mute_elsewhere(user, feeds, press):
    undo = press("/mute/", key="kw:violin", folder="Sea")
    press("/mute/", key="kw:violin", folder="Trees")
    press("/teach/", key="kw:violin", action="more")
    undo()
    assert settings(user) == ({"kw:violin": 0.5}, [("kw:violin", "Trees")])


def test_undo_leaves_a_value_that_has_been_changed_since_and_says_so(user, feeds, press):
    undo = press("/teach/", key="kw:violin", action="less")
    press("/teach/", key="kw:violin", action="more")
    assert "changed since" in undo() and settings(user) == ({"kw:violin": 0.5}, [])


def test_undoing_a_reset_brings_back_the_value_and_the_mute(user, feeds, press):
    press("/teach/", key="kw:violin", action="less")
    press("/mute/", key="kw:violin", days=7)
    before = settings(user), user.mutes.get().until
    press("/teach/", key="kw:violin", action="reset")()
    assert (settings(user), user.mutes.get().until) == before


@pytest.mark.parametrize("kind", ["read", "saved", "liked", "shared", "disliked"])
def test_taking_an_event_back_can_be_reversed_after_leaving_its_feed(user, signed_in, press, kind):
    follow(user, "alder", ["Tides"])
    press("/mark/", mark=f"{(pk := article('Tides'))} {kind} on")
    unsubscribe(user.subscriptions.get())
    before = list(Event.objects.values("article", "kind", "at", "teaches", "rank"))
    undo = press("/mark/", mark=f"{pk} {kind} off")
    assert not Event.objects.exists() and signed_in.get(f"/articles/{pk}/why/").status_code == 200
    undo()
    assert list(Event.objects.values("article", "kind", "at", "teaches", "rank")) == before
    press("/mark/", mark=f"{pk} {kind} off")
    press("/mark/", mark=f"{pk} {kind} on")
    assert Event.objects.get().kind == kind


@pytest.mark.parametrize("count", [1, 5])
def test_the_same_over_sync(user, client, count):
    ids = list(
        follow(user, "alder", [f"Tide {n}" for n in range(count)]).articles.values_list("pk", flat=True)
    )
    headers = {"Authorization": f"GoogleLogin auth={clients.create(user, 'phone')}"}

    def starred_after(side):
        client.post("/reader/api/0/edit-tag", {"i": ids, side: names.STARRED}, headers=headers)
        return client.get("/reader/api/0/stream/items/ids", {"s": names.STARRED}, headers=headers).json()[
            "itemRefs"
        ]

    starred_after("a")
    unsubscribe(user.subscriptions.get())
    assert [len(starred_after(side)) for side in "rara"] == [0, count, 0, count]


def test_undo_does_not_bring_back_a_like_that_a_dislike_has_followed(user, feeds, press):
    press("/mark/", mark=f"{(pk := article('The violin of alder2'))} liked on")
    undo = press("/mark/", mark=f"{pk} liked off")
    press("/mark/", mark=f"{pk} disliked on")
    assert "changed since" in undo() and Event.objects.get().kind == "disliked"


def test_mark_read_twice_brings_back_the_whole_story(user, press):
    for name in "alder", "birch", "coast":
        follow(user, name, [{"title": f"Told by {name}", "link": "https://wire.example/tram"}])
    group_stories()
    press("/skip/", feed=user.subscriptions.latest("pk").feed_id)
    [(pk, before)] = shelf(user).items()
    press("/mark/", mark=f"{pk} skipped on")
    assert not shelf(user)
    press("/mark/", mark=f"{pk} skipped off")
    assert shelf(user)[pk].others == before.others and len(before.others) == 1
