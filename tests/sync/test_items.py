import time
from datetime import timedelta
from io import BytesIO

import pytest
from django.utils import timezone

from reader.articles.events import record
from reader.ingest.retention import purge
from reader.ingest.store import ingest
from reader.models import Article, Event, Feed, User
from reader.portability.export import records
from reader.portability.restore import restore
from reader.ranking.card_text import headline
from reader.ranking.shelf import top_cards
from reader.subscriptions.following import edit, subscribe, unsubscribe
from reader.sync.greader.names import EVERYTHING, ITEM, PICK, PICKS, READ, STARRED, UNREAD
from tests.reading import follow, search
from tests.site import rss


def pk(title):
    return Article.objects.get(title=title).pk


def events():
    return sorted(Event.objects.values_list("article__title", "kind"))


def long_form(ids):
    return [f"{ITEM}{number:016x}" for number in ids]


def test_netnewswire_syncs(user, api):
    """The requests of its ReaderAPIAccountDelegate.refreshAll, and what its decoders require."""
    north = follow(user, "north", 1050, folder="Places")
    assert {"id": "user/-/label/Places", "type": "folder"} in api.get("tag/list", output="json").json()[
        "tags"
    ]
    feeds = {each["id"]: each for each in api.get("subscription/list", output="json").json()["subscriptions"]}
    assert feeds[f"feed/{north.pk}"]["categories"] == [{"id": "user/-/label/Places", "label": "Places"}]

    everything = api.ids(ot=int(time.time()) - 90 * 86400)
    assert len(set(everything)) == 1070 and api.ids(xt=READ) == everything and api.ids(STARRED) == []
    token = api.get("token").text
    page = api.post("stream/items/contents", T=token, output="json", i=long_form(everything[:150])).json()
    assert isinstance(page["id"], str) and isinstance(page["updated"], int)
    assert [item["id"] for item in page["items"]] == long_form(everything[:150])
    assert [item["origin"]["streamId"] for item in page["items"]] == [PICKS] * 20 + [f"feed/{north.pk}"] * 130
    assert PICKS in feeds
    newest = page["items"][20]
    assert (newest["title"], newest["summary"]) == ("north 0", {"content": "<p>Story 0 of north</p>"})
    assert newest["alternate"][0]["href"] == newest["canonical"][0]["href"] == "https://north.example/0"
    assert newest["timestampUsec"].isdigit() and newest["crawlTimeMsec"].isdigit()

    assert api.post("edit-tag", T=token, i=long_form(everything[-1000:]), a=READ).text == "OK"
    api.post("edit-tag", T=token, i=long_form([pk("north 1")]), a=STARRED)
    assert Event.objects.filter(kind="skipped").count() == 1000
    assert len(api.ids(xt=READ)) == 70 and api.ids(STARRED) == [pk("north 1")]


@pytest.mark.parametrize("form", ["{}", "{:016x}", ITEM + "{:016x}", ITEM + "{:x}"])
def test_an_id_comes_in_four_forms(user, api, form):
    follow(user, "north", 30)
    api.post("edit-tag", i=form.format(pk("north 3")), a=READ, r=UNREAD, T="x")
    assert events() == [("north 3", "read")]
    api.post("edit-tag", i=form.format(pk("north 3") + PICK), a=UNREAD, T="")
    assert events() == []


@pytest.mark.parametrize(
    ("count", "tag", "kind"), [(3, READ, "read"), (4, READ, "skipped"), (9, STARRED, "saved")]
)
def test_a_few_reads_teach_and_so_do_any_number_of_stars(user, api, count, tag, kind):
    ids = [article.pk for article in follow(user, "north", count).articles.all()]
    api.post("edit-tag", i=ids, a=tag.replace("/-/", f"/{user.pk}/"))
    assert [each for _, each in events()] == [kind] * count
    api.post("edit-tag", i=ids, r=tag)
    assert events() == []


@pytest.mark.parametrize("per_second", [1, 10**3, 10**6])
def test_marking_all_spares_what_arrived_since_and_teaches_nothing(user, api, per_second):
    follow(user, "north", 3, folder="A/B & C")
    follow(user, "south", 1)
    record(user, pk("north 1"), "read")
    Article.objects.exclude(title="north 2").update(first_seen=timezone.now() - timedelta(hours=1))
    api.post("mark-all-as-read", s="user/-/label/A/B & C", ts=int(time.time() - 60) * per_second)
    assert events() == [("north 0", "skipped"), ("north 1", "read")]


def test_streams_are_filtered_ordered_and_counted(user, api):
    north = follow(user, "north", 4, folder="Places")
    follow(user, "south", 2)
    follow(user, "west", 2)
    record(user, pk("north 0"), "read")
    record(user, pk("west 0"), "saved")
    unsubscribe(user.subscriptions.get(feed__title="West"))
    Article.objects.exclude(title="north 3").update(first_seen=timezone.now() - timedelta(hours=1))
    newest_first = [pk(f"north {number}") for number in (3, 0, 1, 2)]  # the oldest arrived last
    assert api.ids(f"feed/{north.pk}", n=3) == api.ids(f"feed/{north.url}") == newest_first
    assert api.ids("user/-/label/Places", r="o", xt=READ, n=1) == [
        pk(f"north {number}") for number in (2, 1, 3)
    ]
    assert api.ids(EVERYTHING, it=READ) == [pk("north 0")]
    assert api.ids(f"feed/{north.pk}", ot=int(time.time()) - 60) == [pk("north 3")]
    assert [item["title"] for item in api.get(f"stream/contents/{STARRED}").json()["items"]] == ["west 0"]
    counts = {each["id"]: each["count"] for each in api.get("unread-count").json()["unreadcounts"]}
    assert (counts[f"feed/{north.pk}"], counts["user/-/label/Places"], counts[PICKS]) == (3, 3, 5)
    assert counts[EVERYTHING] == len(api.ids(xt=READ)) == 10


def test_marking_between_pages_skips_nothing(user, api):
    query = {"s": f"feed/{follow(user, 'north', 4).pk}", "xt": READ, "n": 2}
    first = api.get("stream/items/ids", **query).json()
    api.post("edit-tag", i=[ref["id"] for ref in first["itemRefs"]], a=READ)
    assert api.ids(c=first["continuation"], **query) == [pk("north 2"), pk("north 3")]


def test_top_picks_are_the_shelf_with_its_reasons(user, api):
    follow(user, "north", 30)
    follow(user, "south", 30)
    user.subscriptions.filter(feed__title="South").update(title="<script>")
    record(user, pk("south 29"), "saved")
    items, cards = api.get("stream/contents/feed%2Ftop-picks").json()["items"], top_cards(user, 20)
    by_date = sorted(items, key=lambda item: -item["published"])
    assert [item["title"] for item in by_date] == [card.article.title for card in cards]
    content = items[0]["summary"]["content"]
    assert content.startswith(f"<blockquote><p>{headline(cards[0])[:12]}") and content.endswith(
        "of south</p>"
    )
    assert "&lt;script&gt;" in content


def test_a_pick_is_marked_with_its_article_and_leaves_as_read(user, api):
    follow(user, "north", 30)
    offered = api.ids(PICKS)
    api.post("edit-tag", i=offered[0], a=STARRED)
    assert Event.objects.values_list("article", "rank").get() == (offered[0] - PICK, 1)
    api.post("mark-all-as-read", s=PICKS)  # which must not reach the card that has moved up unseen
    assert set(Event.objects.values_list("article", flat=True)) == {number - PICK for number in offered}
    assert len(api.ids(PICKS, xt=READ)) == 10
    api.post("edit-tag", i=offered[0], r=READ)
    assert READ in api.post("stream/items/contents", i=offered[0]).json()["items"][0]["categories"]


def test_a_client_can_do_without_top_picks(user, api, connect):
    follow(user, "north", 2)
    api.post("subscription/edit", s=PICKS, ac="unsubscribe")
    assert (len(connect(user).ids()), len(api.ids())) == (4, 2)
    assert len(api.get("subscription/list").json()["subscriptions"]) == 1


def test_a_page_of_contents_takes_a_few_queries(still_clock, user, api, django_assert_max_num_queries):
    follow(user, "north", 200)
    api.ids()
    with django_assert_max_num_queries(12):
        assert len(api.get("stream/contents", n=1000).json()["items"]) == 220


@pytest.mark.parametrize(("count", "kept"), [(4, 4), (101, 0)])
def test_what_was_read_offline_outlives_a_purge(user, api, count, kept):
    feed = follow(user, "north", count)
    api.post("edit-tag", i=[article.pk for article in feed.articles.all()], a=READ)
    for _ in range(2):
        ingest(feed, rss())
    purge(timezone.now() + timedelta(days=91))
    assert len(search(user, "story")) == kept


def test_what_a_pause_held_back_arrives_when_it_ends(still_clock, user, api):
    subscription = subscribe(user, "https://north.example/rss")
    edit(subscription, paused=True)
    follow(User.objects.create_user("bob"), "north", 1)
    still_clock(hours=5)
    synced = int(timezone.now().timestamp())
    assert api.ids(f"feed/{subscription.feed_id}") == []
    edit(subscription, paused=False)
    assert api.ids(f"feed/{subscription.feed_id}", ot=synced) == [pk("north 0")]


def test_a_sync_during_a_refresh_gets_what_has_arrived(user, api):
    feed = follow(user, "north", 30)
    top_cards(user, 1)
    Feed.objects.update(leased_until=timezone.now() + timedelta(seconds=30))
    ingest(feed, rss({"title": "Zeppelin lands"}))
    assert pk("Zeppelin lands") in api.ids(f"feed/{feed.pk}")


@pytest.mark.parametrize("root", ["", "/api/greader.php"])
@pytest.mark.parametrize("form", ["{}", "{:016x}", ITEM + "{:016x}"])
def test_only_a_new_password_gets_ids_of_16_digits(user, connect, root, form):
    stream = f"feed/{follow(user, 'north', 1).pk}"
    old, new = connect(user, root=root), connect(user, old=False, root=root)
    assert old.ids(stream) == [pk("north 0")] and {len(str(each)) for each in new.ids()} == {16}
    new.post("edit-tag", i=form.format(*new.ids(stream)), a=STARRED)
    assert events() == [("north 0", "saved")]


def test_streams_have_freshrss_short_names(user, api):
    follow(user, "north", 2)
    record(user, pk("north 1"), "saved")
    assert len(api.get("stream/contents/reading-list").json()["items"]) == len(api.ids()) > 2
    assert [item["title"] for item in api.get("stream/contents/starred").json()["items"]] == ["north 1"]


def test_mutes_in_apps_spare_stars_end_on_time_and_are_restored(still_clock, user, api):
    stream = f"feed/{follow(user, 'north', ['Football today', 'Football final']).pk}"
    User.objects.update(mute_in_apps=True)
    user.mutes.create(key="phrase:football", until=timezone.now() + timedelta(days=1))
    record(user, pk("Football final"), "saved")
    assert api.ids(stream) == [pk("Football final")]
    still_clock(days=2)
    assert len(api.ids(stream)) == 2
    bob = User.objects.create_user("bob")
    restore(bob, BytesIO(b"".join(records(User.objects.get(pk=user.pk)))))
    assert User.objects.get(pk=bob.pk).mute_in_apps
