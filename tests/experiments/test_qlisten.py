from datetime import timedelta
from itertools import pairwise

import pytest
from django.core.management import call_command
from django.db import connection
from django.db.models import Q
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from reader.experiments import training
from reader.experiments.training import past_rankings
from reader.models import Adjustment, Article, Event, Shelf, User
from reader.models.cards import Estimator, Points
from reader.models.outdating import outdate
from reader.ranking.cache import cache_of
from reader.ranking.card_text import ESTIMATED, headline, reasons
from reader.ranking.reasons import find_points
from reader.ranking.shelf import CurrentShelf, top_cards
from reader.tasks import retrain_points, train_explainer, train_explainers

EXPLAINERS = "/admin/reader/explainer/"


@pytest.fixture
def trained(reader, settings):
    settings.EXPLAINER = "qlisten"
    train_explainers()
    return reader


def fresh_cards(user):
    outdate(Q(user=user))
    return top_cards(user, 25)


def explainers(user):
    return {card.why["listwise"]["explainer"] for card in fresh_cards(user)}


def test_the_hourly_task_costs_nothing_by_default(reader, django_assert_num_queries):
    with django_assert_num_queries(0):
        train_explainers()


def test_a_replayed_shelf_is_what_the_reader_would_have_had_then(reader):
    replayed = list(past_rankings(CurrentShelf(reader).snapshot, 5))[2]
    then = replayed.snapshot.now
    later = Event.objects.filter(at__gte=then + timedelta(seconds=1))
    assert (
        later.delete()[0] and Article.objects.filter(published__gte=then + timedelta(seconds=1)).delete()[0]
    )
    cache_of.cache_clear()
    Shelf.objects.update(explained_version=Shelf.objects.get().version, scored_at=then)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(timezone, "now", lambda: then)
        real = CurrentShelf(User.objects.get()).ranking
    assert (
        real.snapshot.corpus.ids[real.order].tolist() == replayed.snapshot.corpus.ids[replayed.order].tolist()
    )
    assert real.scores == pytest.approx(replayed.scores)


def test_it_gives_listens_reasons_marked_as_estimates(trained, settings, client, capsys):
    estimated = top_cards(trained, 25)
    assert {card.why["listwise"]["explainer"] for card in estimated} == {"qlisten"}
    assert all(headline(card).endswith(ESTIMATED) for card in estimated)
    client.force_login(trained)
    call_command("shelf")
    assert client.get("/").text.count(ESTIMATED) == capsys.readouterr().out.count(ESTIMATED) == 25
    settings.EXPLAINER = "listen"
    exact = fresh_cards(trained)
    assert not any(ESTIMATED in headline(card) for card in exact)
    tops = [[[term["key"] for term in reasons(card)[:1]] for card in cards] for cards in (exact, estimated)]
    assert sum(first == second for first, second in zip(*tops, strict=True)) >= 24


@pytest.mark.parametrize("measured", [{"agreement": 0.949}, {"cards": 99}])
def test_listen_takes_over_unless_the_agreement_is_good_enough(trained, measured):
    Estimator.objects.update(**measured)
    assert explainers(trained) == {"listen"}


def test_the_hourly_search_for_points_leaves_it_in_use(trained):
    retrain_points()
    assert explainers(trained) == {"qlisten"}


def test_listen_takes_over_from_new_points_until_the_next_training(trained):
    find_points(CurrentShelf(trained).ranking).store()
    assert explainers(trained) == {"listen"}
    train_explainers()
    assert explainers(trained) == {"qlisten"}


def test_a_first_adjustment_needs_no_new_training(trained):
    outlet = next(t["key"] for t in top_cards(trained, 1)[0].why["terms"] if t["key"].startswith("outlet:"))
    Adjustment.objects.create(user=trained, key=outlet, value=-0.5)
    cards = fresh_cards(trained)
    assert {card.why["listwise"]["explainer"] for card in cards} == {"qlisten"}
    assert all(reason["value"] > 0 for card in cards for reason in reasons(card))


def test_without_history_or_articles_there_is_nothing_to_trust(reader, settings, admin):
    settings.EXPLAINER = "qlisten"
    Event.objects.all().delete()
    train_explainers()
    assert explainers(reader) == {"listen"}
    assert "until there is history enough" in admin.get(EXPLAINERS).text


def test_training_keeps_to_its_deadlines(reader, monkeypatch):
    monkeypatch.setattr(training, "RUN_SECONDS", 0)
    training.train_all()
    assert not Estimator.objects.exists()
    monkeypatch.setattr(training, "READER_SECONDS", 0)
    training.train(reader)
    assert not Estimator.objects.get().trusted


def test_a_term_is_no_reason_for_merely_not_being_a_penalty(reader):
    cards = top_cards(reader, 25)
    assert any(term["value"] < -0.3 for card in top_cards(reader, 100) for term in card.why["terms"])
    assert {min(values) for values in Points.objects.get().by_column.values()} == {0}
    for card, below in pairwise(cards):
        assert all(reason["value"] > card.score - below.score for reason in reasons(card))


def test_the_admin_trains_it_and_shows_its_agreement(reader, admin, monkeypatch):
    monkeypatch.setattr(train_explainer, "delay", train_explainer)
    page = admin.post(EXPLAINERS, {"action": "train_now", "_selected_action": reader.pk}, follow=True).text
    assert f"{Estimator.objects.get().agreement:.1%} of 200 cards" in page
    assert explainers(reader) == {"listen"}


def test_the_admin_asks_no_more_for_more_readers(trained, admin, django_assert_num_queries):
    with CaptureQueriesContext(connection) as few:
        assert ">Q-LISTEN</td>" in admin.get(EXPLAINERS).text
    count = len(few)
    for name in "abc":
        User.objects.create(username=name)
    with django_assert_num_queries(count):
        admin.get(EXPLAINERS)
