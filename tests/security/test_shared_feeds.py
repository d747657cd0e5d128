"""Nothing that one reader does changes what another sees, though they follow the same feeds."""

import json
import re
from datetime import timedelta

from django.utils import timezone

from reader.articles import events
from reader.ingest.fulltext import fetch_due_texts
from reader.ingest.retention import purge
from reader.ingest.store import ingest
from reader.ingest.stories import group_stories
from reader.models import Article, Feed, User
from reader.portability.export import records
from reader.ranking.shelf import bring_up_to_date
from reader.ranking.teaching import teach
from reader.subscriptions.following import subscribe
from reader.sync.clients import ID_OFFSET
from reader.sync.greader import names
from tests.security.account import Account, Caller
from tests.security.routes import PAGES, SYNC
from tests.site import rss

PAGE = f"<html><body><article>{'<p>The kestrel hung over the harbour wall.</p>' * 30}</article></body></html>"
PASSING = re.compile(r'name="(csrfmiddlewaretoken|press)" value="\w+"|"updated":\d+')


def everything_shown_to(account):
    bring_up_to_date(account.user)
    caller, feed = Caller(account), f"feed/{account.feed.pk}"
    asked = [
        (account.path(route), {})
        for route in PAGES
        if route not in ("/image/{token}/", "/login/", "/health/")
    ]
    asked += [(f"/articles/{pk}/{page}", {}) for pk in account.articles for page in ("", "why/")]
    asked += [("/search/", {"q": word}) for word in ("kestrel", "telescope", "forged")]
    asked += [("/latest/", {"all": 1}), ("/reader/api/0/stream/contents", {"s": feed})]
    asked += [
        (f"/reader/api/0/{call}", {}) for call in ("subscription/list", "stream/items/ids", "unread-count")
    ]
    return {
        (path, str(form)): PASSING.sub("", caller.send("GET", path, form).getvalue().decode())
        for path, form in asked
    }


def test_one_readers_every_action_leaves_anothers_pages_and_export_the_same(still_clock, db, site):
    ada, bob = Account("ada", "zebrafinch", site), Account("bob", "wagtail", site)
    User.objects.filter(pk=bob.user.pk).update(is_staff=True, is_superuser=True)
    link = Article.objects.get(pk=ada.articles[2]).link
    for path in Article.objects.filter(feed=ada.feed).values_list("link", flat=True):
        site.publish(path.removeprefix(site.base), PAGE.encode(), "text/html")
    ingest(subscribe(ada.user, site.base + "/wire").feed, rss({"title": "Told again", "link": link}))
    teach(ada.user, "phrase:kestrel hung", "mute")
    group_stories()
    everything_shown_to(ada)  # which notes that her app was used
    before = everything_shown_to(ada)
    assert "Told again" in before["/hidden/stories/", "{}"]

    subscribe(bob.user, ada.url)
    bob.feed, bob.articles, bob.ids["feeds"] = ada.feed, ada.articles, ada.feed.pk
    star = {"canonical": [{"href": link}], "content": {"content": PAGE}, "origin": {"feedUrl": ada.url}}
    stars = [star | {"title": title} for title in ("Forged", "Forged again", "The violin of the zebrafinch")]
    forged = b"".join(records(ada.user)).replace(b"telescope", b"forged kestrel")
    caller = Caller(bob)
    assert "Saved 3" in caller.upload("/feeds/import/", json.dumps({"items": stars}).encode()).text
    assert "Restored" in caller.upload("/settings/restore/", forged).text
    for form in bob.forms():
        for route in sorted(PAGES + SYNC, key=lambda route: "leave" in route):
            subscribe(bob.user, ada.url)
            assert caller.send("POST", bob.path(route), form | {"full_text": "on"}).status_code < 500
        fetch_due_texts()
        group_stories()
        assert everything_shown_to(ada) == before
    assert bob.user.copies.exclude(fetched=[]).exists()


def test_nor_does_it_change_what_a_purge_leaves(still_clock, db, site):
    ada, bob = Account("ada", "zebrafinch", site), Account("bob", "wagtail", site)
    subscribe(bob.user, ada.url)
    events.record(bob.user, saved_by_bob := ada.articles[2], "saved")
    for _ in range(2):
        still_clock(minutes=1)
        ingest(Feed.objects.get(pk=ada.feed.pk), rss())
    purge(timezone.now() + timedelta(days=91))
    exported = {each["id"]: each["type"] for each in map(json.loads, records(ada.user)) if "link" in each}
    assert [exported[pk] for pk in ada.articles] == ["article", "article", "purged_article", "purged_article"]
    listed = Caller(ada).send("GET", "/reader/api/0/stream/items/ids", {"s": names.EVERYTHING}).json()
    assert str(saved_by_bob + ID_OFFSET) not in [item["id"] for item in listed["itemRefs"]]
