import codecs
import io
import itertools
import json
from datetime import timedelta

import pytest
from django.core.management import call_command
from django.utils import timezone

from reader.articles.events import record
from reader.errors import Refusal
from reader.ingest.retention import purge
from reader.ingest.store import ingest
from reader.models import Adjustment, Article, Body, Copy, Event, Feed, Mute, StoryMember, User, writing
from reader.models.embeddings import Embedding
from reader.portability import export
from reader.portability.restore import restore
from reader.ranking.shelf import top_cards
from reader.similarity import vectors
from reader.subscriptions.following import edit, subscribe, unsubscribe
from tests.portability.papers import HOSTS, reports
from tests.reading import follow, search


def article(name):
    return Article.objects.filter(guid=name).earliest("pk").pk


@pytest.fixture
def exported(user, monkeypatch):
    """The export of a reader who has done a little of everything. The clock has stopped."""
    north, south, west = (follow(user, host, reports(host)).subscriptions.get() for host in HOSTS)
    edit(north, title="Up north", folder="Places", full_text=True)
    for name, kind in ("north-0", "saved"), ("south-2", "disliked"), ("west-1", "saved"), ("north-5", "read"):
        record(user, article(name), kind)
    unsubscribe(west)
    Article.objects.filter(guid="north-5").update(purged=True, summary="")
    Body.objects.filter(article__purged=True).delete()
    for name in "north-3", "south-3":
        StoryMember.objects.create(user=user, article_id=article(name), story=article("north-3"))
    user.subscriptions.update(grouped=Article.objects.latest("pk").pk)
    for key in f"source:{north.feed_id}", f"pin:source:{south.feed_id}", f"similar:{article('north-0')}":
        Adjustment.objects.create(user=user, key=key, value=0.5)
    Mute.objects.create(user=user, key="kw:harbour", folder="Places")
    user.time_zone, user.show_counts = "Asia/Tokyo", False
    user.save()
    monkeypatch.setattr(timezone, "now", lambda now=timezone.now(): now)  # noqa: B008
    return dump(user)


def dump(user):
    return b"".join(export.records(user))


def load(user, data):
    return restore(user, io.BytesIO(data))


def shelf(user):
    return [
        (card.article.link, card.score, len(card.others), [term["label"] for term in card.why["terms"]])
        for card in top_cards(user, 50)
    ]


def holdings(user):
    articles = Article.objects.visible_to(user).values_list("link")
    return (
        sorted(articles),
        sorted(user.events.values_list("article__link", "kind")),
        user.adjustments.count(),
    )


def edited(data, of_type, /, **changes):
    records = [json.loads(line) for line in data.splitlines()]
    next(each for each in records if each["type"] == of_type).update(changes)
    return "".join(json.dumps(each) + "\n" for each in records).encode()


def test_an_empty_installation_gets_the_same_shelf_and_a_refresh_doubles_nothing(user, exported, bob, files):
    before, bodies = (
        shelf(user),
        list(
            Body.objects.filter(article__in=Article.objects.visible_to(user))
            .order_by("pk")
            .values_list("text", "content")
        ),
    )
    user.delete()
    Feed.objects.all().delete()
    assert (
        load(bob, exported)
        == "Restored 2 feeds, 13 articles, 2 saves, 2 marks, 3 adjustments, 1 mute, 2 preferences."
    )
    assert len(before) == 7 and shelf(bob) == before
    assert list(Body.objects.order_by("pk").values_list("text", "content")) == bodies
    assert bob.adjustments.filter(key=f"similar:{article('north-0')}").exists()
    assert User.objects.values_list("time_zone", "show_counts").get() == ("Asia/Tokyo", False)
    assert {feed.owner for feed in Feed.objects.all()} == {bob}
    assert len(search(bob, "telescope")) == 4
    assert purge(timezone.now() + timedelta(days=999)) == 0  # as their feeds still list them
    for each in bob.subscriptions.all():
        assert ingest(each.feed, files[each.feed.url]) == 0


def test_the_command_prints_the_documented_records_one_a_line(exported, capfdbinary):
    call_command("export")
    records = [json.loads(line) for line in capfdbinary.readouterr().out.decode().splitlines()]
    feeds = [(each["url"], each["title"], each["folder"]) for each in records if each["type"] == "feed"]
    assert feeds == [
        ("https://north.example/rss", "Up north", "Places"),
        ("https://south.example/rss", "South", ""),
    ]
    last = [each for each in records if each["type"] == "article"][-1]
    assert (last["feed"], last["link"]) == ("https://west.example/rss", "https://west.example/1")
    assert "harbour\u2028story" in last["content"] and last["published"].endswith("Z")


def test_restoring_what_is_there_changes_nothing(user, exported):
    assert "nothing to restore" in load(user, exported)
    assert dump(user) == exported


def test_a_file_saved_on_windows_is_the_same_file(user, exported, bob, tmp_path):
    (path := tmp_path / "export.jsonl").write_bytes(
        codecs.BOM_UTF8 + exported.replace(b"\n", b"\r\n") + b"\r\n"
    )
    call_command("restore", str(path), user="bob")
    assert shelf(bob) == shelf(user)


def test_a_merge_keeps_what_the_account_had(user, exported, bob):
    for host in "north", "south":
        follow(bob, host, reports(host), folder="Mine")
    record(bob, article("south-2"), "liked")
    Adjustment.objects.create(user=bob, key=f"pin:source:{bob.subscriptions.latest('pk').feed_id}", value=1)
    Body.objects.filter(pk=article("north-0")).delete()
    Article.objects.filter(guid="north-0").update(purged=True)
    load(bob, edited(exported, "whyshelf", learning=False))
    assert {*bob.subscriptions.values_list("folder", flat=True)} == {"Mine"}
    assert [event.kind for event in bob.events.filter(article=article("south-2"))] == ["liked"]
    assert bob.adjustments.get(key__startswith="pin:").value == 1
    assert article("north-0") in [hit.id for hit in search(bob, "telescope story", saved=True)]
    assert User.objects.values_list("learning", "show_counts").get(pk=bob.pk) == (True, True)


def test_a_new_account_is_told_that_the_file_pauses_learning(exported, bob):
    assert "Learning is paused" in load(bob, edited(exported, "whyshelf", learning=False))
    assert not User.objects.get(pk=bob.pk).learning


def test_an_upload_changes_no_id_and_never_reaches_another_reader(user, exported, bob, files):
    feed = follow(bob, "north", reports("north"))
    theirs, own = dump(user), set(Article.objects.visible_to(bob))
    forged = edited(
        exported, "article", guid="x", link="https://evil.example/1", title="Forged", fingerprint=1
    )
    load(bob, edited(forged, "feed", icon="https://evil.example/icon"))
    assert dump(user) == theirs and bob.subscriptions.get(feed__url=feed.url).feed == feed
    assert [each.title for each in set(Article.objects.visible_to(bob).filter(feed=feed)) - own] == ["Forged"]
    assert ingest(feed, files[feed.url]) == 0
    subscribe(cy := User.objects.create_user("cy"), feed.url)
    assert set(Article.objects.visible_to(cy)) == own


def test_an_uploaded_article_is_cleaned(exported, bob):
    hostile = {
        "content": '<p onclick="go()">Part</p><script>go()</script>',
        "full_content": "<script>go()</script>Whole",
        "link": "javascript:go()",
        "image": "file:///picture",
        "title": "Odd\0\x1b\ntitle",
        "published": "9999-12-31T23:59:59-23:00",
        "enclosures": [{"url": "javascript:go()", "type": "audio/mpeg"}],
    }
    load(bob, edited(exported, "article", **hostile))
    body = Body.objects.get(title="Odd title")
    assert (body.content, Copy.objects.get().fetched, body.enclosures) == ("<p>Part</p>", ["Whole"], [])
    assert (body.article.link, body.article.image, body.article.published) == ("", "", timezone.now())


def test_embeddings_follow_their_articles(user, exported, bob, settings):
    settings.SIMILARITY_MODEL = "some/model"
    vector = {"model": "some/model", "digest": "ab" * 32, "made": 1, "vector": "AQID"}
    vectors.load({article("south-4"): vector})
    load(bob, dump(user))
    copy = Embedding.objects.get(article__feed__owner=bob)
    assert (copy.article.guid, bytes(copy.vector)) == ("south-4", b"\1\2\3")


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda data: b"", "not a Whyshelf export"),
        (lambda data: b"<opml/>", "not a Whyshelf export"),
        (lambda data: b"\x1f\x8b\x08\xff", "not a Whyshelf export"),
        (lambda data: data.decode().encode("utf-16"), "UTF-16"),
        (lambda data: data[:-60], "cut short"),
        (lambda data: data[: data.rindex(b"{")], "cut short"),
        (lambda data: data + data, "more after the end"),
        (lambda data: data.replace("é".encode(), b"\xe9"), "Line 5 is not JSON in UTF-8"),
        (lambda data: b"".join(x for x in data.splitlines(True) if b"disliked" not in x), "was edited"),
        (lambda data: edited(data, "whyshelf", version=2), "format 2"),
        (lambda data: edited(data, "feed", url="file:///feed"), "Line 2 .* not a web address"),
        (lambda data: edited(data, "feed", id=-1), "No feed"),
        (lambda data: edited(data, "article", published="2026-01-01T00:00:00"), "timezone"),
        (lambda data: edited(data, "article", digest=2**63), "digest"),
        (lambda data: edited(data, "article", features=["source:1"]), "features"),
        (lambda data: edited(data, "article", features=[f"kw:{n}" for n in range(99)]), "features"),
        (lambda data: edited(data, "event", article=-1), "No article -1"),
        (lambda data: edited(data, "event", kind="eaten"), "kind of event"),
        (lambda data: edited(data, "adjustment", value=float("nan")), "not JSON"),
        (lambda data: edited(data, "adjustment", value=1e308), "value"),
        (lambda data: edited(data, "adjustment", key="freshness", value=-1), "from 0"),
        (lambda data: edited(data, "mute", key="source:x"), "not a term's key"),
        (lambda data: edited(data, "mute", type="spell"), "spell"),
    ],
)
def test_a_bad_file_is_refused_whole(exported, bob, damage, message):
    counts = [model.objects.count() for model in (Feed, Article, Event)]
    with pytest.raises(Refusal, match=message):
        load(bob, damage(exported))
    assert [model.objects.count() for model in (Feed, Article, Event)] == counts


@pytest.mark.parametrize("portions_written", range(6))
def test_an_interrupted_restore_can_be_run_again(user, exported, bob, monkeypatch, portions_written):
    insert, calls = writing.insert, itertools.count()

    def full(model, rows):
        if model is Event and next(calls) == portions_written:
            raise OSError("The disk is full")
        return insert(model, rows)

    monkeypatch.setattr(writing, "ROWS", 2)
    monkeypatch.setattr("reader.portability.merge.insert", full)
    with pytest.raises(OSError, match="full"):
        load(bob, exported)
    purge(timezone.now())
    load(bob, exported)
    assert holdings(bob) == holdings(user) and shelf(bob) == shelf(user)


def test_a_refresh_between_two_portions_doubles_nothing(user, exported, bob, files, monkeypatch):
    def refresh(records):
        for each in bob.subscriptions.all():
            ingest(each.feed, files[each.feed.url])

    monkeypatch.setattr(writing, "ROWS", 2)
    monkeypatch.setattr(vectors, "load", refresh)
    load(bob, exported)
    assert holdings(bob) == holdings(user)
