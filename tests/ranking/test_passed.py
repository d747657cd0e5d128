import io
import math

import pytest
from django.utils import timezone

from reader.articles import events
from reader.articles.visits import note_shown
from reader.ingest.retention import purge
from reader.ingest.stories import group_stories
from reader.models import Feed, User
from reader.models.visits import Showing, Visit
from reader.portability.export import records
from reader.portability.restore import restore
from reader.ranking.shelf import CurrentShelf
from reader.ranking.teaching import adjust, teach
from reader.subscriptions.following import subscribe
from tests.reading import article, edition, follow, headlines, newsstand, shelf, terms


@pytest.fixture
def letter(still_clock, user):
    """An article that is liked far more than any other."""
    newsstand(user)
    adjust(user, {f"source:{follow(user, 'letters', ['A newsletter']).pk}": 12})
    return article("A newsletter")


def passed(user, pk):
    return terms(shelf(user)[pk]).get("passed", {}).get("label")


@pytest.mark.parametrize("on_screen", [1, 6, 25])
def test_an_ignored_card_has_left_the_top_ten_by_the_third_morning(still_clock, user, letter, on_screen):
    for _ in range(2):
        note_shown(user, [letter, *list(shelf(user))[:on_screen]])
        still_clock(days=1)
    card = shelf(user)[letter]
    assert card.rank > 10 and passed(user, letter) == "You passed this twice"
    assert math.fsum(term["value"] for term in card.why["terms"]) == pytest.approx(card.score)


def test_a_pass_counts_once_a_visit_and_only_when_that_is_over(still_clock, user, letter):
    for _ in range(4):
        note_shown(user, [letter])
        still_clock(minutes=55)
        assert passed(user, letter) is None
    still_clock(minutes=6)
    assert passed(user, letter) == "You passed this once"
    note_shown(user, [letter])
    still_clock(minutes=30)
    assert passed(user, letter) == "You passed this once"


def test_a_pass_teaches_nothing_and_touches_no_other_card_or_reader(still_clock, user, letter):
    bob = User.objects.create_user("bob")
    subscribe(bob, "https://letters.example/rss")
    events.record(user, article("The violin of alder2"), "saved")
    note_shown(user, [letter, kin := article("The violin of birch2")])
    still_clock(hours=2)
    assert {pk for pk in shelf(user) if "passed" in terms(shelf(user)[pk])} == {letter, kin}
    assert len(CurrentShelf(user).snapshot.lessons) == 1 and passed(bob, letter) is None


@pytest.mark.parametrize("press", [("phrase:newsletter", "pin"), ("passed", "mute")])
def test_a_must_read_is_exempt_and_the_term_can_be_switched_off(still_clock, user, letter, press):
    teach(user, *press)
    for _ in range(3):
        note_shown(user, [letter])
        still_clock(hours=2)
    assert shelf(user)[letter].rank == 1 and passed(user, letter) is None


def test_a_card_that_was_opened_and_kept_unread_was_not_passed(still_clock, user, letter):
    note_shown(user, [letter])
    events.record(user, letter, "read")
    events.take_back(user, letter, "read")
    still_clock(hours=2)
    assert passed(user, letter) is None


def test_another_telling_does_not_take_a_passed_cards_place(still_clock, user):
    for name in "east", "west":
        follow(user, name, [{"title": f"Told by {name}", "link": "https://wire.example/tram"}])
    group_stories()
    note_shown(user, list(shelf(user)))
    still_clock(hours=2)
    adjust(user, {f"source:{shelf(user).popitem()[1].article.feed_id}": -5})
    assert [passed(user, pk) for pk in shelf(user)] == ["You passed this once"]


def test_what_is_new_is_counted_from_the_last_visit_all_through_this_one(still_clock, user, letter):
    note_shown(user, [letter])
    still_clock(days=1)
    follow(user, "late", headlines("late", 7))
    assert edition(user).new.sum() == 7
    note_shown(user, [letter])
    still_clock(minutes=20)
    assert edition(user).new.sum() == 7
    still_clock(days=1)
    assert edition(user).new.sum() == 0


def test_passes_go_with_their_articles_but_the_last_visit_stays(still_clock, user, letter):
    for _ in range(3):
        note_shown(user, [letter])
        still_clock(days=1)
    purge(timezone.now())
    assert Showing.objects.count() == 3
    Showing.objects.first().article.feed.articles.update(unlisted_at=timezone.now())
    Feed.objects.update(downloaded_at=None)
    still_clock(days=200)
    purge(timezone.now())
    assert not Showing.objects.exists() and Visit.objects.count() == 1


def test_passes_and_preferences_move_with_an_export(still_clock, user, letter):
    User.objects.update(edition_size=40, layout="list")
    still_clock(minutes=1)
    note_shown(user, [letter])
    still_clock(days=1)
    follow(user, "late", ["Just in"])
    user.refresh_from_db()
    restore(bob := User.objects.create_user("bob"), io.BytesIO(b"".join(records(user))))
    assert [card.score for card in shelf(bob).values()] == pytest.approx(
        [c.score for c in shelf(user).values()]
    )
    assert (bob.edition_size, bob.layout) == (40, "list")
    assert edition(bob).new.sum() == edition(user).new.sum() == 1
