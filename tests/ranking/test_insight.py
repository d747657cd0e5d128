from datetime import timedelta

from django.utils import timezone

from reader.articles import events
from reader.ranking import insight
from reader.ranking.shelf import CurrentShelf
from tests.reading import article, shelf


def test_the_charts_count_what_was_opened_and_where_it_stood(still_clock, user, feeds):
    cards = list(shelf(user).values())
    for card in (cards[0], cards[10], cards[50]):
        events.record(user, card.article_id, "read")
    snapshot = CurrentShelf(user).snapshot
    assert insight.opened_by_day(snapshot)[-1] == (timezone.localdate(), 3)
    assert [number for _, number in insight.opened_by_place(snapshot)] == [1, 1, 1]
    assert sum(number for _, number in insight.opened_by_feed(snapshot)) == 3


def test_interests_rise_and_fall(user, feeds):
    for name in ("alder", "birch"):
        events.record(user, article(f"The violin of {name}2"), "saved", timezone.now() - timedelta(days=40))
        events.record(user, article(f"The chess of {name}7"), "saved")
    moved = dict(insight.moved_interests(CurrentShelf(user).snapshot))
    assert moved["chess"] > 0 > moved["violin"]
    assert [name for _, name, _ in insight.never_opened(CurrentShelf(user).snapshot)] == ["Coast", "Delta"]
