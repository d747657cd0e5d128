from django.db.models import F

from reader.models import Article, Body, Card, Shelf, Subscription


def all_grouped():
    return not Subscription.objects.filter(grouped__lt=F("feed__articles__id")).exists()


def settled():
    """Every story is grouped and every shelf explained."""
    behind = Shelf.objects.filter(explained_version__lt=F("version"))
    return all_grouped() and not behind.exists()


def assert_stored_once(papers):
    assert sorted(Article.objects.values_list("title", flat=True)) == sorted(papers.titles)
    assert Body.objects.count() == len(papers.titles)


def assert_cards_are_whole():
    """They are all of one ranking: no gap, no repeat, and none scored at another time."""
    cards = list(Card.objects.order_by("rank"))
    assert [card.rank for card in cards] == list(range(1, len({card.article_id for card in cards}) + 1))
    assert len({card.why["scored_at"] for card in cards}) == 1


def assert_no_errors(*processes):
    for process in processes:
        assert " ERROR " not in (log := process.log.read_text()) and "Traceback" not in log, log
