"""The archive, tags and saved addresses in apps."""

from reader.articles import events, tags
from reader.ingest.addresses import save_address
from reader.models import Event
from reader.sync.greader.names import LABEL, STARRED
from tests.reading import article, follow


def kinds(pk):
    return set(Event.objects.filter(article=pk).values_list("kind", flat=True))


def test_unstarring_archives_and_starring_brings_back(user, api, fever, still_clock):
    follow(user, "north", 3)
    pk, slip = article("north 0"), article("north 1")
    api.post("edit-tag", i=pk, a=STARRED)
    still_clock(minutes=10)
    api.post("edit-tag", i=slip, a=STARRED)
    for _ in range(2):
        api.post("edit-tag", i=[pk, slip, article("north 2")], r=STARRED)
    assert (kinds(pk), kinds(slip), kinds(article("north 2"))) == ({"saved", "done"}, set(), set())
    assert api.ids(STARRED) == fever.ids("saved_item_ids") == []
    api.post("edit-tag", i=pk, a=STARRED)
    assert kinds(pk) == {"saved"} and api.ids(STARRED) == [pk]


def test_a_saved_address_is_a_star_and_keeps_its_label_when_done(user, api):
    pk = save_address(user, "https://sky.example/comet", "A comet", ["Sky"])
    [item] = api.get(f"stream/contents/{STARRED}").json()["items"]
    assert item["origin"]["streamId"] in [
        each["id"] for each in api.get("subscription/list").json()["subscriptions"]
    ]
    events.record(user, pk, "done")
    [item] = api.get(f"stream/contents/{LABEL}Sky").json()["items"]
    assert LABEL + "Sky" in item["categories"] and STARRED not in item["categories"]


def test_labels_are_added_counted_renamed_and_removed(user, api):
    follow(user, "north", 3)
    ids = [article("north 0"), article("north 1")]
    api.post("edit-tag", i=ids, a=[LABEL + "Later", "user/-/state/com.google/tracking-kept-unread"])
    api.post("edit-tag", i=ids[1], r="user/7/label/later")
    api.post("rename-tag", s=LABEL + "Later", dest=LABEL + "A/B")
    assert api.get("tag/list").json()["tags"][1:] == [{"id": LABEL + "A／B", "type": "tag"}]
    assert api.ids(LABEL + "A／B") == ids[:1] and tags.counts(user) == {"A/B": 1}
    assert {each["id"]: each["count"] for each in api.get("unread-count").json()["unreadcounts"]}[
        LABEL + "A／B"
    ] == 1
    api.post("disable-tag", s=LABEL + "A／B")
    assert tags.counts(user) == {} and kinds(ids[0]) == {"saved"}


def test_a_tag_and_a_folder_of_one_name_are_told_apart(user, api):
    follow(user, "north", 2, "News"), follow(user, "south", 1)
    api.post("edit-tag", i=(pk := article("south 0")), a=LABEL + "News")
    listed = {each["type"]: each["id"] for each in api.get("tag/list").json()["tags"][1:]}
    assert listed == {"folder": LABEL + "News", "tag": LABEL + "News (tag)"}
    assert api.ids(listed["tag"]) == [pk] and len(api.ids(listed["folder"])) == 2
    api.post("disable-tag", s=listed["folder"])
    assert tags.counts(user) == {"News": 1} and not user.subscriptions.exclude(folder="").exists()
