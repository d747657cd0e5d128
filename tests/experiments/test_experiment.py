from datetime import timedelta

import pytest
from django.db import connection
from django.test import Client
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from reader.articles.events import record
from reader.experiments.report import Report
from reader.experiments.trial import start, stop
from reader.models import Article, Event, Feed, Subscription, User
from reader.models.experiments import Experiment, Sighting, Unit
from reader.ranking.card_text import ON_TRIAL, headline, reasons
from reader.ranking.shelf import top_cards
from reader.tasks import train_explainers

EXPERIMENTS = "/admin/reader/experiment/"
PLAN = {"first": "heuristic", "second": "listen", "days": 16}
NOTICE = "Your ranking is unchanged"


@pytest.fixture
def wait(monkeypatch):
    """Moves a stopped clock, which starts at noon tomorrow."""
    clock = [(timezone.now() + timedelta(days=1)).replace(hour=12, minute=0)]
    monkeypatch.setattr(timezone, "now", lambda: clock[0])
    monkeypatch.setattr("reader.experiments.trial.secrets.randbits", lambda bits: 1)
    return lambda **span: clock.insert(0, clock[0] + timedelta(**span))


def begun(kind=None, **plan):
    start(experiment := Experiment(**PLAN | plan))
    if kind:
        Unit.objects.update(kind=kind)
    return experiment


def browser(user):
    (client := Client()).force_login(user)
    return client


def joined(count):
    users = [User.objects.create(username=f"reader{n}") for n in range(count)]
    Subscription.objects.bulk_create(Subscription(user=u, feed=f) for u in users for f in Feed.objects.all())
    return users


def test_without_one_nothing_is_shown_or_kept(reader):
    cards, client = top_cards(reader, 25), browser(reader)
    assert not any("experiment" in card.why or headline(card).startswith("Because") for card in cards)
    assert NOTICE not in client.get("/").text
    assert client.post(f"/articles/{cards[0].article_id}/seen/").status_code == 204
    assert not Sighting.objects.exists()


def test_heuristic_reasons_change_the_sentences_alone_and_only_while_it_runs(reader, wait):
    before, client = top_cards(reader, 25), browser(reader)
    experiment = begun("heuristic")
    during = top_cards(reader, 25)
    assert [(c.article_id, c.score, c.why["terms"]) for c in during] == [
        (c.article_id, c.score, c.why["terms"]) for c in before
    ]
    assert all(headline(card).startswith("Because") for card in during)
    assert len({card.why["experiment"]["rule"] for card in during}) >= 3
    assert headline(during[0]).endswith(ON_TRIAL) and NOTICE in client.get("/").text
    stop(experiment)
    assert [card.why for card in top_cards(reader, 25)] == [card.why for card in before]
    assert NOTICE not in client.get("/").text


@pytest.mark.parametrize("kind", ["listen", "qlisten"])
def test_a_group_gets_its_own_explainer(reader, settings, kind):
    settings.EXPLAINER = "qlisten"
    train_explainers()
    begun(kind, first="qlisten")
    assert {card.why["listwise"]["explainer"] for card in top_cards(reader, 25)} == {kind}


def test_the_report_tells_where_listen_stood_in_for_an_untrained_q_listen(reader, settings):
    settings.EXPLAINER = "qlisten"
    experiment = begun("qlisten", first="qlisten")
    browser(reader).post(f"/articles/{top_cards(reader, 1)[0].article_id}/seen/")
    [(_, [(reason, _, _)]), _] = Report(experiment).reasons()
    assert reason.endswith("from exact LISTEN")


def test_readers_who_read_alike_are_split_evenly(reader):
    users, articles = joined(11), Article.objects.all()[:5]
    Event.objects.bulk_create(Event(user=u, article=a, kind="read") for u in users[::2][:3] for a in articles)
    begun()
    keen = Unit.objects.filter(user__in=[reader, *users[::2][:3]])
    assert sorted(keen.values_list("stratum", "kind")) == [(2, "heuristic")] * 2 + [(2, "listen")] * 2
    assert Unit.objects.filter(kind="listen").count() == 6


@pytest.mark.parametrize("readers", [2, 9])
def test_each_of_a_few_readers_gets_both_kinds_in_strata_of_their_own(reader, readers):
    users = [reader, *joined(readers - 1)]
    begun()
    assert [Unit.objects.filter(user=user, kind="listen").count() for user in users] == [8] * readers
    strata = {*Unit.objects.values_list("stratum", "user")}
    assert len(strata) == len(dict(strata)) == 4 * readers


@pytest.mark.parametrize(("readers", "too_small"), [(5, True), (6, False)])
def test_there_is_no_verdict_while_no_result_could_be_significant(reader, wait, readers, too_small):
    joined(readers - 1)
    experiment = begun(days=2)
    wait(days=2)
    assert Report(experiment).too_small == too_small


def test_the_only_readers_days_turn_at_their_midnight_and_then_it_ends(reader, wait):
    User.objects.update(time_zone="Asia/Tokyo")
    begun(days=4)
    kinds = list(Unit.objects.order_by("since").values_list("kind", flat=True))
    assert sorted(kinds) == ["heuristic"] * 2 + ["listen"] * 2
    wait(hours=2, minutes=50)  # ten to midnight in Tokyo
    for today, tomorrow in zip(kinds, [*kinds[1:], None], strict=True):
        assert top_cards(reader, 1)[0].why["experiment"]["kind"] == today
        wait(minutes=20)
        assert top_cards(reader, 1)[0].why.get("experiment", {}).get("kind") == tomorrow
        wait(hours=23, minutes=40)


def test_a_reason_counts_once_and_only_on_the_readers_own_articles(reader):
    begun("listen")
    [card], stranger = top_cards(reader, 1), User.objects.create(username="stranger")
    address = f"/articles/{card.article_id}/seen/"
    assert browser(stranger).post(address).status_code == 404
    assert browser(reader).get(address).status_code == 405
    assert not Sighting.objects.exists()
    assert [browser(reader).post(address).status_code for _ in range(2)] == [204, 204]
    assert reasons(card)[0]["key"].startswith(Sighting.objects.get().reason)


def test_the_report_has_the_papers_measures(reader, wait):
    experiment, client = begun("heuristic"), browser(reader)
    first, second, third, fourth = top_cards(reader, 4)
    for card, opened_after, then in ((first, 1, 19), (second, 3, 21), (third, None, 1), (fourth, None, 1)):
        client.post(f"/articles/{card.article_id}/seen/")
        if opened_after:
            wait(minutes=opened_after)
            record(reader, card.article_id, "read")
        wait(minutes=then)
    report = Report(experiment)
    values = [measure.values[0] for measure in report.measures()]
    assert values == ["2.00", "200.0%", "100.0%", "4.00 ± 0.00", "25.0%", "25.0%"]
    assert report.days == [(timezone.now().date(), [2, None])]
    (_, rows), (_, none) = report.reasons()
    assert [sum(column) for column in list(zip(*rows, strict=True))[1:]] == [4, 1] and not none


@pytest.mark.parametrize("readers", [1, 2, 16])
@pytest.mark.parametrize(("extra", "verdict"), [(3, "makes a difference"), (0, "No difference")])
def test_a_planted_effect_shows_in_the_report_and_no_other(reader, admin, wait, readers, extra, verdict):
    users, days = [reader, *joined(readers - 1)], max(16 // readers, 2)
    admin.post(f"{EXPERIMENTS}add/", PLAN | {"days": days})
    for day in range(days):
        for number, user in enumerate(users):
            cards, client = top_cards(user, 6), browser(user)
            persuaded = not headline(cards[0]).startswith("Because")
            client.post(f"/articles/{cards[0].article_id}/seen/")
            for card in cards[: 1 + (day + number) % 3 + extra * persuaded]:
                record(user, card.article_id, "read")
        wait(days=1)
    with CaptureQueriesContext(connection) as queries:
        page = admin.get(f"{EXPERIMENTS}{Experiment.objects.get().pk}/change/").text
    assert verdict in page and len(queries) < 12
    heuristic, listen = map(float, Report(Experiment.objects.get()).reading.values)
    assert listen - heuristic == pytest.approx(extra, abs=0.8)


@pytest.mark.parametrize(
    ("plan", "message"),
    [
        ({"second": "heuristic"}, "two different kinds"),
        ({"second": "qlisten"}, "WHYSHELF_EXPLAINER=qlisten"),
        ({"second": "oracle"}, "valid choice"),
        ({"days": 0}, "greater than or equal to 2"),
        ({}, "nobody to compare"),
    ],
)
def test_the_admin_says_why_one_cannot_start(admin, plan, message):
    assert message in admin.post(f"{EXPERIMENTS}add/", PLAN | plan).text
    assert not Experiment.objects.exists()


def test_one_runs_at_a_time_and_is_deleted_only_once_stopped(reader, admin):
    pk = begun().pk
    assert "Stop the experiment that is running" in admin.post(f"{EXPERIMENTS}add/", PLAN).text
    assert admin.post(f"{EXPERIMENTS}{pk}/delete/", {"post": "yes"}).status_code == 403
    admin.post(EXPERIMENTS, {"action": "stop_now", "_selected_action": pk})
    assert "Too early" in admin.get(f"{EXPERIMENTS}{pk}/change/").text
    admin.post(f"{EXPERIMENTS}{pk}/delete/", {"post": "yes"})
    assert not Unit.objects.exists()
