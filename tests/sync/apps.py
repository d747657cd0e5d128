"""Apps that cannot run here. Each sends what its source sends, and keeps what its source keeps."""

import html
import re

from django.utils import timezone

from reader.sync.greader.names import EVERYTHING, ITEM, READ, STARRED, STATE
from tests.sync.conftest import Api, Fever


class App:
    """`stored` has a (feed, id, title) for each insertion, so it shows whatever was stored twice."""

    def __init__(self, user):
        self.stored, self.unread, self.feeds, self.last = [], set(), {}, None
        self.connect(user)

    def titles(self, *, unread=False):
        return sorted(
            title
            for feed, pk, title in self.stored
            if self.feeds.get(feed, "Top picks") != "Top picks" and (pk in self.unread or not unread)
        )

    def store(self, feed, pk, title):
        assert feed in self.feeds  # a foreign key
        self.stored.append((feed, pk, title))


class GoogleApp(App):
    root = agent = ""

    def connect(self, user):
        self.api = Api(user, old=False, root=self.root, agent=self.agent)

    def list_feeds(self):
        listed = self.api.get("subscription/list", output="json").json()["subscriptions"]
        assert len({each["url"] for each in listed}) == len(listed)
        self.feeds = {each["id"]: each["title"] for each in listed}

    def fetch_missing(self, ids, size):
        missing = sorted(set(ids) - {pk for _, pk, _ in self.stored})
        for start in range(0, len(missing), size):
            named = [f"{ITEM}{pk:016x}" for pk in missing[start : start + size]]
            for item in self.api.post("stream/items/contents", i=named, T="x").json()["items"]:
                self.store(item["origin"]["streamId"], int(item["id"][-16:], 16), self.shown(item["title"]))

    def shown(self, title):
        return title


class FluentReader(GoogleApp):
    """services/greader.ts: it stops at the newest item of its last sync."""

    newest = None

    def sync(self):
        self.list_feeds()
        new, query = [], {"ot": self.last} if self.last else {}
        while len(new) < 250:
            page = self.api.get("stream/contents", output="json", n=250 - len(new), **query).json()
            for item in page["items"]:
                if item["id"] == self.newest:
                    break
                new.append(item)
            if "continuation" not in page:
                break
            query["c"] = page["continuation"]
        if new:
            self.newest, self.last = new[0]["id"], (int(new[0]["crawlTimeMsec"]) + 500) // 1000
        for item in new:
            self.store(item["origin"]["streamId"], int(item["id"][-16:], 16), item["title"])
        self.unread = set(self.api.ids(xt=READ))


class Readrops(GoogleApp):
    """GReaderDataSource: it asks for what came since its last sync began, and never for a second page."""

    root = "/api/greader.php"

    def sync(self):
        began = int(timezone.now().timestamp())
        self.list_feeds()
        query = {"ot": self.last} if self.last else {"xt": [READ, STARRED]}
        items = self.api.get(f"stream/contents/{EVERYTHING}", n=2500, **query).json()["items"]
        items = [item for item in items if STARRED not in item["categories"]]
        if not self.last:
            items += self.api.get(f"stream/contents/{STARRED}", n=1000).json()["items"]
        for item in items:
            self.store(item["origin"]["streamId"], item["id"], item["title"])
        self.unread, self.last = self.ids(READ), began
        assert self.unread.isdisjoint(self.ids(STATE + "unread"))  # it inserts a state for each

    def ids(self, excluded):
        refs = self.api.get("stream/items/ids", s=EVERYTHING, xt=excluded, n=2500).json()["itemRefs"]
        return {ITEM + f"{int(ref['id']):x}".zfill(len(ref["id"])) for ref in refs}


class ReadYou(GoogleApp):
    """GoogleReaderRssService: what it holds as read stays so, and is sent back if the server differs."""

    agent = "ReadYou/0.15"

    def sync(self):
        month = int(timezone.now().timestamp()) - 30 * 86400
        unread, read = set(self.api.ids(xt=READ)), set(self.api.ids(it=READ, ot=month))
        held = {pk for _, pk, _ in self.stored}
        if echo := (held - self.unread) & unread:
            assert self.api.post("edit-tag", i=list(echo), a=READ).text == "OK"
        self.list_feeds()
        self.fetch_missing([*unread, *read, *self.api.ids(STARRED)], 100)
        self.unread = (self.unread | (unread - held)) - read

    def shown(self, title):
        return html.unescape(re.sub(r"<[^ ][^>]*>?", "", title))


class CapyReader(GoogleApp):
    """ReaderAccountDelegate: it fetches whatever is starred or unread and is missing."""

    root = "/api/greader.php"

    def sync(self):
        self.list_feeds()
        self.unread = set(self.api.ids(xt=READ, n=10_000))
        self.fetch_missing([*self.api.ids(STARRED, n=10_000), *self.unread], 250)


class FeverApp(App):
    def connect(self, user):
        self.call = Fever(user)

    def sync(self):
        listed, groups = self.call("feeds"), {each["id"] for each in self.call("groups")["groups"]}
        self.feeds = {each["id"]: each["title"] for each in listed["feeds"]}
        grouped = {
            int(pk): each["group_id"] for each in listed["feeds_groups"] for pk in each["feed_ids"].split(",")
        }
        assert all(grouped[pk] in groups for pk in self.feeds)
        new = self.fetch()
        assert all(0 < pk < 2**31 for pk in [*groups, *self.feeds, *(item["id"] for item in new)])
        for item in new:
            self.store(item["feed_id"], item["id"], item["title"])
        self.last = max((item["id"] for item in new), default=self.last)
        self.unread = set(self.call.ids("unread_item_ids"))


class FluentReaderOnFever(FeverApp):
    """services/fever.ts: down from the highest id to the highest of its last sync."""

    def fetch(self):
        new, lowest, last = [], 2**53 - 1, self.last or 0
        while True:
            page = self.call(f"items&max_id={lowest}")["items"]
            new += [item for item in page if item["id"] > last]
            lowest = min((item["id"] for item in page), default=lowest)
            if lowest <= last or len(page) < 50 or len(new) >= 250:
                return new


class ReadYouOnFever(FeverApp):
    """FeverRssService: up from the last item of its last page."""

    def fetch(self):
        new = []
        while True:
            page = self.call(f"items&since_id={new[-1]['id'] if new else self.last or ''}")["items"]
            new += page
            if len(page) < 50:
                return new


APPS = [FluentReader, Readrops, ReadYou, CapyReader, FluentReaderOnFever, ReadYouOnFever]
