from reader import tasks
from reader.models import Article
from reader.subscriptions.following import subscribe
from tests.site import rss


def test_ranking_is_woken_only_when_something_was_stored(user, site, monkeypatch):
    woken = []
    for task in (tasks.rank_outdated, tasks.embed_pending, tasks.fetch_full_texts):
        monkeypatch.setattr(task, "apply_async", lambda *args, task=task, **options: woken.append(task))
    subscribe(user, site.publish("/f", rss({"title": "Tides"})))
    for task in (tasks.refresh_due, tasks.refresh_due, tasks.fetch_full_texts, tasks.purge_old):
        task()
    assert (Article.objects.count(), len(site.requests)) == (1, 1)
    assert woken == [tasks.rank_outdated, tasks.embed_pending, tasks.fetch_full_texts]
