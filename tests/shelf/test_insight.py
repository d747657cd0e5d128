from datetime import timedelta

from django.utils import timezone

from reader.shelf import events, insight
from reader.shelf.build import Edition
from tests.reading import article, shelf


def test_the_charts_count_what_was_opened_and_where_it_stood(user, feeds):
    cards = list(shelf(user).values())
    for card in (cards[0], cards[10], cards[50]):
        events.record(user, card.article_id, "read")
    state = Edition(user).state
    assert insight.opened_by_day(state)[-1] == (timezone.localdate(), 3)
    assert [number for _, number in insight.opened_by_place(state)] == [1, 1, 1]
    assert sum(number for _, number in insight.opened_by_feed(state)) == 3


def test_interests_rise_and_fall(user, feeds):
    for name in ("alder", "birch"):
        events.record(user, article(f"The violin of {name}2"), "saved", timezone.now() - timedelta(days=40))
        events.record(user, article(f"The chess of {name}7"), "saved")
    moved = dict(insight.moved_interests(Edition(user).state))
    assert moved["chess"] > 0 > moved["violin"]
    assert [name for _, name, _ in insight.never_opened(Edition(user).state)] == ["Coast", "Delta"]
