"""What a shared feed does for readers who want different things of it."""

from reader.ingest.refresh import refresh
from reader.ingest.store import ingest
from reader.models import Feed, User, writing
from reader.portability.export import records
from reader.ranking.teaching import teach
from reader.subscriptions.following import edit, subscribe
from tests.reading import article, follow, items, search, shelf, terms
from tests.site import rss


def test_a_paused_feed_delivers_nothing_until_it_is_resumed(user):
    feed = follow(user, "alder", ["Tides"])
    subscribe(bob := User.objects.create_user("bob"), feed.url)
    edit(subscription := user.subscriptions.get(), paused=True)
    before = list(shelf(user)), list(records(user))
    ingest(feed, rss(*items("birch", ["Comets"]), *items("alder", ["Tides"]), title="Alder"))
    edit(subscription, paused=True, folder="")
    assert list(shelf(user)) == before[0] and len(list(records(user))) == len(before[1])
    assert not search(user, "comets") and article("Comets") in shelf(bob)
    edit(subscription, paused=False)
    assert article("Comets") in shelf(user) and search(user, "comets")


def test_mutes_and_adjustments_follow_a_feed_into_the_one_that_it_joins(user, site):
    bob, new = User.objects.create_user("bob"), site.publish("/new", rss({"title": "Tides"}))
    old = site.publish("/old", status=301, headers={"Location": new})
    kept, joined = subscribe(bob, new).feed, subscribe(user, old).feed
    subscribe(bob, old)
    for reader, feed, action in (user, joined, "less"), (user, joined, "pin"), (bob, joined, "mute"):
        teach(reader, f"source:{feed.pk}", action)
    refresh()
    assert Feed.objects.get() == kept and not shelf(bob)
    found = terms(shelf(user)[article("Tides")])
    assert (found[f"source:{kept.pk}"]["value"], found[f"pin:source:{kept.pk}"]["value"]) == (-0.5, 20)


def test_a_long_file_is_stored_whole_and_in_order_in_several_portions(user, monkeypatch):
    monkeypatch.setattr(writing, "ROWS", 3)
    titles = [f"Tide {n}" for n in range(10)]
    feed = follow(user, "alder", titles)
    assert list(feed.articles.order_by("-pk").values_list("title", flat=True)) == titles
