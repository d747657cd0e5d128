"""Several things at once, against one real server."""

import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest

from reader.models import Adjustment, Article, Card, Event, Subscription
from rig.installation import Installation, eventually
from tests.faults.checks import assert_cards_are_whole, assert_no_errors, assert_stored_once, settled
from tests.visitor import Visitor


@pytest.fixture
def ada(whyshelf, papers):
    with whyshelf.serving() as server:
        visitor = Visitor(server)
        eventually(lambda: Article.objects.count() == len(papers.titles) and settled())
        yield visitor
    assert_no_errors(server)


def at_once(*actions):
    with ThreadPoolExecutor(len(actions)) as threads:
        return list(threads.map(lambda action: action(), actions))


def test_double_clicks_count_once(ada, site, papers):
    for click, article in enumerate(ada.cards()[:4], 1):
        presses = [lambda pk=article: ada.save(pk), lambda click=click: ada.less("freshness", click)]
        assert {response.status_code for response in at_once(*presses * 3)} == {200}
        assert (Event.objects.count(), Adjustment.objects.get().value) == (click, 0.5**click)
    url = site.base + "/twin"
    site.pages["/twin"] = site.pages["/0"]
    assert all(response.ok for response in at_once(*[lambda: ada.press("/feeds/add/", url=url)] * 3))
    assert Subscription.objects.filter(feed__url=url).count() == 1


def test_teaching_and_commands_during_ingest_and_ranking_all_count(ada, whyshelf, papers):
    cards, presses = ada.cards(), []

    def refresh():
        for _ in range(2):
            papers.publish()
            assert ada.press("/feeds/refresh/").ok
            whyshelf.run("refresh", "--all")
        presses.append("done")

    def teach():
        for number in range(1000):
            assert ada.less("kw:absent").status_code == ada.save(cards[number % 5]).status_code == 200
            if presses and number >= 4:
                return number + 1
        return 1000

    _, times, *_ = at_once(
        refresh,
        teach,
        lambda: whyshelf.run("teach", "freshness", "less"),
        lambda: whyshelf.run("mark", cards[-1], "liked"),
    )
    eventually(settled)
    assert_stored_once(papers)
    assert_cards_are_whole()
    assert Event.objects.count() == 6
    assert dict(Adjustment.objects.values_list("key", "value")) == {"kw:absent": -times / 2, "freshness": 0.5}
    terms = [term for card in Card.objects.all() for term in card.why["terms"]]
    assert all(term.get("adjusted") for term in terms if term["key"] == "freshness")


@pytest.mark.only_on("sqlite")
def test_a_backup_taken_while_serving_restores_whole(ada, whyshelf, papers, tmp_path):
    article, backup = ada.cards()[0], tmp_path / "backup"
    assert ada.save(article).ok and ada.less("freshness").ok

    def keep_writing():
        for number in range(1000):
            if not backup.exists():
                assert ada.less(f"kw:word{number}").ok

    at_once(keep_writing, lambda: whyshelf.run("backup", backup))
    restored = Installation(tmp_path / "restored")
    (restored.folder / "data").mkdir()
    shutil.copy(backup, restored.folder / "data/whyshelf.sqlite3")
    with restored.serving() as server:
        again = Visitor(server)
        assert again.cards("/saved/") == [article]
        assert "Counts 0.5 times" in again.page("/profile/")
        assert again.cards("/latest/") == ada.cards("/latest/")
        assert "<article" in again.page("/search/?q=telescope")
        again.await_reasons()
