"""The five promises, through the database, after arbitrary things that a reader might do."""

import math
import random
from datetime import UTC, datetime

import pytest
from django.utils import timezone

from reader.articles import events
from reader.ranking.teaching import adjust, teach, undo
from tests.reading import newsstand, shelf, terms

LIST_TERMS = ("variety", "different")


@pytest.fixture(params=range(6))
def chance(request, still_clock, user):
    # The moment is part of the seed, as it draws the lot for "something different".
    still_clock(seconds=(datetime(2027, 1, 1, request.param, tzinfo=UTC) - timezone.now()).total_seconds())
    newsstand(user)
    chance = random.Random(request.param)
    for _ in range(12):
        card = chance.choice(list(shelf(user).values()))
        if chance.random() < 0.7:
            events.record(
                user, card.article_id, chance.choice(["read", "saved", "liked", "shared", "disliked"])
            )
        else:
            key = chance.choice(list(terms(card)))
            teach(
                user,
                key,
                chance.choice(["less", "more", "pin"] if key.startswith("kw:") else ["less", "more"]),
            )
    return chance


def own_score(card):
    return sum(term["value"] for key, term in terms(card).items() if key not in LIST_TERMS)


def test_every_card_accounts_for_its_score_and_its_place(user, chance):
    cards = list(shelf(user).values())
    assert [card.rank for card in cards] == list(range(1, len(cards) + 1))
    assert [card.score for card in cards] == sorted((card.score for card in cards), reverse=True)
    for card in cards:
        values = [term["value"] for term in card.why["terms"]]
        assert math.fsum(values) == pytest.approx(card.score, abs=1e-9)
        assert values == sorted(values, key=abs, reverse=True)
        assert "freshness" in terms(card)
        for term in card.why["terms"]:
            above = sum(other.score > card.score - term["value"] for other in cards if other is not card)
            assert term["rank_without"] == 1 + above
        reasons = card.why["listwise"]["reasons"]
        assert all(terms(card)[reason["key"]]["value"] > 0 for reason in reasons)
        assert len(reasons) <= 3
        assert not reasons or sum(reason["importance"] for reason in reasons) == pytest.approx(1)


def test_each_press_of_less_lowers_the_term_and_its_card_and_undo_restores_every_score(user, chance):
    start = shelf(user)
    card = chance.choice(list(start.values()))
    for key in [key for key in terms(card) if key not in LIST_TERMS]:
        lessons, before = [], card
        for _ in range(3):
            lessons.append(teach(user, key, "less"))
            after = shelf(user)[card.article_id]
            assert terms(after)[key]["value"] < terms(before)[key]["value"]
            assert terms(after)[key]["adjusted"]
            assert own_score(after) < own_score(before)
            before = after
        for taught in reversed(lessons):
            undo(user, taught.changes)
        assert [(c.article_id, c.score) for c in shelf(user).values()] == [
            (c.article_id, c.score) for c in start.values()
        ]


@pytest.mark.parametrize("kind", ["read", "saved", "liked", "shared", "disliked"])
def test_every_event_teaches_and_can_be_taken_back(still_clock, user, feeds, kind):
    start = {pk: card.score for pk, card in shelf(user).items()}
    first = next(iter(start))
    events.record(user, first, kind)
    learned = [
        terms(card)[key]["value"]
        for card in shelf(user).values()
        for key in terms(card)
        if key == "kw:telescope"
    ]
    assert learned
    assert all((value < 0) == (kind == "disliked") for value in learned)
    assert (first in shelf(user)) == (kind in ("liked", "shared"))
    events.take_back(user, first, kind)
    assert {pk: card.score for pk, card in shelf(user).items()} == start


@pytest.mark.parametrize("variety", [1, 2, 8])
def test_variety_does_not_bring_back_a_feed_that_the_reader_lowered(still_clock, user, feeds, variety):
    adjust(user, {"variety": variety})
    key = f"source:{feeds[0].pk}"
    lessons = [teach(user, key, "less") for _ in range(4)]
    assert not any(key in terms(card) for card in list(shelf(user).values())[:25])
    assert lessons[-1].changes[0].after > -10 * variety
