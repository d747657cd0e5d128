import io
import re
from html import unescape

import pytest
from django.core.management import call_command

from reader.articles import events
from reader.errors import Refusal
from reader.ingest.store import ingest
from reader.models import Tag, User
from reader.models.outdating import changing
from reader.portability.export import records
from reader.portability.restore import restore
from reader.ranking.card_text import headline
from reader.ranking.shelf import CurrentShelf
from reader.ranking.teaching import key_for, teach
from reader.subscriptions.following import edit, rename_folder, subscribe
from reader.subscriptions.readdressing import change_address
from tests.reading import article, follow, items, shelf, terms
from tests.site import rss

KEY = "query:violin OR title:/chess of \\D+7$/"


def test_a_query_is_a_named_term_with_its_own_buttons(user, feeds, signed_in):
    call_command("teach", "Query:Violin  OR Title:/chess of \\D+7$/", "more")
    cards = [card for card in shelf(user).values() if KEY in terms(card)]
    assert len(cards) == 8 + 4
    assert all(
        sum(term["value"] for term in each.why["terms"]) == pytest.approx(each.score) for each in cards
    )
    assert terms(cards[0])[KEY]["value"] == 0.5
    assert f"You asked for more articles that match “{KEY[6:]}”" in headline(cards[0]).replace("you", "You")
    why = unescape(signed_in.get(f"/articles/{cards[0].article_id}/why/").text)
    assert f'form="reset" name="key" value="{KEY}"' in why
    teach(user, KEY, "reset")
    assert not user.adjustments.exists()


def test_less_halves_a_query_and_a_must_read_leads(user, feeds):
    def in_front():
        return sum(key in terms(card) for card in list(shelf(user).values())[:25])

    teach(user, key := "query:violin OR harbour", "more")
    before = in_front()
    assert teach(user, key, "less").message.endswith(f"down from {before}.")
    assert in_front() <= before // 2
    teach(user, KEY, "pin")
    assert [f"pin:{KEY}" in terms(card) for card in shelf(user).values()][:13] == [True] * 12 + [False]


@pytest.mark.parametrize("arrivals", [0, 40], ids=["matched in memory", "asked of the index"])
def test_a_mute_stays_true_as_articles_arrive_and_are_edited(user, arrivals):
    def numbered(titles):
        return [{"title": title, "guid": f"tag:{n}"} for n, title in enumerate(titles)]

    titles = ["Deal on chairs", "A deal in Iraq", "Plain", "Steady deals"]
    feed = follow(user, "alder", numbered(titles))
    teach(user, 'query:title:deal -iraq OR "sea wall" OR title:/^ad:/', "mute")
    assert set(shelf(user)) == {article("A deal in Iraq"), article("Plain")}
    titles = [
        "Chairs",
        "A deal in Iraq",
        "Plain deal",
        "Steady deals",
        "Ad: soap",
        "The sea wall",
        "Wall sea",
    ]
    feed.refresh_from_db()
    ingest(feed, rss(*items("alder", numbered(titles + [f"Deals {n}" for n in range(arrivals)]))))
    assert set(shelf(user)) == {article("Chairs"), article("A deal in Iraq"), article("Wall sea")}


def test_a_key_follows_marks_and_tags(user, feeds):
    teach(user, "query:is:liked OR tag:dull", "mute")
    liked, tagged, *others = shelf(user)
    events.record(user, liked, "liked")
    with changing(user.pk):
        Tag.objects.create(user=user, article_id=tagged, name="Dull")
    assert set(shelf(user)) == set(others)


def test_a_query_survives_a_move_and_a_restore(user, feeds, signed_in):
    teach(user, "query:feed:alder violin OR title:/^The chess \\S+ birch/", "mute")
    teach(user, KEY, "pin")
    signed_in.post("/search/keep/", {"q": "violin OR chess"})
    subscribe(User.objects.create_user("cy"), feeds[0].url)
    change_address(user.subscriptions.get(feed=feeds[0]), "https://moved.example/rss")
    bob = User.objects.create_user("bob")
    restore(bob, io.BytesIO(b"".join(records(user))))
    for reader in user, bob:
        assert len(shelf(reader)) == 64 - 4
        assert (reader.adjustments.get().key, reader.searches.get().query) == (
            f"pin:{KEY}",
            "violin OR chess",
        )


def test_queries_follow_a_renamed_folder_and_feed(user, feeds, signed_in):
    bob = User.objects.create_user("bob")
    bob.mutes.create(key="query:folder:trees")
    teach(user, "query:folder:(trees OR sea) violin -trees", "mute")
    teach(user, "query:feed:alder chess", "pin")
    for query in "feed:alder", 'feed:"old alder"', "feed:tall":
        signed_in.post("/search/keep/", {"q": query})
    before = list(shelf(user))
    rename_folder(user, "Trees", "Tall Woods")
    edit(user.subscriptions.get(feed=feeds[0]), title="Old Alder")
    assert user.adjustments.get().key == "pin:query:feed:alder chess"
    edit(user.subscriptions.get(feed=feeds[0]), title="Tall one")
    edit(user.subscriptions.get(feed=feeds[1]), title="Tall two")
    edit(user.subscriptions.get(feed=feeds[1]), title="Short")
    assert user.mutes.get().key == 'query:folder:("tall woods" OR sea) violin -trees'
    assert {each.query for each in user.searches.all()} == {'feed:"tall one"', 'feed:("tall" OR "short")'}
    assert set(shelf(user)) == set(before) and list(shelf(user))[:2] == before[:2]
    assert bob.mutes.get().key == "query:folder:trees"


def test_a_query_says_when_a_name_in_it_is_gone(user, feeds, signed_in):
    teach(user, "query:folder:sea", "mute")
    assert "you have no" not in signed_in.get("/hidden/").text
    rename_folder(user, "Sea", "")
    assert "(you have no folder called “sea”)" in signed_in.get("/hidden/").text


def test_a_broken_query_is_not_restored(user):
    user.mutes.create(key="query:(open")
    with pytest.raises(Refusal, match="never closed"):
        restore(User.objects.create_user("bob"), io.BytesIO(b"".join(records(user))))


def test_typed_words_go_through_the_query_language(user, feeds):
    snapshot = CurrentShelf(user).snapshot
    for typed in "title:deal", "deal -iraq", "(?i)deal|sponsor\\D", "deal|sponsor", '"sea wall" deal':
        assert key_for(snapshot, typed) == f"query:{typed}"
    assert key_for(snapshot, "re: budget") == "phrase:re: budget"
    for typed in "deal.*sponsor", "(deal", "a OR " * 60 + "b":
        with pytest.raises(Refusal):
            key_for(snapshot, typed)


def test_a_search_is_muted_with_its_filters_and_listed_under_hidden(user, feeds, signed_in):
    page = signed_in.get("/search/", {"q": "violin OR chess", "feed": feeds[0].pk}).text
    key = unescape(re.search(r'form="preview-mute" name="key" value="([^"]+)', page)[1])
    assert key == 'query:feed:"alder" (violin OR chess)'
    assert "This would hide 4 unread articles" in signed_in.get("/mute/", {"key": key}).text
    signed_in.post("/mute/", {"key": key})
    hidden = unescape(signed_in.get("/hidden/").text)
    assert f"Articles that match “{key[6:]}”" in hidden and "hides 4 articles" in hidden
