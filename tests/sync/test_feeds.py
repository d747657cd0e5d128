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
