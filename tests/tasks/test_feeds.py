from reader.ingest.subscriptions import subscribe
from reader.models import Article
from reader.tasks import feeds
from tests.site import rss


def test_ranking_is_woken_only_when_something_was_stored(user, site, monkeypatch):
    woken = []
    for task in (feeds.rank_outdated, feeds.fetch_full_texts):
        monkeypatch.setattr(task, "apply_async", lambda *args, task=task, **options: woken.append(task))
    subscribe(user, site.publish("/f", rss({"title": "Tides"})))
    for task in (feeds.refresh_due, feeds.refresh_due, feeds.fetch_full_texts, feeds.purge_old):
        task()
    assert (Article.objects.count(), len(site.requests)) == (1, 1)
    assert woken == [feeds.rank_outdated, feeds.fetch_full_texts]
