import codecs
import json

import pytest
from django.core.management import call_command

from reader.ingest.store import ingest
from reader.models import Article, Feed, User
from reader.ranking.shelf import CurrentShelf, top_cards
from reader.subscriptions.following import subscribe
from tests.portability.exports import import_file
from tests.portability.papers import reports
from tests.reading import follow, search

NORTH = "https://north.example/rss"
HARBOUR = "The harbour and the north café, part 1"
STARRED = "user/-/state/com.google/starred"


def freshrss(number, title, tags=(STARRED,)):
    return {
        "id": f"tag:google.com,2005:reader/item/{number:016x}",
        "guid": f"north-{number}",
        "timestampUsec": "1500000000123456",
        "published": 1500000000 + number,
        "title": title,
        "alternate": [{"href": f"https://north.example/{number}", "type": "text/html"}],
        "categories": ["user/-/state/com.google/reading-list", *tags, "Astronomy"],
        "origin": {"streamId": "feed/7", "title": "north", "feedUrl": NORTH},
        "content": {"content": "<p>Seen at night<script>go()</script></p>"},
    }


def inoreader(number, title):
    return {
        "published": 1500000000,
        "updated": 0,
        "starred": 1500000000 + number,
        "title": title,
        "author": None,
        "canonical": [{"href": f"https://north.example/{number}?utm_source=rss"}],
        "categories": ["user/1005/state/com.google/starred", "user/1005/label/Sky"],
        "origin": {"streamId": f"feed/{NORTH}", "title": "north", "htmlUrl": "https://north.example/"},
        "summary": {"direction": "ltr", "content": "<p>Seen at night</p>"},
    }


def file(*items, name="user/ada/state/org.freshrss/starred"):
    return json.dumps({"id": name, "items": items}, indent=2).encode()


@pytest.mark.parametrize("item", [freshrss, inoreader])
def test_old_stars_make_the_first_shelf_personal(user, item):
    north = follow(user, "north", reports("north"))
    follow(user, "south", reports("south"))
    data = file(item(90, "A glacier &amp; a moraine"), item(91, "Walking on a glacier"))
    assert import_file(user, data).startswith("Saved 2 starred articles.")
    first = top_cards(user, 1)[0]
    assert first.article.guid == "north-5"
    assert {"kw:glacier", f"source:{north.pk}"} <= {t["key"] for t in first.why["terms"] if t["value"] > 0}
    saved = Article.objects.get(link="https://north.example/90")
    assert (saved.title, saved.body.content, saved.published.year) == (
        "A glacier & a moraine",
        "<p>Seen at night</p>",
        2017,
    )
    assert import_file(user, data) == "Saved 0 starred articles. Already saved: 2."


@pytest.mark.parametrize("item", [freshrss, inoreader])
@pytest.mark.parametrize("order", ["follow fetch stars", "follow stars fetch", "stars follow fetch"])
def test_a_starred_article_is_not_shown_again_as_unread(user, files, item, order):
    steps = {
        "follow": lambda: subscribe(user, NORTH),
        "fetch": lambda: ingest(user.subscriptions.get().feed, files[NORTH]),
        "stars": lambda: import_file(user, file(item(1, "The harbour and the north café, part 1"))),
    }
    for step in order.split():
        steps[step]()
    assert Article.objects.visible_to(user).count() == 6
    assert CurrentShelf(user).snapshot.unread.sum() == 5


def test_stars_change_no_id_and_reach_no_other_reader(user, bob):
    shared = follow(bob, "north", reports("north"))
    subscribe(user, NORTH)
    before = set(Article.objects.followed_by(user))
    import_file(user, file(freshrss(90, "Private")))
    assert set(Article.objects.visible_to(bob)) == before and user.subscriptions.get().feed == shared
    assert [each.title for each in set(Article.objects.followed_by(user)) - before] == ["Private"]


def test_a_star_that_its_feed_lists_later_is_one_article_for_each_reader(user, bob, files):
    cy = User.objects.create_user("cy")
    for reader in user, bob, cy:
        feed = subscribe(reader, NORTH).feed
    for reader in user, bob:
        import_file(reader, file(freshrss(1, HARBOUR)))
    stars = [reader.events.first().article_id for reader in (user, bob)]
    ingest(feed, files[NORTH])
    found = [Article.objects.visible_to(reader).get(title=HARBOUR).pk for reader in (user, bob, cy)]
    assert found[:2] == stars and found[2] not in stars and not search(cy, "night")


@pytest.mark.parametrize("order", ["follow fetch stars", "follow stars fetch", "stars follow fetch"])
def test_a_stars_full_text_is_not_cut_to_the_feeds_teaser(user, signed_in, files, order):
    whole = freshrss(1, HARBOUR) | {"content": {"content": "<p>Every word of it. </p>" * 20}}
    steps = {
        "follow": lambda: subscribe(user, NORTH),
        "fetch": lambda: ingest(user.subscriptions.get().feed, files[NORTH]),
        "stars": lambda: import_file(user, file(whole)),
    }
    for step in [*order.split(), "fetch"]:
        steps[step]()
    [hit] = search(user, "every word")
    assert signed_in.get(f"/articles/{hit.id}/").text.count("Every word") == 20
    assert "A harbour" in signed_in.get(f"/articles/{hit.id}/?version=feed").text


def test_an_oversized_star_costs_only_its_own_text(user):
    huge = freshrss(1, "Huge") | {"content": {"content": "<div>" * 20_000}}
    said = import_file(user, file(huge, freshrss(2, "Small")))
    assert said == "Saved 2 starred articles. Kept without their text, which is too large: 1."
    assert Article.objects.get(title="Huge").link == "https://north.example/1"


def test_labelled_items_are_kept_and_so_are_bare_ones(user, tmp_path, capsys):
    labelled, bare = freshrss(1, "Later", tags=["user/-/label/Later"]), {"title": "A saved page"}
    (path := tmp_path / "starred.json").write_bytes(codecs.BOM_UTF8 + file(labelled, bare))
    call_command("import_starred", str(path))
    assert capsys.readouterr().out == "Saved 2 starred or labelled articles. Added 1 tag.\n"
    taught = dict(user.events.filter(kind="saved").values_list("article__title", "teaches"))
    assert taught == {"Later": False, "A saved page": True}
    assert Feed.objects.values_list("owner", "next_fetch_at").get(title="Starred elsewhere") == (
        user.pk,
        None,
    )


def test_a_link_that_was_exported_as_html_is_unescaped(user):
    star = freshrss(1, "Comet") | {"alternate": [{"href": "https://north.example/?a=1&amp;b=2"}]}
    import_file(user, file(star))
    assert Article.objects.get().link == "https://north.example/?a=1&b=2"


def test_stars_teach_though_learning_is_paused(user):
    user.learning = False
    import_file(user, file(freshrss(1, "Comets")))
    assert user.events.get(kind="saved").teaches
