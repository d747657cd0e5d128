import pytest
from django.utils import timezone

from reader.articles.events import record
from reader.ingest.stories import group_stories
from reader.models import Event, User
from reader.models.clients import ClientPassword
from reader.portability.export import records
from tests.reading import article, follow
from tests.sync.conftest import Fever

REFUSED = {"api_version": 3, "auth": 0}


def events():
    return sorted(Event.objects.values_list("article__title", "kind"))


def originals(fever):
    picks = fever("feeds")["feeds"][0]["id"]
    return {item["title"]: item for item in fever.items() if item["feed_id"] != picks}


@pytest.mark.parametrize("address", ["/fever", "/fever/", "/api/fever.php", "/api/fever.php/"])
def test_a_key_works_until_it_is_revoked(fever, client, address):
    assert client.post(address + "?api", {"api_key": fever.key.upper()}).json()["auth"] == 1
    ClientPassword.objects.all().delete()
    assert client.post(address + "?api&feeds", {"api_key": fever.key}).json() == REFUSED


def test_nothing_stored_lets_anyone_in(fever, api, client):
    stored = [str(value) for row in ClientPassword.objects.values_list() for value in row]
    assert fever.key not in str(stored) and fever.password not in str(stored)
    for key in *stored, fever.password:  # "" is among them, for the password of 0.1
        assert client.post("/fever/?api", {"api_key": key}).json() == REFUSED
    assert (
        client.get(
            "/reader/api/0/token", headers={"Authorization": f"GoogleLogin auth={fever.key}"}
        ).status_code
        == 401
    )
    User.objects.update(is_active=False)
    assert fever.send("").json() == REFUSED


def test_items_are_paged_up_down_and_by_id(user, fever):
    feed = follow(user, "north", 60, folder="Places")
    ids = [item["id"] for item in fever.items()]

    def page(query):
        return [item["id"] for item in fever(f"items&{query}")["items"]]

    assert ids == sorted(ids) == sorted(ids, key=str) == fever.ids("unread_item_ids")
    assert fever("items")["total_items"] == len(ids) == 80
    assert page("max_id=0") == ids[:-51:-1] and page(f"max_id={ids[2]}") == ids[1::-1]
    assert page(f"with_ids={ids[7]},1,{ids[70]}") == [ids[7], ids[70]] and page("with_ids=") == []
    [group] = [each["id"] for each in fever("groups")["groups"] if each["title"] == "Places"]
    assert (
        page(f"feed_ids={feed.pk}&since_id={ids[55]}")
        == page(f"group_ids={group}&since_id={ids[55]}")
        == ids[56:60]
    )


def test_an_item_is_marked_and_the_answer_says_so(user, fever):
    follow(user, "north", 2)
    pk = originals(fever)["north 1"]["id"]

    def mark(state):
        return fever(mark="item", id=pk, **{"as": state})

    assert str(pk) not in mark("read")["unread_item_ids"] and mark("saved")["saved_item_ids"] == str(pk)
    assert events() == [("north 1", "read"), ("north 1", "saved")]
    assert [originals(fever)["north 1"][name] for name in ("is_read", "is_saved")] == [1, 1]
    assert str(pk) in mark("unread")["unread_item_ids"] and mark("unsaved")["saved_item_ids"] == ""
    assert events() == []


def test_top_picks_give_their_reasons_and_mark_their_articles(user, fever):
    follow(user, "north", 30)
    best = max(fever.items()[30:], key=lambda item: item["created_on_time"])
    assert best["html"].startswith("<blockquote>") and fever("feeds")["feeds"][0]["title"] == "Top picks"
    fever(f"mark=item&as=saved&id={best['id']}")
    assert Event.objects.values_list("article__title", "rank").get() == (best["title"], 1)
    fever(f"mark=feed&as=read&id={best['feed_id']}")
    assert Event.objects.filter(kind="skipped").count() == 20


@pytest.mark.parametrize(
    ("what", "marked"),
    [
        ("feed", ["north 0"]),
        ("group", ["north 0", "south 0"]),
        ("all", ["north 0", "south 0", "west 0"]),
        ("sparks", []),
    ],
)
def test_marking_many_spares_what_came_since_and_can_be_undone(still_clock, user, fever, what, marked):
    north = follow(user, "north", 1, folder="Places")
    follow(user, "south", 1, folder="Places")
    follow(user, "west", 1)
    still_clock(minutes=1)
    fever.items()
    before = int(timezone.now().timestamp())
    still_clock(minutes=1)
    follow(user, "north", 2)
    [group] = [each["id"] for each in fever("groups")["groups"] if each["title"] == "Places"]
    target = {
        "feed": f"feed&id={north.pk}",
        "group": f"group&id={group}",
        "all": "group&id=0",
        "sparks": "group&id=-1",
    }
    fever(f"mark={target[what]}&as=read&before={before}")
    assert events() == [(title, "skipped") for title in marked]
    fever(unread_recently_read=1)
    assert events() == []


def test_hot_links_are_the_stories_that_most_feeds_tell(still_clock, user, fever):
    quake, strike = (
        "Strong earthquake shakes northern Japan coast",
        "Dock workers strike closes Rotterdam harbour",
    )
    follow(user, "north", [strike, quake, "A violin is sold"], hours_apart=2)
    follow(user, "south", [strike, quake])
    follow(user, "west", [quake])
    group_stories()
    links, items = fever("links")["links"], {item["id"]: item for item in fever.items()}
    assert [(link["title"], link["temperature"]) for link in links] == [(quake, 101.6), (strike, 100.6)]
    assert [items[int(pk)]["title"] for pk in links[0]["item_ids"].split(",")] == [quake] * 3
    assert items[links[0]["item_id"]]["url"] == links[0]["url"] == "https://north.example/1"
    assert fever("links&page=2")["links"] == fever("links&offset=1")["links"] == []
    still_clock(days=8)
    assert fever("links")["links"] == [] and len(fever("links&range=9")["links"]) == 2


def test_no_call_reads_or_changes_what_another_reader_has(user, fever):
    bob = User.objects.create_user("bob")
    feed = follow(bob, "secret", 3)
    record(bob, article("secret 0"), "saved")
    ids, before = ",".join(str(item["id"]) for item in Fever(bob).items()), list(records(bob))
    for mark in f"item&as=unsaved&id={ids}", f"item&as=read&id={ids}", f"feed&as=read&id={feed.pk}":
        assert "secret" not in fever.send(f"mark={mark}&feeds&links&items&with_ids={ids}").text.lower()
    assert list(records(bob)) == before and not user.events.exists()


@pytest.mark.parametrize("odd", ["", "\0", "-1", "9" * 18, "9" * 20, "9" * 5000, "²", "1,,2"], ids=range(8))
def test_no_parameter_makes_a_call_fail(user, fever, odd):
    follow(user, "north", 2)
    names = "api_key since_id max_id with_ids feed_ids group_ids offset range page mark as id before"
    for name in names.split():
        for what in "item", "group":
            form = {"mark": what, "as": "read", "id": 0, name: odd}
            assert fever.send("items&links", **form).status_code in (200, 400)
