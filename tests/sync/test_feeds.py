from reader.subscriptions.following import subscribe
from reader.sync.greader.names import LABEL
from tests.site import rss


def test_feeds_and_folders_are_managed_as_netnewswire_does_it(user, api, site):
    url = site.publish("/rss", rss({"title": "Hello"}))
    page = site.publish(
        "/", b'<html><link rel="alternate" type="application/rss+xml" href="/rss">', "text/html"
    )
    stream = api.post("subscription/quickadd", quickadd=page).json()["streamId"]

    def after(call, **form):
        assert api.post(call, **form).text == "OK"
        return list(user.subscriptions.values_list("feed__url", "title", "folder"))

    assert after("subscription/edit", s=stream, ac="edit", a=LABEL + "A", t="Mine") == [(url, "Mine", "A")]
    assert after("subscription/edit", s=stream, ac="edit", r=LABEL + "A", a=LABEL + "B") == [
        (url, "Mine", "B")
    ]
    assert after("subscription/edit", s=stream, ac="edit", r=LABEL + "A") == [(url, "Mine", "B")]
    assert after("rename-tag", s=LABEL + "B", dest=LABEL + "Café") == [(url, "Mine", "Café")]
    assert after("disable-tag", s=LABEL + "Café") == [(url, "Mine", "")]
    assert after("subscription/edit", s=stream, ac="unsubscribe") == []
    assert after("subscription/edit", s=f"feed/{url}", ac="subscribe", a=LABEL + "C") == [(url, "", "C")]

    opml = api.get("subscription/export").content
    user.subscriptions.all().delete()
    assert api.http.post("/reader/api/0/subscription/import", opml, "text/xml").text == "OK"
    assert user.subscriptions.values_list("feed__url", "folder").get() == (url, "C")


def test_a_page_without_a_feed_gives_no_results(api, site):
    page = site.publish("/", b"<html>Nothing</html>", "text/html")
    assert api.post("subscription/quickadd", quickadd=page).json()["numResults"] == 0


def test_the_list_hides_a_feeds_password(user, api):
    subscribe(user, "https://ada:hunter2@north.example/rss")
    listing = api.get("subscription/list").text
    assert "north.example" in listing and "hunter2" not in listing


def test_a_folder_with_a_slash_and_a_title_with_markup_come_back_unchanged(user, api):
    feed = subscribe(user, "https://north.example/rss", title="Vec<T>", folder="Science / Sky").feed
    [_, listed] = api.get("subscription/list").json()["subscriptions"]
    label = listed["categories"][0]["id"]
    assert (
        label.rpartition("/")[2] == "Science ／ Sky" and label == api.get("tag/list").json()["tags"][1]["id"]
    )
    api.post("subscription/edit", s=f"feed/{feed.url}", ac="edit", t=listed["title"], a=label)
    assert user.subscriptions.values_list("title", "folder").get() == ("Vec<T>", "Science / Sky")


def test_top_picks_can_be_left_by_their_address(api):
    [picks] = api.get("subscription/list").json()["subscriptions"]
    assert api.post("subscription/edit", s=f"feed/{picks['url']}", ac="unsubscribe").text == "OK"
    assert api.get("subscription/list").json()["subscriptions"] == []
