"""Whatever Whyshelf stores, it restores."""

import io
import json
from contextlib import suppress
from datetime import timedelta

from django.db import transaction
from django.utils import timezone
from hypothesis import HealthCheck, example, given, settings
from hypothesis import strategies as st

from reader.articles import events
from reader.articles.visits import note_shown
from reader.errors import Refusal
from reader.ingest.retention import purge
from reader.ingest.store import ingest
from reader.kinds import EVENTS
from reader.models import User
from reader.portability.export import records
from reader.portability.restore import restore
from reader.ranking.teaching import ACTIONS, teach
from reader.subscriptions.following import edit, subscribe, unsubscribe

TABLE = "<table>" + "<tr><td>1<td>2<td>3<td>4" * 5100
LONG_WORDS = st.builds(
    lambda word, times: word * times, st.sampled_from(["a", "İ", "é ", "東"]), st.integers(280, 600)
)
WORDS = st.text(max_size=12) | st.sampled_from(["Tides", "&amp;lt; <b>", "a\u2028b"]) | LONG_WORDS
MARKUP = [
    "<p>",
    "<b>",
    "</p>",
    "<a href='/x y?utm_source=1'>",
    "<img src=a.png>",
    "<ul><li>",
    "&nbsp;",
    "<pre>\n",
]
HTML = st.lists(st.sampled_from(MARKUP) | WORDS, max_size=6).map("".join)
ITEM = st.fixed_dictionaries({"title": WORDS, "content_html": HTML, "tags": st.lists(WORDS, max_size=4)})
NUMBER, KIND = st.integers(0, 3), st.sampled_from(list(EVENTS))
KEY = st.builds("{}:{}".format, st.sampled_from(["phrase", "kw", "author", "related:kw"]), WORDS)
STEP = st.one_of(
    st.tuples(st.just("publish"), st.lists(ITEM, max_size=4)),
    st.tuples(st.sampled_from(["record", "take_back"]), NUMBER, KIND),
    st.tuples(st.just("teach"), KEY | st.just("freshness"), st.sampled_from(ACTIONS)),
    st.tuples(st.just("rename"), WORDS),
    st.tuples(st.sampled_from(["purge", "leave", "visit", "reopen"])),
)
FIRST = ("publish", [{"title": f"Tide {n}", "content_text": f"High water {n}"} for n in range(4)])


def live(user, steps):
    subscription = subscribe(user, "https://news.example/feed")
    feed = subscription.feed
    for step in steps:
        with suppress(Refusal):
            match step:
                case "publish", items:
                    listed = [item | {"id": f"{n}", "url": f"/{n}"} for n, item in enumerate(items)]
                    for _ in range(2):
                        ingest(feed, json.dumps({"title": "News", "items": listed}).encode())
                case "record" | "take_back" as act, number, kind:
                    getattr(events, act)(user, feed.articles.order_by("pk")[number].pk, kind)
                case "teach", key, action:
                    teach(user, key, action)
                case "rename", name:
                    edit(subscription, title=name, folder=name)
                case ["visit"]:
                    note_shown(user, feed.articles.values_list("pk", flat=True)[:2])
                case ["reopen"]:
                    events.record(user, first := feed.articles.earliest("pk").pk, "read")
                    events.reopen(user, first)
                case ["purge"]:
                    purge(timezone.now() + timedelta(days=91))
                case ["leave"]:
                    events.record(user, feed.articles.earliest("pk").pk, "saved")
                    unsubscribe(subscription)


def holdings(user):
    """The export, without ids, vectors or the order of its records."""
    found = [json.loads(line) for line in records(user)]
    links = {record["id"]: record["link"] for record in found if "link" in record}
    for record in found:
        record |= {"id": 0, "feed_id": 0, "story": 0, "article": links.get(record.get("article"))}
    return sorted(json.dumps(record, sort_keys=True) for record in found)


@settings(
    max_examples=60, derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
@given(st.lists(STEP, max_size=8))
@example([("publish", [{"title": "Figures", "content_html": TABLE}])])
@example([("teach", "phrase:" + "a" * 292, "pin")])
@example([("record", 3, "saved"), ("publish", [{"title": "Cut", "content_html": "Pay"}]), ("purge",)])
@example([("visit",), ("reopen",)])
@example([("record", 2, "read"), ("leave",), ("take_back", 2, "read")])
def test_an_export_restores_as_the_same_export(db, steps):
    with transaction.atomic():
        ada, bob = User.objects.create_user("ada"), User.objects.create_user("bob")
        live(ada, [FIRST, *steps])
        exported = b"".join(records(ada))
        restore(bob, io.BytesIO(exported))
        assert holdings(bob) == holdings(ada)
        assert "nothing to restore" in restore(ada, io.BytesIO(exported))
        transaction.set_rollback(True)
