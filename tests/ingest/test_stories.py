from datetime import timedelta
from hashlib import sha256

import pytest
from django.utils import timezone

from reader.ingest.store import ingest
from reader.ingest.stories import group_stories
from reader.models import Article, User
from reader.models.articles import story_for
from reader.subscriptions.following import subscribe
from reader.text import stories
from tests.reading import shelf
from tests.site import rss

pytestmark = pytest.mark.django_db

TRAM = "Port Ansel council approves harbour tram after midnight vote"
TRAM_AGAIN = "Harbour tram approved by Port Ansel council"


def publish(name, *titles, link=None, days=0, reader="ada"):
    feed = subscribe(User.objects.get_or_create(username=reader)[0], f"https://{name}.example/feed").feed
    at = timezone.now() - timedelta(days=days)
    links = [link or f"https://{name}.example/{len(title)}" for title in titles]
    items = [{"title": t, "guid": t, "link": u, "pubDate": at} for t, u in zip(titles, links, strict=True)]
    ingest(feed, rss(*items))
    return feed.articles.get(title=titles[0]).pk


def grouped():
    group_stories()
    ada = User.objects.get(username="ada")
    return {pk: story or 0 for pk, story in Article.objects.visible_to(ada).values_list("pk", story_for(ada))}


def test_a_later_telling_joins_the_first():
    first, alone = publish("a", TRAM), publish("b", "Otters return")
    assert grouped() == {first: 0, alone: 0}
    second = publish("c", TRAM_AGAIN)
    assert grouped() == {first: first, alone: 0, second: first}
    assert set(shelf(User.objects.get(username="ada"))) in ({first, alone}, {second, alone})


def test_with_nothing_new_it_takes_one_query(django_assert_num_queries):
    publish("a", TRAM)
    group_stories()
    with django_assert_num_queries(1):
        group_stories()


def test_the_same_link_is_one_story_at_any_age():
    old = publish("a", "Otters return", link="https://a.example/otters", days=400)
    group_stories()
    new = publish("b", "Worth a read", link="https://a.example/otters")
    assert grouped() == {old: old, new: old}


def test_long_links_are_compared_whole():
    start = "https://a.example/" + "".join(sha256(bytes(n)).hexdigest() for n in range(60))
    old = publish("a", "Otters return", link=f"{start}/1", days=400)
    other = publish("b", "Kelp recovers", link=f"{start}/2", days=400)
    group_stories()
    new = publish("c", "Worth a read", link=f"{start}/1")
    assert grouped() == {old: old, other: 0, new: old}


@pytest.mark.only_on("sqlite")
def test_a_link_is_found_without_reading_every_article(user):
    links = [f"https://a.example/{n}" for n in range(500)]
    assert "article_links" in Article.objects.visible_to(user).linking_to(links).explain()


def test_a_link_stops_joining_articles_once_a_feed_uses_it_twice():
    publish("a", "Otters return", link="https://a.example/", days=400)
    publish("b", "Worth a read", link="https://a.example/", days=400)
    assert 0 not in grouped().values()
    publish("a", "Kelp recovers", "Otters return", link="https://a.example/")
    assert list(grouped().values()) == [0, 0, 0]


def test_a_worker_that_is_overtaken_does_not_write_what_it_found(monkeypatch):
    first, regroup, later = publish("a", TRAM), stories.regroup, []

    def overtaken(headlines):
        monkeypatch.undo()
        later.append(publish("b", TRAM_AGAIN))
        group_stories()
        return regroup(headlines)

    monkeypatch.setattr(stories, "regroup", overtaken)
    assert grouped() == {first: first, later[0]: first}


def test_a_feed_that_only_another_reader_follows_changes_no_story():
    first, second = (publish(name, "Worth a read", link="https://a.example/otters") for name in "ab")
    publish("c", "Otters return", "Kelp recovers", link="https://a.example/otters", reader="bob")
    assert grouped() == {first: first, second: first}


def test_following_a_feed_that_is_stored_already_groups_its_articles():
    first, second = publish("a", TRAM), publish("b", TRAM_AGAIN, reader="bob")
    assert grouped() == {first: 0}
    subscribe(User.objects.get(username="ada"), "https://b.example/feed")
    assert grouped() == {first: first, second: first}
