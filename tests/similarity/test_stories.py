"""Stories and loose groups from the real model's vectors."""

import io
from collections import defaultdict

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from reader.ingest import stories
from reader.ingest.stories import group_by_vectors, group_stories
from reader.models import Article, Kinship, Shelf, StoryMember, User
from reader.portability.export import records
from reader.portability.restore import restore
from reader.ranking.shelf import CurrentShelf
from reader.similarity.pending import embed_some
from reader.subscriptions.following import subscribe
from reader.tasks import embed_pending
from reader.text import likeness
from tests.ingest.test_stories import TRAM, TRAM_AGAIN, publish
from tests.reading import shelf

pytestmark = [pytest.mark.django_db, pytest.mark.usefixtures("on")]

QUAKE = "Powerful earthquake strikes off the coast of northern California"
QUAKE_AGAIN = "Strong quake shakes California coast, no injuries reported"


def reader(name="ada"):
    return User.objects.get(username=name)


def groups(column, name="ada"):
    """The titles in each story or loose group, as the ranking sees them."""
    rows, found = CurrentShelf(reader(name)).snapshot.corpus.articles, defaultdict(list)
    for pk, group in zip(rows["id"], rows[column], strict=True):
        if group:
            found[group].append(Article.objects.get(pk=pk).title)
    return sorted(map(sorted, found.values()))


@pytest.fixture
def news():
    publish("a", QUAKE, TRAM, TRAM_AGAIN)
    publish("b", QUAKE_AGAIN, "How to bake sourdough bread at home")
    group_stories()


def test_vectors_join_what_words_missed(news):
    assert groups("story") == groups("kin") == []
    embed_pending()
    assert groups("story") == [[QUAKE, QUAKE_AGAIN]]
    assert groups("kin") == [[TRAM_AGAIN, TRAM]]
    assert len(shelf(reader())) == 4


def test_vectors_from_before_an_upgrade_are_taken_in_a_few_at_a_time(news, monkeypatch):
    monkeypatch.setattr(stories, "ARTICLES_A_RUN", 2)
    embed_some()
    for compared in 2, 4, 5:
        group_by_vectors()
        assert Kinship.objects.filter(compared=True).count() == compared
    assert groups("story") == [[QUAKE, QUAKE_AGAIN]]


def test_with_nothing_new_no_article_is_read(news):
    embed_pending()
    group_by_vectors()
    with CaptureQueriesContext(connection) as queries:
        group_by_vectors()
    assert len(queries) == 2


def test_finding_nothing_leaves_the_shelf_alone():
    publish("a", QUAKE, TRAM)
    embed_some()
    version = Shelf.objects.get().version
    group_by_vectors()
    assert Shelf.objects.get().version == version


def test_an_article_that_words_add_to_a_story_shares_its_loose_group(news):
    embed_pending()
    publish("c", TRAM)
    group_stories()
    assert groups("kin") == [[TRAM_AGAIN, TRAM, TRAM]]


def test_each_reader_has_groups_of_their_own_feeds():
    publish("a", QUAKE)
    publish("b", QUAKE_AGAIN, reader="bob")
    embed_pending()
    group_by_vectors()
    subscribe(reader("bob"), "https://a.example/feed")
    group_by_vectors()
    assert groups("story", "bob") == [[QUAKE, QUAKE_AGAIN]]
    assert groups("story") == []


def test_another_language_is_not_judged_by_its_vectors():
    publish("a", "Власти Москвы открыли новую станцию метро на юге города")
    publish("b", "Новую выставку картин покажут жителям Москвы этой весной")
    embed_pending()
    assert groups("story") == groups("kin") == []


def test_old_articles_are_not_compared_and_their_notes_go():
    old = publish("a", QUAKE, days=20)
    embed_pending()
    publish("b", QUAKE_AGAIN, days=20)
    new = publish("c", TRAM)
    embed_pending()
    assert list(Kinship.objects.values_list("article", flat=True)) == [new] != [old]


def test_a_worker_that_is_overtaken_writes_nothing(news, monkeypatch):
    def overtaken(headlines, vectors, new):
        monkeypatch.undo()
        group_by_vectors()
        return {headline.id: (10**9, 0) for headline in headlines}

    monkeypatch.setattr(likeness, "regroup_by_vectors", overtaken)
    embed_pending()
    assert groups("story") == [[QUAKE, QUAKE_AGAIN]]
    assert not StoryMember.objects.filter(story=10**9).exists()


@pytest.mark.parametrize("compared", [True, False])
def test_a_restored_export_ends_up_with_the_same_groups(news, compared):
    embed_pending() if compared else embed_some()
    restore(User.objects.create_user("bob"), io.BytesIO(b"".join(records(reader()))))
    for _ in range(2):
        assert groups("story", "bob") == groups("story")
        assert groups("kin", "bob") == groups("kin")
        embed_pending()
    assert groups("story", "bob")
    assert groups("kin", "bob")
