from datetime import timedelta

import pytest
from django.utils import timezone

from reader.articles import events
from reader.errors import Refusal
from reader.models import Adjustment, Event
from reader.ranking.shelf import CurrentShelf
from reader.ranking.teaching import forget_everything, key_for, teach, undo
from tests.reading import article, follow, shelf, terms


def test_a_mute_hides_existing_articles_at_once_and_can_be_undone(user, feeds):
    taught = teach(user, "kw:violin", "mute")
    assert len(shelf(user)) == 64 - 8
    undo(user, taught.changes)
    assert len(shelf(user)) == 64


def test_a_mute_can_be_for_one_folder_and_for_a_while(still_clock, user, feeds):
    teach(user, "kw:violin", "mute", folder="Sea", until=timezone.now() + timedelta(days=1))
    assert article("The violin of coast2") not in shelf(user)
    assert article("The violin of alder2") in shelf(user)
    still_clock(days=2)
    assert len(shelf(user)) == 64


def test_reset_clears_both_the_adjustment_and_the_mute(still_clock, user, feeds):
    before = list(shelf(user))
    for action in ("more", "mute", "reset"):
        teach(user, "kw:violin", action)
    assert list(shelf(user)) == before


def test_a_must_read_goes_to_the_top(user, feeds):
    teach(user, "kw:chess", "pin")
    first = next(iter(shelf(user).values()))
    assert first.why["terms"][0]["label"] == "You made articles about “chess” must-reads"


def test_a_phrase_added_by_hand_is_a_term(user):
    follow(
        user,
        "alder",
        ["Other news", {"title": "Old", "description": "They rebuilt the Sea Wall."}, "A wall at sea"],
    )
    teach(user, key_for(CurrentShelf(user).snapshot, " “sea  wall” "), "more")
    assert [pk for pk, card in shelf(user).items() if "phrase:sea wall" in terms(card)] == [article("Old")]


@pytest.mark.parametrize(
    ("typed", "key"),
    [
        ("Telescopes", "kw:telescope"),
        ("www.alder.example", "outlet:alder.example"),
        ("zebra", "phrase:zebra"),
    ],
)
def test_a_typed_word_finds_its_feature(user, feeds, typed, key):
    assert key_for(CurrentShelf(user).snapshot, typed) == key


def test_a_double_click_counts_once(user, feeds):
    for press in ("first", "first", "second"):
        teach(user, "freshness", "less", press=press)
    assert Adjustment.objects.get().value == 0.25


@pytest.mark.parametrize(
    "key",
    [
        "",
        "telescope",
        "kw:",
        "kw:a\0b",
        "source:999999999",
        "source:x",
        "similar:1",
        "pin:kw:no",
        "pin:freshness",
    ],
)
def test_a_key_that_names_no_term_is_refused(user, feeds, key):
    with pytest.raises(Refusal):
        teach(user, key, "less")


def test_paused_learning_still_saves(user, feeds):
    user.learning = False
    events.record(user, article("The violin of alder2"), "saved")
    assert len(shelf(user)) == 63
    assert "kw:violin" not in terms(shelf(user)[article("The violin of birch2")])


def test_forgetting_everything_keeps_what_was_saved(user, feeds):
    events.record(user, article("The violin of alder2"), "saved")
    teach(user, "kw:chess", "pin")
    forget_everything(user)
    assert {key for card in shelf(user).values() for key in terms(card)} <= {"freshness", "variety"}
    assert Event.objects.get().kind == "saved"
